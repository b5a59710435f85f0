#include "features/function_context.h"

#include <math.h>
#include <string.h>

typedef struct {
    const ContextInputs *inputs;
    const Object *object;
    double scalars[CONTEXT_SCALAR_COUNT];
    InstructionMix own, neighbours[NEIGHBOUR_COUNT];
} ContextSums;

static void describe_own(Arena *scratch, ContextSums *context)
{
    const ContextInputs *inputs = context->inputs;
    double *scalars = context->scalars, runs = 0, in_host = 0;
    Map hosts = {0};
    for (size_t i = 0; i < inputs->owner->instructions.count; i++) {
        const PlacedInstruction *instruction =
            &inputs->instructions->all.items[inputs->owner->instructions.items[i]];
        mix_add(&context->own, instruction, instruction->weight);
        mix_add(&context->neighbours[NEIGHBOUR_plain], instruction, 1);
        map_slot(scratch, &hosts, &instruction->host, sizeof instruction->host, 0);
        runs += instruction->runs;
        in_host += instruction->host == inputs->host ? instruction->weight : 0;
        scalars[CONTEXT_LARGEST_VARIABLE] =
            fmax(scalars[CONTEXT_LARGEST_VARIABLE], instruction->metrics[METRIC_VARIABLE_SIZE]);
    }
    const CfgFunction *host = &context->object->cfg.functions.items[inputs->host];
    const InstructionMix *whole = &inputs->instructions->hosts[inputs->host].mix;
    context->neighbours[NEIGHBOUR_host] = *whole;
    scalars[CONTEXT_INSTRUCTIONS] = log(context->own.count / (double)hosts.count);
    scalars[CONTEXT_RUNS] = log1p(runs);
    scalars[CONTEXT_COPIES] = log((double)hosts.count);
    scalars[CONTEXT_IS_INLINED] =
        strcmp(arena_copy(scratch, host->name, strcspn(host->name, ".")), inputs->owner->name) != 0;
    scalars[CONTEXT_PART_OF_HOST] = in_host / whole->weight;
    scalars[CONTEXT_HOST_SIZE] = log(whole->count);
    scalars[CONTEXT_HOST_LOOPS] = log1p((double)host->loops.count);
}

static bool links_to_itself(const Type *type)
{
    for (size_t i = 0; i < type->members.count; i++)
        if (type->members.items[i].type->kind == TYPE_POINTER &&
            type->members.items[i].type->target == type)
            return true;
    return false;
}

static void describe_parameters(ContextSums *context)
{
    const ContextInputs *inputs = context->inputs;
    const Types *types = context->object->types;
    const Signature *signature = types_signature(types, inputs->owner->name);
    if (!signature)
        signature = types_signature(types, context->object->cfg.functions.items[inputs->host].name);
    double *scalars = context->scalars;
    scalars[CONTEXT_IS_EXPORTED] = signature && signature->is_exported;
    scalars[CONTEXT_PARAMETERS] = signature ? log1p((double)signature->parameters.count) : NAN;
    for (size_t i = 0; signature && i < signature->parameters.count; i++) {
        const Type *type = signature->parameters.items[i].type;
        if (type->kind != TYPE_POINTER)
            continue;
        scalars[CONTEXT_LARGEST_POINTEE] =
            fmax(scalars[CONTEXT_LARGEST_POINTEE], log1p((double)type->target->size));
        scalars[CONTEXT_HAS_LINKED_STRUCT] =
            scalars[CONTEXT_HAS_LINKED_STRUCT] || links_to_itself(type->target);
        scalars[CONTEXT_HAS_FLOAT_ARRAY] =
            scalars[CONTEXT_HAS_FLOAT_ARRAY] || type->target->kind == TYPE_FLOAT;
    }
}

static void describe_callers(ContextSums *context)
{
    const PlacedInstructions *instructions = context->inputs->instructions;
    const HostFunction *host = &instructions->hosts[context->inputs->host];
    InstructionMix calls = {0}, *callers = &context->neighbours[NEIGHBOUR_callers];
    for (size_t i = 0; i < host->callers.count; i++) {
        const PlacedInstruction *call = &instructions->all.items[host->callers.items[i]];
        mix_add(&calls, call, call->weight);
        mix_join(callers, &instructions->hosts[call->host].mix, call->weight);
    }
    double *scalars = context->scalars;
    scalars[CONTEXT_CALLERS] = log1p(calls.count);
    scalars[CONTEXT_CALLERS_SIZE] = log(callers->count / calls.count);
    scalars[CONTEXT_CALLERS_LOOP_DEPTH] =
        calls.sums[PROPERTY_COUNT + METRIC_LOOP_DEPTH] / calls.weight;
    scalars[CONTEXT_CALLERS_LOOP_SIZE] =
        calls.sums[PROPERTY_COUNT + METRIC_LOOP_SIZE] / calls.weight;
}

/* All that the host can reach in the file. */
static void describe_callees(Arena *scratch, ContextSums *context)
{
    const Cfg *cfg = &context->object->cfg;
    uint32_t host = context->inputs->host,
             *queue = ARENA_NEW(scratch, uint32_t, cfg->functions.count);
    bool *seen = ARENA_NEW(scratch, bool, cfg->functions.count);
    InstructionMix *callees = &context->neighbours[NEIGHBOUR_callees];
    size_t count = 0, outside = 0;
    seen[queue[count++] = host] = true;
    for (size_t next = 0; next < count; next++) {
        const CfgFunction *caller = &cfg->functions.items[queue[next]];
        for (size_t i = 0; i < caller->calls.count; i++) {
            uint32_t callee = caller->calls.items[i].function;
            outside += callee == CFG_NONE;
            if (callee == host)
                context->scalars[CONTEXT_HOST_RECURSES] = true;
            if (callee == CFG_NONE || seen[callee])
                continue;
            seen[queue[count++] = callee] = true;
            mix_join(callees, &context->inputs->instructions->hosts[callee].mix,
                     1 / (double)(next + 1));
        }
    }
    context->scalars[CONTEXT_REACHED_SIZE] = log1p(callees->count);
    context->scalars[CONTEXT_REACHED_OUTSIDE] = log1p((double)outside);
}

static void describe_file(ContextSums *context)
{
    const Object *object = context->object;
    InstructionMix *file = &context->neighbours[NEIGHBOUR_file];
    double *scalars = context->scalars, weight = 0, data = 0;
    for (size_t i = 0; i < object->cfg.functions.count; i++) {
        const InstructionMix *mix = &context->inputs->instructions->hosts[i].mix;
        mix_join(file, mix, mix->count);
        weight += mix->weight;
    }
    for (size_t i = 0; i < object->image.data.count; i++)
        data += (double)object->image.data.items[i].size;
    scalars[CONTEXT_PART_OF_FILE] = log(context->own.weight / weight);
    scalars[CONTEXT_FILE_SIZE] = log(file->count);
    scalars[CONTEXT_FILE_FUNCTIONS] = log((double)object->cfg.functions.count);
    scalars[CONTEXT_FILE_LINKS] = log1p((double)object->image.links.count);
    scalars[CONTEXT_FILE_DATA] = log1p(data);
    scalars[CONTEXT_PROGRAM_SIZE] = context_program_size(context->inputs->program_bytes);
}

float context_program_size(double program_bytes)
{
    return program_bytes > 0 ? (float)log(program_bytes) : NAN;
}

void context_describe(Arena *scratch, float *out, const ContextInputs *inputs)
{
    const ReplayFeatures *replay = inputs->replay;
    ContextSums context = {inputs, inputs->instructions->compiled->code->object};
    describe_own(scratch, &context);
    describe_parameters(&context);
    describe_callers(&context);
    describe_callees(scratch, &context);
    describe_file(&context);
    ReplayCounts own = {0};
    for (size_t i = 0; i < replay->instructions.count; i++)
        if (replay->instructions.items[i].instruction->owner ==
            inputs->owner - inputs->instructions->owners.items)
            replay_counts_add(&own, &replay->instructions.items[i].counts);
    context.scalars[CONTEXT_REPLAYED_INSTRUCTIONS] = log1p(log1p(own.instructions));

    for (size_t i = 0; i < CONTEXT_SCALAR_COUNT; i++)
        *out++ = (float)context.scalars[i];
    out = mix_describe(out, &context.own, MIX_SIZE);
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        out = mix_describe(out, &context.neighbours[i], COARSE_PROPERTIES);
    out = replay_counts_describe(out, &own, &replay->whole);
    replay_counts_describe(out, &replay->whole, &replay->whole);
}

const char *context_name(Arena *arena, size_t index)
{
#define X(name) #name,
    static const char *const scalars[] = {CONTEXT_SCALAR_KINDS(X)}, *const neighbours[] = {
                                                                        NEIGHBOUR_KINDS(X)};
#undef X
    size_t of_neighbours = (size_t)NEIGHBOUR_COUNT * COARSE_PROPERTIES;
    if (index < CONTEXT_SCALAR_COUNT)
        return arena_format(arena, "fact.%s", scalars[index]);
    index -= CONTEXT_SCALAR_COUNT;
    if (index < MIX_SIZE)
        return arena_format(arena, "own.%s", mix_name(index));
    index -= MIX_SIZE;
    if (index < of_neighbours)
        return arena_format(arena, "%s.%s", neighbours[index / COARSE_PROPERTIES],
                            mix_name(index % COARSE_PROPERTIES));
    index -= of_neighbours;
    return arena_format(arena, "%s.%s", index < REPLAY_FEATURE_COUNT ? "replay" : "host_replay",
                        replay_feature_name(arena, index % REPLAY_FEATURE_COUNT));
}
