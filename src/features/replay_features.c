#include "features/replay_features.h"

#include <math.h>

enum { SAMPLE = 400, LINE_BYTES = 64 };

typedef struct {
    Arena *arena, *scratch;
    const PlacedInstructions *sites;
    Rehearsal *rehearsal;
    Map places;
    ReplayTally elsewhere;
} Count;

static ReplayTally *tally_of(Count *count, const Op *op)
{
    const PlacedInstruction *site = sites_at(count->sites, op->address);
    Rehearsal *rehearsal = count->rehearsal;
    if (!site)
        return &count->elsewhere;
    size_t place = *map_slot(count->scratch, &count->places, &op->address, sizeof op->address,
                             rehearsal->sites.count);
    if (place == rehearsal->sites.count)
        LIST_PUSH(count->arena, &rehearsal->sites, (SiteTally){site});
    return &rehearsal->sites.items[place].tally;
}

static void count_passes(Count *count, const WalkTrace *trace)
{
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++) {
        TripsKind kind = trace->nests.items[pass->nest].kind;
        RehearsalEvent event = kind == TRIPS_COMPUTED ? EVENT_IN_COUNTED_LOOP
                               : kind == TRIPS_LONG   ? EVENT_IN_LONG_LOOP
                                                      : EVENT_IN_SHORT_LOOP;
        for (uint32_t i = 0; i < pass->block->count; i++) {
            ReplayTally *tally = tally_of(count, &pass->block->ops[i]);
            tally->instructions += pass->weight;
            tally->events[event] += pass->nest > 0 ? pass->weight : 0;
        }
    }
}

static void count_causes(Count *count, const WalkTrace *trace)
{
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++) {
        double *events = tally_of(count, stream->op)->events;
        uint32_t depth = trace->nests.items[stream->nest].depth;
        double stride = depth > 0 && depth < DEEPEST_NEST ? fabs(stream->strides[depth]) : 0;
        events[EVENT_MISSES_L1] += stream->executions * stream->misses[0];
        events[EVENT_MISSES_L3] += stream->executions * stream->misses[2];
        events[EVENT_PREFETCHED] += stream->executions * stream->is_prefetched;
        events[stride == 0           ? EVENT_STAYS
               : stride < LINE_BYTES ? EVENT_WALKS
               : isfinite(stride)    ? EVENT_STRIDES
                                     : EVENT_SCATTERS] += stream->executions;
    }
    for (const Branch *branch = trace->branches.items;
         branch < trace->branches.items + trace->branches.count; branch++)
        tally_of(count, branch->block->last)->events[EVENT_MISPREDICTS] +=
            branch->executions * branch->doubt;
}

static void count_slots(Count *count, const ReplayCost *cost, int terms)
{
    for (const OpCost *op = cost->ops.items; op < cost->ops.items + cost->ops.count; op++) {
        double *slots = tally_of(count, op->op)->slots[terms];
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            slots[kind] += op->slots[kind];
    }
}

Rehearsal rehearse(Arena *arena, const PlacedInstructions *sites, const Cpu *cpu, uint32_t host)
{
    Code *code = sites->compiled->code;
    Rehearsal rehearsal = {0};
    Arena scratch = {0};
    FunctionAnalysis analysis;
    Scenario hostile = {0};
    if (whatif_open_roughly(&scratch, code, cpu, &code->object->cfg.functions.items[host],
                            &analysis))
        hostile = whatif_worst_case(&analysis, (ScenarioOptions){analysis.size, SAMPLE});
    if (!hostile.trace.is_cut && hostile.hostile.cycles > 0) {
        Count count = {arena, &scratch, sites, &rehearsal};
        ReplayCost friendly =
            whatif_replay(&analysis, &hostile.trace, (ReplayPlan){.is_best_case = true});
        count_passes(&count, &hostile.trace);
        count_causes(&count, &hostile.trace);
        count_slots(&count, &hostile.hostile, HOSTILE);
        count_slots(&count, &friendly, FRIENDLY);
    }
    for (size_t i = 0; i < rehearsal.sites.count; i++)
        tally_add(&rehearsal.whole, &rehearsal.sites.items[i].tally);
    arena_free(&scratch);
    return rehearsal;
}

void tally_add(ReplayTally *tally, const ReplayTally *other)
{
    tally->instructions += other->instructions;
    for (int terms = 0; terms < TERMS_COUNT; terms++)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            tally->slots[terms][kind] += other->slots[terms][kind];
    for (size_t event = 0; event < REHEARSAL_EVENT_COUNT; event++)
        tally->events[event] += other->events[event];
}

float *tally_describe(float *out, const ReplayTally *tally, const ReplayTally *whole)
{
    double instructions = tally->instructions > 0 ? tally->instructions : NAN;
    for (int terms = 0; terms < TERMS_COUNT; terms++) {
        double slots = slots_total(tally->slots[terms]);
        Shares shares = slots > 0 ? shares_from_slots(tally->slots[terms]) : (Shares){0};
        for (Share share = 0; share < SHARE_COUNT; share++)
            *out++ = slots > 0 ? (float)shares.of[share] : NAN;
        *out++ = (float)sqrt(slots / slots_total(whole->slots[terms]));
        *out++ = (float)log1p(slots / instructions);
    }
    *out++ = (float)sqrt(tally->instructions / whole->instructions);
    for (size_t event = 0; event < REHEARSAL_EVENT_COUNT; event++)
        *out++ = (float)sqrt(tally->events[event] / instructions);
    return out;
}

const char *tally_name(Arena *arena, size_t index)
{
#define X(name) #name,
    static const char *const rest[] = {"INSTRUCTIONS", EVENT_KINDS(X)};
#undef X
    size_t of_terms = SHARE_COUNT + 2, which = index % of_terms;
    if (index >= TERMS_COUNT * of_terms)
        return rest[index - TERMS_COUNT * of_terms];
    return arena_format(arena, "%s_%s", index / of_terms == HOSTILE ? "hostile" : "friendly",
                        which < SHARE_COUNT    ? share_key((Share)which)
                        : which == SHARE_COUNT ? "part"
                                               : "slots");
}
