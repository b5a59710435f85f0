#include "features/instructions.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "binary/system_paths.h"
#include "code/block_frequency.h"

#include <math.h>
#include <string.h>

static const double weight_exponent = 0.6, least_runs = 1e-6;

void mix_add(InstructionMix *mix, const PlacedInstruction *instruction, double weight)
{
    mix->weight += weight;
    mix->count++;
    for (uint64_t set = instruction->properties.set; set; set &= set - 1)
        mix->sums[__builtin_ctzll(set)] += weight;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        mix->sums[PROPERTY_COUNT + i] += weight * instruction->metrics[i];
}

void mix_join(InstructionMix *mix, const InstructionMix *other, double weight)
{
    if (other->weight == 0)
        return;
    mix->weight += weight;
    mix->count += other->count;
    for (size_t i = 0; i < MIX_SIZE; i++)
        mix->sums[i] += weight * other->sums[i] / other->weight;
}

/* Most properties are rare, and the square root spreads out their small means. */
float *mix_describe(float *out, const InstructionMix *mix, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double mean = mix->weight > 0 ? mix->sums[i] / mix->weight : NAN;
        *out++ = (float)(i < PROPERTY_COUNT ? sqrt(mean) : mean);
    }
    return out;
}

const char *mix_name(size_t index)
{
#define X(name) #name,
    static const char *const names[] = {PROPERTY_KINDS(X) METRIC_KINDS(X)};
#undef X
    return names[index];
}

static uint32_t find_owner(Arena *arena, PlacedInstructions *instructions, Map *known,
                           const CodePlace *place)
{
    if (!place->function)
        return INSTRUCTION_NONE;
    uint64_t key[] = {hash_bytes(HASH_START, place->file, strlen(place->file)),
                      hash_bytes(HASH_START, place->function, strlen(place->function)),
                      (uint64_t)place->function_line};
    size_t index = *map_slot(arena, known, key, sizeof key, instructions->owners.count);
    if (index == instructions->owners.count)
        LIST_PUSH(arena, &instructions->owners,
                  (OwnerFunction){place->function, place->function_line, place->file,
                                  place->function_line});
    return (uint32_t)index;
}

/* The instructions in each loop, with those of the loops inside it. */
static double *size_loops(Arena *arena, const CfgFunction *cfg)
{
    double *sizes = ARENA_NEW(arena, double, cfg->loops.count);
    for (size_t i = 0; i < cfg->blocks.count; i++)
        for (uint32_t loop = cfg->blocks.items[i].loop; loop != CFG_NONE;
             loop = cfg->loops.items[loop].parent)
            sizes[loop] += cfg->blocks.items[i].features[FEATURE_INSTRUCTIONS];
    return sizes;
}

/* What all instructions of a block share. */
static PlacedInstruction instruction_in_block(const CfgFunction *cfg, uint32_t block,
                                              const Frequencies *frequencies,
                                              const double *loop_sizes)
{
    PlacedInstruction instruction = {.block = block,
                                     .runs = fmax(frequencies->blocks[block], least_runs)};
    instruction.weight = pow(instruction.runs, weight_exponent);
    float *metrics = instruction.metrics;
    metrics[METRIC_BLOCK_SIZE] =
        log1pf((float)cfg->blocks.items[block].features[FEATURE_INSTRUCTIONS]);
    metrics[METRIC_RUNS_A_CALL] =
        (float)log(instruction.runs / fmax(frequencies->calls, least_runs));
    uint32_t loop = cfg->blocks.items[block].loop;
    if (loop == CFG_NONE)
        return instruction;
    metrics[METRIC_LOOP_DEPTH] = (float)cfg->loops.items[loop].depth;
    metrics[METRIC_LOOP_SIZE] = (float)log1p(loop_sizes[loop]);
    metrics[METRIC_KNOWN_TRIPS] = (float)log1p(fmax(frequencies->trips[loop], 0));
    while (cfg->loops.items[loop].parent != CFG_NONE)
        loop = cfg->loops.items[loop].parent;
    metrics[METRIC_NEST_SIZE] = (float)log1p(loop_sizes[loop]);
    return instruction;
}

static void set_op_metrics(const Image *image, PlacedInstruction *instruction)
{
    const Op *op = instruction->op;
    const DataSymbol *variable =
        op->is_absolute ? image_data_near(image, (uint64_t)op->displacement) : NULL;
    bool is_field = !op->is_absolute &&
                    instruction->properties.set & (1U << PROPERTY_LOADS | 1U << PROPERTY_STORES);
    instruction->metrics[METRIC_LENGTH] = op->length;
    instruction->metrics[METRIC_VARIABLE_SIZE] = variable ? log1pf((float)variable->size) : 0;
    instruction->metrics[METRIC_FIELD_OFFSET] =
        is_field ? log1pf(fabsf((float)op->displacement)) : 0;
}

static void add_instruction(Arena *arena, PlacedInstructions *instructions, Map *owners,
                            PlacedInstruction instruction)
{
    const Object *object = instructions->compiled->code->object;
    uint32_t number = (uint32_t)instructions->all.count;
    CodePlaces places = object_locate(object, instruction.op->address);
    const CodePlace *place = places.items;
    while (place + 1 < places.items + places.count && path_is_of_system(place->file))
        place++;
    instruction.owner = find_owner(arena, instructions, owners, place);
    instruction.line = place->line;
    set_op_metrics(&object->image, &instruction);
    if (instruction.owner < instructions->owners.count) {
        OwnerFunction *owner = &instructions->owners.items[instruction.owner];
        LIST_PUSH(arena, &owner->instructions, number);
        owner->last_line = place->line > owner->last_line ? place->line : owner->last_line;
    }
    instructions->hosts[instruction.host].count++;
    map_slot(arena, &instructions->by_address, &instruction.op->address,
             sizeof instruction.op->address, number);
    mix_add(&instructions->hosts[instruction.host].mix, &instruction, instruction.weight);
    LIST_PUSH(arena, &instructions->all, instruction);
}

static void list_host(Arena *arena, PlacedInstructions *instructions, Map *owners, uint32_t host,
                      const Frequencies *frequencies)
{
    Code *code = instructions->compiled->code;
    const CfgFunction *cfg = &code->object->cfg.functions.items[host];
    const CodeFunction *function = code_function(code, cfg);
    Arena scratch = {0};
    InstructionProperties **properties = instruction_properties_find(&scratch, function);
    const double *loop_sizes = size_loops(&scratch, cfg);
    instructions->hosts[host].first = (uint32_t)instructions->all.count;
    instructions->hosts[host].starts = ARENA_NEW(arena, uint32_t, cfg->blocks.count);
    for (uint32_t number = 0; number < cfg->blocks.count; number++) {
        const CodeBlock *block = &function->blocks[number];
        PlacedInstruction instruction = instruction_in_block(cfg, number, frequencies, loop_sizes);
        instruction.host = host;
        instructions->hosts[host].starts[number] =
            block->count ? (uint32_t)instructions->all.count : INSTRUCTION_NONE;
        for (uint32_t i = 0; i < block->count; i++) {
            instruction.op = &block->ops[i];
            instruction.properties = properties[number][i];
            add_instruction(arena, instructions, owners, instruction);
        }
        if (block->count && block->call && block->call->function != CFG_NONE)
            LIST_PUSH(arena, &instructions->hosts[block->call->function].callers,
                      (uint32_t)instructions->all.count - 1);
    }
    arena_free(&scratch);
}

PlacedInstructions instructions_list(Arena *arena, const CompiledCode *compiled)
{
    const Object *object = compiled->code->object;
    PlacedInstructions instructions = {
        compiled, .hosts = ARENA_NEW(arena, HostFunction, object->cfg.functions.count)};
    const Frequencies *frequencies = block_frequency_estimate(arena, &object->image, &object->cfg);
    Map owners = {0};
    for (uint32_t host = 0; host < object->cfg.functions.count; host++)
        list_host(arena, &instructions, &owners, host, &frequencies[host]);
    return instructions;
}

/* A macro may have given the function another name. */
const OwnerFunction *instructions_owner(const PlacedInstructions *instructions, const char *file,
                                        const char *name, int line)
{
    const OwnerFunction *found = NULL;
    size_t on_line = 0;
    for (const OwnerFunction *owner = instructions->owners.items;
         owner < instructions->owners.items + instructions->owners.count; owner++) {
        if (owner->line != line ||
            !(file ? file_is_same(owner->file, file)
                   : strcmp(owner->file, instructions->compiled->files.items->path) == 0))
            continue;
        if (strcmp(owner->name, name) == 0)
            return owner;
        found = owner;
        on_line++;
    }
    return on_line == 1 && strstr(found->name, name) ? found : NULL;
}

const PlacedInstruction *instructions_at(const PlacedInstructions *instructions, uint64_t address)
{
    size_t number;
    return map_find(&instructions->by_address, &address, sizeof address, &number)
               ? &instructions->all.items[number]
               : NULL;
}
