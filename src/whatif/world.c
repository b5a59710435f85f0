#include "whatif/world.h"

#include "base/hash.h"

#include <string.h>

enum { MOST_REGIONS = 100, MOST_INPUTS = 1000, NAMED_ORIGINS = 63, REGION_BITS = 40 };
enum { STAGGER = 11 * 64, HEAP_HEADER = 16, STRING_SPACING = 32 };

/* Regions start at different places in their pages, as separate allocations do. */
static uint16_t add_region(World *world, const char *name, const Type *type)
{
    uint64_t number = world->regions.count;
    if (number >= MOST_REGIONS)
        return 0;
    Region region = {name, type, (number << REGION_BITS) + number * STAGGER % 4096};
    for (; region.element->kind == TYPE_ARRAY; region.element = region.element->target)
        region.is_array = true;
    region.is_array |= region.element->size == 0 || (region.element->size == 1 && *name);
    LIST_PUSH(world->arena, &world->regions, region);
    return (uint16_t)number;
}

World *world_create(Arena *arena, const Object *object, const Assumptions *assumptions)
{
    World *world = ARENA_NEW(arena, World, 1);
    *world = (World){arena, object, assumptions, .arrays = ORIGIN_NOISE, .run = USUAL_RUN};
    add_region(world, "", &type_unknown);
    add_region(world, "a local array", &type_unknown);
    world->regions.items[STACK_REGION].base = STACK_TOP;
    return world;
}

uint64_t world_origin(size_t input)
{
    return input < NAMED_ORIGINS ? UINT64_C(1) << input : ORIGIN_NOISE;
}

Value world_noise(const World *world, uint64_t seed, unsigned size)
{
    uint64_t bits = world->collides ? 1 : value_hash(seed, world->call + (world->seed << 32));
    return (Value){size < 4 ? value_cut(bits, size) : bits % (uint64_t)world->size, ORIGIN_NOISE,
                   .flags = VALUE_IS_UNSURE};
}

/* ---- Inputs ---- */

static void make_array(World *world, size_t index)
{
    WorldInput *input = &world->inputs.items[index];
    world->lessons += !input->is_array && input->was_read;
    input->role = input->is_array ? input->role : ROLE_DATA;
    input->is_array = true;
    world->arrays |= world_origin(index);
}

const Assumption *assumptions_find(const Assumptions *assumptions, const char *name)
{
    for (size_t i = assumptions->count; i-- > 0;)
        if (strcmp(assumptions->items[i].name, name) == 0)
            return &assumptions->items[i];
    return NULL;
}

static size_t add_input(World *world, const char *name, const Type *type, uint16_t region)
{
    const Assumption *assumed =
        type->kind == TYPE_INTEGER ? assumptions_find(world->assumptions, name) : NULL;
    WorldInput input = {name, type, region, .is_fixed = assumed,
                        .value = assumed ? assumed->value : 0};
    LIST_PUSH(world->arena, &world->inputs, input);
    return world->inputs.count - 1;
}

void world_learn(World *world, uint64_t origins, Role role)
{
    for (size_t i = 0; i < world->inputs.count && i < NAMED_ORIGINS; i++) {
        WorldInput *input = &world->inputs.items[i];
        if (origins >> i & 1 && input->type->kind == TYPE_INTEGER && input->role == ROLE_DATA &&
            input->type->size - 1 < 8 && input->is_array == (role != ROLE_SIZE)) {
            input->role = role;
            world->lessons++;
        }
    }
}

int64_t world_size_of(const World *world, const WorldInput *input)
{
    const Region *region = &world->regions.items[input->region];
    uint64_t size = input->type->size, first = 0;
    if (input->is_fixed)
        return input->value;
    if (region->contents &&
        image_read(&world->object->image, region->base + input->offset, size, &first) && first)
        return value_signed(first, (unsigned)size);
    int64_t most = size < 4 ? INT64_C(1) << (8 * size - 2) : INT64_MAX;
    most = input->most ? input->most : most;
    return world->size < most ? world->size : most;
}

size_t *world_loop_limit(World *world, const void *loop)
{
    return map_slot(world->arena, &world->loop_limits, (const void *)&loop, sizeof loop, SIZE_MAX);
}

static Value read_integer(const World *world, size_t index, uint64_t element, unsigned size)
{
    const WorldInput *input = &world->inputs.items[index];
    uint64_t origin = world_origin(index), run = (uint64_t)world->run;
    uint64_t jitter = value_hash(element, 0) % (run / 3 * 2 + 1);
    if (input->is_fixed || input->role == ROLE_SIZE)
        return (Value){(uint64_t)world_size_of(world, input), input->is_array ? 0 : origin};
    if (input->role == ROLE_COUNTS)
        return (Value){run - run / 3 + jitter};
    if (input->role == ROLE_OFFSETS) /* evenly spaced, so that a leap lands on one */
        return (Value){run * element, .flags = VALUE_IS_STEERED};
    uint64_t seed = hash_bytes(element, input->name, strlen(input->name));
    Value value = world_noise(world, seed, size);
    if (!input->is_array && world->call == 0 && size >= 4)
        value.bits = input->type->kind == TYPE_FLOAT ? 1 : (uint64_t)world->size;
    value.origins = origin;
    return value;
}

/* Structs and strings lie anywhere. Rows of numbers follow each other, as they were allocated. */
static uint64_t pointed_offset(const World *world, const WorldInput *input, uint64_t element)
{
    const Type *target = world->regions.items[input->target].element;
    uint64_t count = (uint64_t)world->size, size = target->size ? target->size : 1;
    uint64_t anywhere =
        world_noise(world, value_hash(element, (uint64_t)(input - world->inputs.items)), 8).bits;
    if (target->kind == TYPE_STRUCT)
        return (world->collides ? element + 1 : anywhere) * size;
    return size == 1 ? anywhere * STRING_SPACING : element * (count * size + HEAP_HEADER);
}

static Value read_pointer(World *world, size_t index, uint64_t element)
{
    WorldInput *input = &world->inputs.items[index];
    const Type *target = input->type->target;
    if (target->kind == TYPE_FUNCTION) {
        Value value = read_integer(world, index, element, 1);
        return (Value){STACK_TOP + value.bits % 8, value.origins, .flags = VALUE_IS_UNSURE};
    }
    input->is_link = input->region && target->kind == TYPE_STRUCT &&
                     target == world->regions.items[input->region].element;
    if (!input->target)
        input->target = input->is_link ? input->region : add_region(world, input->name, target);
    if (!input->target)
        return world_noise(world, element, 8);
    if (input->is_link) {
        make_array(world, index);
        world->links |= world_origin(index) & ~ORIGIN_NOISE;
    }
    Region *region = &world->regions.items[input->target];
    if (!input->is_array)
        return (Value){region->base, .region = input->target};
    region->is_array = true;
    return (Value){region->base + pointed_offset(world, input, element), world_origin(index),
                   input->target, input->is_link ? 0 : VALUE_IS_FAR};
}

static Value read_input(World *world, size_t index, uint64_t element, unsigned size)
{
    WorldInput *input = &world->inputs.items[index];
    input->was_read = true;
    return input->type->kind == TYPE_POINTER && size >= 8
               ? read_pointer(world, index, element)
               : read_integer(world, index, element, size);
}

Value world_parameter(World *world, const char *name, const Type *type)
{
    size_t index = *map_slot(world->arena, &world->fields, name, strlen(name), world->inputs.count);
    if (index == world->inputs.count)
        add_input(world, arena_string(world->arena, name), type, 0);
    return read_input(world, index, 0, (unsigned)type->size);
}

void world_fix(World *world, const Member *parameter, int64_t value)
{
    world_parameter(world, parameter->name, parameter->type);
    WorldInput *input = &world->inputs.items[world->inputs.count - 1];
    input->value = input->is_fixed ? input->value : value;
    input->is_fixed = true;
}

/* ---- Variables ---- */

static uint16_t variable_region(World *world, const DataSymbol *symbol)
{
    const Object *object = world->object;
    size_t *number = map_slot(world->arena, &world->variables, &symbol, sizeof symbol, 0);
    if (*number)
        return (uint16_t)*number;
    Member variable = types_variable(object->types, symbol->address, symbol->name);
    *number = add_region(world, variable.name, variable.type);
    Region *region = &world->regions.items[*number];
    if (*number) {
        region->base = symbol->address;
        region->size = symbol->size ? symbol->size : variable.type->size;
        region->is_variable = true;
        region->is_array = variable.type->kind == TYPE_ARRAY || variable.type->size == 0;
        region->contents = image_section(&object->image, symbol->address);
    }
    return (uint16_t)*number;
}

Value world_constant(World *world, uint64_t bits)
{
    if (bits < IMAGE_BASE || bits > INT32_MAX)
        return (Value){bits};
    uint32_t key = (uint32_t)bits;
    size_t region;
    if (!map_find(&world->variables, &key, sizeof key, &region)) {
        const Image *image = &world->object->image;
        const DataSymbol *symbol = image_link(image, bits) && image_link(image, bits)->home != bits
                                       ? NULL
                                       : image_data_near(image, bits);
        region = symbol ? variable_region(world, symbol) : 0;
        map_slot(world->arena, &world->variables, &key, sizeof key, region);
    }
    return (Value){bits, .region = (uint16_t)region};
}

Value world_allocate(World *world, uint64_t site, uint64_t offset)
{
    uint64_t key[2] = {site};
    size_t *number = map_slot(world->arena, &world->variables, key, sizeof key, 0);
    if (!*number)
        *number = add_region(world, "the allocated memory", &type_unknown);
    return (Value){world->regions.items[*number].base + offset, .region = (uint16_t)*number};
}

/* ---- Memory ---- */

static bool has_open_end(const Type *type)
{
    const Members *members = &type->members;
    const Type *last = members->count > 0 ? members->items[members->count - 1].type : &type_unknown;
    return last->kind == TYPE_ARRAY && last->size <= last->target->size;
}

uint64_t world_element_size(const Region *region)
{
    return has_open_end(region->element) ? 0 : region->element->size;
}

static const char *field_name(World *world, const Region *region, uint64_t offset)
{
    const char *path = type_leaf(world->arena, region->element, offset).member.name;
    if (*path)
        return arena_format(world->arena, "%s%s%s", region->name, region->is_variable ? "." : "->",
                            path);
    return region->is_variable && !region->is_array
               ? region->name
               : arena_format(world->arena, "%s[]", region->name);
}

static int find_field(World *world, uint16_t number, uint64_t offset)
{
    const Region *region = &world->regions.items[number];
    Leaf leaf = type_leaf(NULL, region->element, offset);
    uint64_t key = leaf.member.offset << 16 | number;
    size_t index;
    if (!map_find(&world->places, &key, sizeof key, &index)) {
        if (world->inputs.count >= MOST_INPUTS)
            return -1;
        index = add_input(world, field_name(world, region, offset), leaf.member.type, number);
        world->inputs.items[index].offset = leaf.member.offset;
        map_slot(world->arena, &world->places, &key, sizeof key, index);
    }
    if (leaf.in_array || region->is_array)
        make_array(world, index);
    return (int)index;
}

/* A made-up index may overshoot an array in a struct. That makes no array of the struct's fields.
 */
Place world_place(World *world, Value address)
{
    Place place = {address.bits, address.region, -1};
    const Region *region = &world->regions.items[address.region];
    if (address.region <= STACK_REGION)
        return place;
    uint64_t offset = address.bits - region->base, size = world_element_size(region);
    if (region->size)
        offset %= region->size;
    place.address = region->base + offset;
    place.input = find_field(world, address.region, size ? offset % size : offset);
    if (place.input < 0)
        return place;
    const WorldInput *input = &world->inputs.items[place.input];
    if (size && offset >= size && !input->is_array) {
        if (value_is_unsure(address) && input->was_read && region->element->kind == TYPE_STRUCT)
            return (Place){place.address, place.region, -1};
        make_array(world, (size_t)place.input);
    }
    place.is_single = !input->is_array;
    return place;
}

/* A variable that is given functions is taken to keep them. */
static bool read_image(World *world, Place place, unsigned size, uint64_t *bits)
{
    const Image *image = &world->object->image;
    const ImageLink *link = place.region ? NULL : image_link(image, place.address);
    const Section *section = place.region ? world->regions.items[place.region].contents
                                          : image_section(image, place.address);
    *bits = link ? link->home : 0;
    if (link || !section || !image_read(image, place.address, size < 8 ? size : 8, bits))
        return link;
    const WorldInput *input = place.input < 0 ? NULL : &world->inputs.items[place.input];
    return section->is_constant || (input && *bits && input->type->kind == TYPE_POINTER &&
                                    input->type->target->kind == TYPE_FUNCTION);
}

Value world_read(World *world, Value address, Place place, unsigned size)
{
    uint64_t bits;
    Value value;
    if (read_image(world, place, size, &bits)) {
        value = size == 8 ? world_constant(world, bits) : (Value){bits};
        value.origins = address.origins;
        value.flags = address.flags & VALUE_INHERITED;
        return value;
    }
    const Region *region = &world->regions.items[place.region];
    uint64_t step = world_element_size(region), offset = place.address - region->base;
    if (place.input < 0) {
        value = world_noise(world, place.address, size);
    } else {
        const WorldInput *input = &world->inputs.items[place.input];
        bool is_inside = !step || strstr(input->name + strlen(region->name), "[]");
        step = is_inside ? input->type->size : step;
        value = read_input(world, (size_t)place.input, step ? offset / step : offset, size);
    }
    if (address.flags & (VALUE_IS_UNSURE | VALUE_IS_FAR) && !place.is_single)
        value.flags |= VALUE_IS_FAR;
    return value;
}
