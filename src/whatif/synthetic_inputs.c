#include "whatif/synthetic_inputs.h"

#include "base/hash.h"

#include <string.h>

enum { MOST_REGIONS = 100, MOST_INPUTS = 1000, REGION_BITS = 40 };
enum { STAGGER = 11 * 64, HEAP_HEADER = 16, STRING_SPACING = 32 };

/* Regions start at different places in their pages, as separate allocations do. */
static uint16_t add_region(SyntheticInputs *synthetic, const char *name, const Type *type)
{
    uint64_t number = synthetic->regions.count;
    if (number >= MOST_REGIONS)
        return 0;
    DataRegion region = {name, type, (number << REGION_BITS) + number * STAGGER % 4096};
    for (; region.element->kind == TYPE_ARRAY; region.element = region.element->target)
        region.is_array = true;
    region.is_array |= region.element->size == 0 || (region.element->size == 1 && *name);
    LIST_PUSH(synthetic->arena, &synthetic->regions, region);
    return (uint16_t)number;
}

SyntheticInputs *synthetic_create(Arena *arena, const Object *object, const AssumedValues *assumed)
{
    SyntheticInputs *synthetic = ARENA_NEW(arena, SyntheticInputs, 1);
    *synthetic =
        (SyntheticInputs){arena, object, assumed, .arrays = FIELD_UNNAMED, .run = USUAL_RUN};
    add_region(synthetic, "", &type_unknown);
    add_region(synthetic, "a local array", &type_unknown);
    synthetic->regions.items[STACK_REGION].base = STACK_TOP;
    return synthetic;
}

WalkValue synthetic_noise(const SyntheticInputs *synthetic, uint64_t seed, unsigned size)
{
    uint64_t bits =
        synthetic->collides ? 1 : value_hash(seed, synthetic->call + (synthetic->seed << 32));
    return (WalkValue){size < 4 ? value_cut(bits, size) : bits % (uint64_t)synthetic->size,
                       FIELD_UNNAMED, .flags = VALUE_IS_UNKNOWN};
}

/* ---- Inputs ---- */

static void make_array(SyntheticInputs *synthetic, size_t index)
{
    SyntheticInput *input = &synthetic->inputs.items[index];
    synthetic->generation += !input->is_array && input->was_read;
    input->role = input->is_array ? input->role : ROLE_DATA;
    input->is_array = true;
    synthetic->arrays |= field_bit(index);
}

const AssumedValue *assumed_value_find(const AssumedValues *assumed, const char *name)
{
    for (size_t i = assumed->count; i-- > 0;)
        if (strcmp(assumed->items[i].name, name) == 0)
            return &assumed->items[i];
    return NULL;
}

const char *assumed_bytes_name(Arena *arena, const char *name)
{
    return arena_format(arena, "the bytes at %s", name);
}

/* The region that the pointer `name` leads to. */
static uint16_t add_pointed_region(SyntheticInputs *synthetic, const char *name, const Type *type)
{
    uint16_t region = add_region(synthetic, name, type);
    const AssumedValue *bytes =
        synthetic->assumed->count > 0
            ? assumed_value_find(synthetic->assumed, assumed_bytes_name(synthetic->arena, name))
            : NULL;
    if (region && bytes)
        synthetic->regions.items[region].size = (uint64_t)bytes->value;
    return region;
}

static size_t add_input(SyntheticInputs *synthetic, const char *name, const Type *type,
                        uint16_t region)
{
    const AssumedValue *assumed =
        type->kind == TYPE_INTEGER ? assumed_value_find(synthetic->assumed, name) : NULL;
    SyntheticInput input = {name, type, region, .is_fixed = assumed,
                            .value = assumed ? assumed->value : 0};
    LIST_PUSH(synthetic->arena, &synthetic->inputs, input);
    return synthetic->inputs.count - 1;
}

void synthetic_learn(SyntheticInputs *synthetic, uint64_t origins, InputRole role)
{
    for (size_t i = 0; i < synthetic->inputs.count && i < NAMED_FIELDS; i++) {
        SyntheticInput *input = &synthetic->inputs.items[i];
        if (origins >> i & 1 && input->type->kind == TYPE_INTEGER && input->role == ROLE_DATA &&
            input->type->size - 1 < 8 && input->is_array == (role != ROLE_SIZE)) {
            input->role = role;
            synthetic->generation++;
        }
    }
}

int64_t synthetic_size_of(const SyntheticInputs *synthetic, const SyntheticInput *input)
{
    const DataRegion *region = &synthetic->regions.items[input->region];
    uint64_t size = input->type->size, first = 0;
    if (input->is_fixed)
        return input->value;
    if (region->contents &&
        image_read(&synthetic->object->image, region->base + input->offset, size, &first) && first)
        return value_signed(first, (unsigned)size);
    int64_t most = size < 4 ? INT64_C(1) << (8 * size - 2) : INT64_MAX;
    most = input->most ? input->most : most;
    return synthetic->size < most ? synthetic->size : most;
}

size_t *synthetic_loop_limit(SyntheticInputs *synthetic, const void *cfg_loop)
{
    return map_slot(synthetic->arena, &synthetic->loop_limits, (const void *)&cfg_loop,
                    sizeof cfg_loop, SIZE_MAX);
}

static WalkValue read_integer(const SyntheticInputs *synthetic, size_t index, uint64_t element,
                              unsigned size)
{
    const SyntheticInput *input = &synthetic->inputs.items[index];
    uint64_t origin = field_bit(index), run = (uint64_t)synthetic->run;
    uint64_t jitter = value_hash(element, 0) % (run / 3 * 2 + 1);
    if (input->is_fixed || input->role == ROLE_SIZE)
        return (WalkValue){(uint64_t)synthetic_size_of(synthetic, input),
                           input->is_array ? 0 : origin};
    if (input->role == ROLE_COUNTS)
        return (WalkValue){run - run / 3 + jitter};
    if (input->role == ROLE_OFFSETS) /* evenly spaced, so that skipping iterations lands on one */
        return (WalkValue){run * element, .flags = VALUE_IS_STEERED};
    uint64_t seed = hash_bytes(element, input->name, strlen(input->name));
    WalkValue value = synthetic_noise(synthetic, seed, size);
    if (!input->is_array && synthetic->call == 0 && size >= 4)
        value.bits = input->type->kind == TYPE_FLOAT ? 1 : (uint64_t)synthetic->size;
    value.origins = origin;
    return value;
}

/* Structs and strings lie anywhere. Rows of numbers follow each other, as they were allocated. */
static uint64_t pointed_offset(const SyntheticInputs *synthetic, const SyntheticInput *input,
                               uint64_t element)
{
    const Type *target = synthetic->regions.items[input->target].element;
    uint64_t count = (uint64_t)synthetic->size, size = target->size ? target->size : 1;
    uint64_t anywhere =
        synthetic_noise(synthetic, value_hash(element, (uint64_t)(input - synthetic->inputs.items)),
                        8)
            .bits;
    if (target->kind == TYPE_STRUCT)
        return (synthetic->collides ? element + 1 : anywhere) * size;
    return size == 1 ? anywhere * STRING_SPACING : element * (count * size + HEAP_HEADER);
}

static WalkValue read_pointer(SyntheticInputs *synthetic, size_t index, uint64_t element)
{
    SyntheticInput *input = &synthetic->inputs.items[index];
    const Type *target = input->type->target;
    if (target->kind == TYPE_FUNCTION) {
        WalkValue value = read_integer(synthetic, index, element, 1);
        return (WalkValue){STACK_TOP + value.bits % 8, value.origins, .flags = VALUE_IS_UNKNOWN};
    }
    input->is_link = input->region && target->kind == TYPE_STRUCT &&
                     target == synthetic->regions.items[input->region].element;
    if (!input->target)
        input->target =
            input->is_link ? input->region : add_pointed_region(synthetic, input->name, target);
    if (!input->target)
        return synthetic_noise(synthetic, element, 8);
    if (input->is_link) {
        make_array(synthetic, index);
        synthetic->links |= field_bit(index) & ~FIELD_UNNAMED;
    }
    DataRegion *region = &synthetic->regions.items[input->target];
    if (!input->is_array)
        return (WalkValue){region->base, .region = input->target};
    region->is_array = true;
    return (WalkValue){region->base + pointed_offset(synthetic, input, element), field_bit(index),
                       input->target, input->is_link ? 0 : VALUE_IS_INDIRECT};
}

static WalkValue read_input(SyntheticInputs *synthetic, size_t index, uint64_t element,
                            unsigned size)
{
    SyntheticInput *input = &synthetic->inputs.items[index];
    input->was_read = true;
    return input->type->kind == TYPE_POINTER && size >= 8
               ? read_pointer(synthetic, index, element)
               : read_integer(synthetic, index, element, size);
}

WalkValue synthetic_parameter(SyntheticInputs *synthetic, const char *name, const Type *type)
{
    size_t index = *map_slot(synthetic->arena, &synthetic->fields, name, strlen(name),
                             synthetic->inputs.count);
    if (index == synthetic->inputs.count)
        add_input(synthetic, arena_string(synthetic->arena, name), type, 0);
    return read_input(synthetic, index, 0, (unsigned)type->size);
}

void synthetic_fix(SyntheticInputs *synthetic, const Member *parameter, int64_t value)
{
    synthetic_parameter(synthetic, parameter->name, parameter->type);
    SyntheticInput *input = &synthetic->inputs.items[synthetic->inputs.count - 1];
    input->value = input->is_fixed ? input->value : value;
    input->is_fixed = true;
}

/* ---- Variables ---- */

static uint16_t variable_region(SyntheticInputs *synthetic, const DataSymbol *symbol)
{
    const Object *object = synthetic->object;
    size_t *number = map_slot(synthetic->arena, &synthetic->variables, &symbol, sizeof symbol, 0);
    if (*number)
        return (uint16_t)*number;
    Member variable = types_variable(object->types, symbol->address, symbol->name);
    *number = add_region(synthetic, variable.name, variable.type);
    DataRegion *region = &synthetic->regions.items[*number];
    if (*number) {
        region->base = symbol->address;
        region->size = symbol->size ? symbol->size : variable.type->size;
        region->is_variable = true;
        region->is_array = variable.type->kind == TYPE_ARRAY || variable.type->size == 0;
        region->contents = image_section(&object->image, symbol->address);
    }
    return (uint16_t)*number;
}

WalkValue synthetic_constant(SyntheticInputs *synthetic, uint64_t bits)
{
    if (bits < IMAGE_BASE || bits > INT32_MAX)
        return (WalkValue){bits};
    uint32_t key = (uint32_t)bits;
    size_t region;
    if (!map_find(&synthetic->variables, &key, sizeof key, &region)) {
        const Image *image = &synthetic->object->image;
        const DataSymbol *symbol = image_link(image, bits) && image_link(image, bits)->home != bits
                                       ? NULL
                                       : image_data_near(image, bits);
        region = symbol ? variable_region(synthetic, symbol) : 0;
        map_slot(synthetic->arena, &synthetic->variables, &key, sizeof key, region);
    }
    return (WalkValue){bits, .region = (uint16_t)region};
}

WalkValue synthetic_allocate(SyntheticInputs *synthetic, uint64_t site, uint64_t offset)
{
    uint64_t key[2] = {site};
    size_t *number = map_slot(synthetic->arena, &synthetic->variables, key, sizeof key, 0);
    if (!*number)
        *number = add_region(synthetic, "the allocated memory", &type_unknown);
    return (WalkValue){synthetic->regions.items[*number].base + offset,
                       .region = (uint16_t)*number};
}

/* ---- Memory ---- */

static bool has_open_end(const Type *type)
{
    const Members *members = &type->members;
    const Type *last = members->count > 0 ? members->items[members->count - 1].type : &type_unknown;
    return last->kind == TYPE_ARRAY && last->size <= last->target->size;
}

uint64_t synthetic_element_size(const DataRegion *region)
{
    return has_open_end(region->element) ? 0 : region->element->size;
}

static const char *field_name(SyntheticInputs *synthetic, const DataRegion *region, uint64_t offset)
{
    const char *path = type_leaf(synthetic->arena, region->element, offset).member.name;
    if (*path)
        return arena_format(synthetic->arena, "%s%s%s", region->name,
                            region->is_variable ? "." : "->", path);
    return region->is_variable && !region->is_array
               ? region->name
               : arena_format(synthetic->arena, "%s[]", region->name);
}

static int find_field(SyntheticInputs *synthetic, uint16_t number, uint64_t offset)
{
    const DataRegion *region = &synthetic->regions.items[number];
    Leaf leaf = type_leaf(NULL, region->element, offset);
    uint64_t key = leaf.member.offset << 16 | number;
    size_t index;
    if (!map_find(&synthetic->places, &key, sizeof key, &index)) {
        if (synthetic->inputs.count >= MOST_INPUTS)
            return -1;
        index =
            add_input(synthetic, field_name(synthetic, region, offset), leaf.member.type, number);
        synthetic->inputs.items[index].offset = leaf.member.offset;
        map_slot(synthetic->arena, &synthetic->places, &key, sizeof key, index);
    }
    if (leaf.in_array || region->is_array)
        make_array(synthetic, index);
    return (int)index;
}

/* A synthetic index may overshoot an array in a struct. That makes no array of the struct's fields.
 */
DataPlace synthetic_place(SyntheticInputs *synthetic, WalkValue address)
{
    DataPlace place = {address.bits, address.region, -1};
    const DataRegion *region = &synthetic->regions.items[address.region];
    if (address.region <= STACK_REGION)
        return place;
    uint64_t offset = address.bits - region->base, size = synthetic_element_size(region);
    if (region->size)
        offset %= region->size;
    place.address = region->base + offset;
    place.input = find_field(synthetic, address.region, size ? offset % size : offset);
    if (place.input < 0)
        return place;
    const SyntheticInput *input = &synthetic->inputs.items[place.input];
    if (size && offset >= size && !input->is_array) {
        if (value_is_unknown(address) && input->was_read && region->element->kind == TYPE_STRUCT)
            return (DataPlace){place.address, place.region, -1};
        make_array(synthetic, (size_t)place.input);
    }
    place.is_scalar = !input->is_array;
    return place;
}

/* A variable that is given functions is taken to keep them. */
static bool read_image(SyntheticInputs *synthetic, DataPlace place, unsigned size, uint64_t *bits)
{
    const Image *image = &synthetic->object->image;
    const ImageLink *link = place.region ? NULL : image_link(image, place.address);
    const Section *section = place.region ? synthetic->regions.items[place.region].contents
                                          : image_section(image, place.address);
    *bits = link ? link->home : 0;
    if (link || !section || !image_read(image, place.address, size < 8 ? size : 8, bits))
        return link;
    const SyntheticInput *input = place.input < 0 ? NULL : &synthetic->inputs.items[place.input];
    return section->is_constant || (input && *bits && input->type->kind == TYPE_POINTER &&
                                    input->type->target->kind == TYPE_FUNCTION);
}

WalkValue synthetic_read(SyntheticInputs *synthetic, WalkValue address, DataPlace place,
                         unsigned size)
{
    uint64_t bits;
    WalkValue value;
    if (read_image(synthetic, place, size, &bits)) {
        value = size == 8 ? synthetic_constant(synthetic, bits) : (WalkValue){bits};
        value.origins = address.origins;
        value.flags = address.flags & VALUE_INHERITED;
        return value;
    }
    const DataRegion *region = &synthetic->regions.items[place.region];
    uint64_t step = synthetic_element_size(region), offset = place.address - region->base;
    if (place.input < 0) {
        value = synthetic_noise(synthetic, place.address, size);
    } else {
        const SyntheticInput *input = &synthetic->inputs.items[place.input];
        bool is_inside = !step || strstr(input->name + strlen(region->name), "[]");
        step = is_inside ? input->type->size : step;
        value = read_input(synthetic, (size_t)place.input, step ? offset / step : offset, size);
    }
    if (address.flags & (VALUE_IS_UNKNOWN | VALUE_IS_INDIRECT) && !place.is_scalar)
        value.flags |= VALUE_IS_INDIRECT;
    return value;
}
