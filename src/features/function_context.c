#include "features/function_context.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Setting *setting;
    const Object *object;
    double facts[FACT_COUNT];
    Mix own, neighbours[NEIGHBOUR_COUNT];
} Context;

static void describe_own(Arena *scratch, Context *context)
{
    const Setting *setting = context->setting;
    double *facts = context->facts, runs = 0, in_host = 0;
    Map hosts = {0};
    for (size_t i = 0; i < setting->owner->sites.count; i++) {
        const PlacedInstruction *site = &setting->sites->all.items[setting->owner->sites.items[i]];
        mix_add(&context->own, site, site->weight);
        mix_add(&context->neighbours[NEIGHBOUR_plain], site, 1);
        map_slot(scratch, &hosts, &site->host, sizeof site->host, 0);
        runs += site->runs;
        in_host += site->host == setting->host ? site->weight : 0;
        facts[FACT_LARGEST_VARIABLE] =
            fmax(facts[FACT_LARGEST_VARIABLE], site->measures[MEASURE_VARIABLE_SIZE]);
    }
    const CfgFunction *host = &context->object->cfg.functions.items[setting->host];
    const Mix *whole = &setting->sites->hosts[setting->host].mix;
    context->neighbours[NEIGHBOUR_host] = *whole;
    facts[FACT_INSTRUCTIONS] = log(context->own.count / (double)hosts.count);
    facts[FACT_RUNS] = log1p(runs);
    facts[FACT_COPIES] = log((double)hosts.count);
    facts[FACT_IS_INLINED] = strcmp(arena_copy(scratch, host->name, strcspn(host->name, ".")),
                                    setting->owner->name) != 0;
    facts[FACT_PART_OF_HOST] = in_host / whole->weight;
    facts[FACT_HOST_SIZE] = log(whole->count);
    facts[FACT_HOST_LOOPS] = log1p((double)host->loops.count);
}

static bool links_to_itself(const Type *type)
{
    for (size_t i = 0; i < type->members.count; i++)
        if (type->members.items[i].type->kind == TYPE_POINTER &&
            type->members.items[i].type->target == type)
            return true;
    return false;
}

static void describe_parameters(Context *context)
{
    const Setting *setting = context->setting;
    const Types *types = context->object->types;
    const Signature *signature = types_signature(types, setting->owner->name);
    if (!signature)
        signature =
            types_signature(types, context->object->cfg.functions.items[setting->host].name);
    double *facts = context->facts;
    facts[FACT_IS_EXPORTED] = signature && signature->is_exported;
    facts[FACT_PARAMETERS] = signature ? log1p((double)signature->parameters.count) : NAN;
    for (size_t i = 0; signature && i < signature->parameters.count; i++) {
        const Type *type = signature->parameters.items[i].type;
        if (type->kind != TYPE_POINTER)
            continue;
        facts[FACT_LARGEST_POINTEE] =
            fmax(facts[FACT_LARGEST_POINTEE], log1p((double)type->target->size));
        facts[FACT_HAS_LINKED_STRUCT] =
            facts[FACT_HAS_LINKED_STRUCT] || links_to_itself(type->target);
        facts[FACT_HAS_FLOAT_ARRAY] =
            facts[FACT_HAS_FLOAT_ARRAY] || type->target->kind == TYPE_FLOAT;
    }
}

static void describe_callers(Context *context)
{
    const PlacedInstructions *sites = context->setting->sites;
    const SiteHost *host = &sites->hosts[context->setting->host];
    Mix calls = {0}, *callers = &context->neighbours[NEIGHBOUR_callers];
    for (size_t i = 0; i < host->callers.count; i++) {
        const PlacedInstruction *call = &sites->all.items[host->callers.items[i]];
        mix_add(&calls, call, call->weight);
        mix_join(callers, &sites->hosts[call->host].mix, call->weight);
    }
    double *facts = context->facts;
    facts[FACT_CALLERS] = log1p(calls.count);
    facts[FACT_CALLERS_SIZE] = log(callers->count / calls.count);
    facts[FACT_CALLERS_LOOP_DEPTH] = calls.sums[TRAIT_COUNT + MEASURE_LOOP_DEPTH] / calls.weight;
    facts[FACT_CALLERS_LOOP_SIZE] = calls.sums[TRAIT_COUNT + MEASURE_LOOP_SIZE] / calls.weight;
}

/* All that the host can reach in the file. */
static void describe_callees(Arena *scratch, Context *context)
{
    const Cfg *cfg = &context->object->cfg;
    uint32_t host = context->setting->host,
             *queue = ARENA_NEW(scratch, uint32_t, cfg->functions.count);
    bool *seen = ARENA_NEW(scratch, bool, cfg->functions.count);
    Mix *callees = &context->neighbours[NEIGHBOUR_callees];
    size_t count = 0, outside = 0;
    seen[queue[count++] = host] = true;
    for (size_t next = 0; next < count; next++) {
        const CfgFunction *caller = &cfg->functions.items[queue[next]];
        for (size_t i = 0; i < caller->calls.count; i++) {
            uint32_t callee = caller->calls.items[i].function;
            outside += callee == CFG_NONE;
            if (callee == host)
                context->facts[FACT_HOST_RECURSES] = true;
            if (callee == CFG_NONE || seen[callee])
                continue;
            seen[queue[count++] = callee] = true;
            mix_join(callees, &context->setting->sites->hosts[callee].mix, 1 / (double)(next + 1));
        }
    }
    context->facts[FACT_REACHED_SIZE] = log1p(callees->count);
    context->facts[FACT_REACHED_OUTSIDE] = log1p((double)outside);
}

static void describe_file(Context *context)
{
    const Object *object = context->object;
    Mix *file = &context->neighbours[NEIGHBOUR_file];
    double *facts = context->facts, weight = 0, data = 0;
    for (size_t i = 0; i < object->cfg.functions.count; i++) {
        const Mix *mix = &context->setting->sites->hosts[i].mix;
        mix_join(file, mix, mix->count);
        weight += mix->weight;
    }
    for (size_t i = 0; i < object->image.data.count; i++)
        data += (double)object->image.data.items[i].size;
    facts[FACT_PART_OF_FILE] = log(context->own.weight / weight);
    facts[FACT_FILE_SIZE] = log(file->count);
    facts[FACT_FILE_FUNCTIONS] = log((double)object->cfg.functions.count);
    facts[FACT_FILE_LINKS] = log1p((double)object->image.links.count);
    facts[FACT_FILE_DATA] = log1p(data);
    facts[FACT_PROGRAM_SIZE] = context_program_size(context->setting->program_bytes);
}

float context_program_size(double program_bytes)
{
    return program_bytes > 0 ? (float)log(program_bytes) : NAN;
}

void context_describe(Arena *scratch, float *out, const Setting *setting)
{
    const Rehearsal *rehearsal = setting->rehearsal;
    Context context = {setting, setting->sites->compiled->code->object};
    describe_own(scratch, &context);
    describe_parameters(&context);
    describe_callers(&context);
    describe_callees(scratch, &context);
    describe_file(&context);
    ReplayTally own = {0};
    for (size_t i = 0; i < rehearsal->sites.count; i++)
        if (rehearsal->sites.items[i].site->owner == setting->owner - setting->sites->owners.items)
            tally_add(&own, &rehearsal->sites.items[i].tally);
    context.facts[FACT_REPLAYED_INSTRUCTIONS] = log1p(log1p(own.instructions));

    for (size_t i = 0; i < FACT_COUNT; i++)
        *out++ = (float)context.facts[i];
    out = mix_describe(out, &context.own, MIX_SIZE);
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        out = mix_describe(out, &context.neighbours[i], COARSE_TRAITS);
    out = tally_describe(out, &own, &rehearsal->whole);
    tally_describe(out, &rehearsal->whole, &rehearsal->whole);
}

const char *context_name(Arena *arena, size_t index)
{
#define X(name) #name,
    static const char *const facts[] = {FACT_KINDS(X)}, *const neighbours[] = {NEIGHBOUR_KINDS(X)};
#undef X
    size_t of_neighbours = (size_t)NEIGHBOUR_COUNT * COARSE_TRAITS;
    if (index < FACT_COUNT)
        return arena_format(arena, "fact.%s", facts[index]);
    index -= FACT_COUNT;
    if (index < MIX_SIZE)
        return arena_format(arena, "own.%s", mix_name(index));
    index -= MIX_SIZE;
    if (index < of_neighbours)
        return arena_format(arena, "%s.%s", neighbours[index / COARSE_TRAITS],
                            mix_name(index % COARSE_TRAITS));
    index -= of_neighbours;
    return arena_format(arena, "%s.%s", index < TALLY_SIZE ? "replay" : "host_replay",
                        tally_name(arena, index % TALLY_SIZE));
}
