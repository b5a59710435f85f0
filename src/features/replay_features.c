#include "features/replay_features.h"

#include <math.h>

enum { SAMPLE = 400, LINE_BYTES = 64 };

typedef struct {
    Arena *arena, *scratch;
    const PlacedInstructions *instructions;
    ReplayFeatures *replay;
    Map indices;
    ReplayCounts elsewhere;
} ReplayCounter;

static ReplayCounts *counts_of(ReplayCounter *counter, const Op *op)
{
    const PlacedInstruction *instruction = instructions_at(counter->instructions, op->address);
    ReplayFeatures *replay = counter->replay;
    if (!instruction)
        return &counter->elsewhere;
    size_t index = *map_slot(counter->scratch, &counter->indices, &op->address, sizeof op->address,
                             replay->instructions.count);
    if (index == replay->instructions.count)
        LIST_PUSH(counter->arena, &replay->instructions, (InstructionCounts){instruction});
    return &replay->instructions.items[index].counts;
}

static void count_blocks(ReplayCounter *counter, const WalkTrace *trace)
{
    EACH_EXECUTION(execution, trace) {
        TripCountKind kind = trace->facts.loops.items[execution->loop].kind;
        ReplayEvent event = kind == TRIPS_COMPUTED ? REPLAY_EVENT_IN_COUNTED_LOOP
                            : kind == TRIPS_LONG   ? REPLAY_EVENT_IN_LONG_LOOP
                                                   : REPLAY_EVENT_IN_SHORT_LOOP;
        for (uint32_t i = 0; i < execution->block->count; i++) {
            ReplayCounts *counts = counts_of(counter, &execution->block->ops[i]);
            counts->instructions += execution->weight;
            counts->events[event] += execution->loop > 0 ? execution->weight : 0;
        }
    }
}

static void count_causes(ReplayCounter *counter, const WalkTrace *trace)
{
    EACH_ACCESS(access, &trace->facts) {
        double *events = counts_of(counter, access->op)->events;
        uint32_t depth = trace->facts.loops.items[access->loop].depth;
        double stride = depth > 0 && depth < MAX_LOOP_DEPTH ? fabs(access->strides[depth]) : 0;
        events[REPLAY_EVENT_MISSES_L1] += access->executions * access->misses[0];
        events[REPLAY_EVENT_MISSES_L3] += access->executions * access->misses[2];
        events[REPLAY_EVENT_PREFETCHED] += access->executions * access->is_prefetched;
        events[stride == 0           ? REPLAY_EVENT_STAYS
               : stride < LINE_BYTES ? REPLAY_EVENT_WALKS
               : isfinite(stride)    ? REPLAY_EVENT_STRIDES
                                     : REPLAY_EVENT_SCATTERS] += access->executions;
    }
    EACH_BRANCH(branch, &trace->facts)
        counts_of(counter, branch->block->last)->events[REPLAY_EVENT_MISPREDICTS] +=
            branch->executions * branch->mispredict_rate;
}

static void count_slots(ReplayCounter *counter, const ReplayCost *cost, int data_case)
{
    for (const OpCost *op = cost->ops.items; op < cost->ops.items + cost->ops.count; op++) {
        double *slots = counts_of(counter, op->op)->slots[data_case];
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            slots[kind] += op->slots[kind];
    }
}

ReplayFeatures replay_features_compute(Arena *arena, const PlacedInstructions *instructions,
                                       const Cpu *cpu, uint32_t host)
{
    Code *code = instructions->compiled->code;
    ReplayFeatures replay = {0};
    Arena scratch = {0};
    FunctionAnalysis analysis;
    Scenario worst = {0};
    static const AssumedValues none;
    if (whatif_open(&scratch, code, cpu, &code->object->cfg.functions.items[host], &none,
                    &analysis))
        worst = whatif_worst_case(&analysis, (ScenarioOptions){analysis.size, SAMPLE});
    if (!worst.trace.is_cut && worst.cost.cycles > 0) {
        ReplayCounter counter = {arena, &scratch, instructions, &replay};
        ReplayCost best =
            whatif_replay(&analysis, &worst.trace, (Experiment){.is_best_case = true});
        count_blocks(&counter, &worst.trace);
        count_causes(&counter, &worst.trace);
        count_slots(&counter, &worst.cost, CASE_WORST);
        count_slots(&counter, &best, CASE_BEST);
    }
    for (size_t i = 0; i < replay.instructions.count; i++)
        replay_counts_add(&replay.whole, &replay.instructions.items[i].counts);
    arena_free(&scratch);
    return replay;
}

void replay_counts_add(ReplayCounts *counts, const ReplayCounts *other)
{
    counts->instructions += other->instructions;
    for (int data_case = 0; data_case < CASE_COUNT; data_case++)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            counts->slots[data_case][kind] += other->slots[data_case][kind];
    for (size_t event = 0; event < REPLAY_EVENT_COUNT; event++)
        counts->events[event] += other->events[event];
}

float *replay_counts_describe(float *out, const ReplayCounts *counts, const ReplayCounts *whole)
{
    double instructions = counts->instructions > 0 ? counts->instructions : NAN;
    for (int data_case = 0; data_case < CASE_COUNT; data_case++) {
        double slots = slots_total(counts->slots[data_case]);
        Shares shares = slots > 0 ? shares_from_slots(counts->slots[data_case]) : (Shares){0};
        for (Share share = 0; share < SHARE_COUNT; share++)
            *out++ = slots > 0 ? (float)shares.of[share] : NAN;
        *out++ = (float)sqrt(slots / slots_total(whole->slots[data_case]));
        *out++ = (float)log1p(slots / instructions);
    }
    *out++ = (float)sqrt(counts->instructions / whole->instructions);
    for (size_t event = 0; event < REPLAY_EVENT_COUNT; event++)
        *out++ = (float)sqrt(counts->events[event] / instructions);
    return out;
}

const char *replay_feature_name(Arena *arena, size_t index)
{
#define X(name) #name,
    static const char *const rest[] = {"INSTRUCTIONS", REPLAY_EVENT_KINDS(X)};
#undef X
    size_t per_case = SHARE_COUNT + 2, which = index % per_case;
    if (index >= CASE_COUNT * per_case)
        return rest[index - CASE_COUNT * per_case];
    return arena_format(arena, "%s_%s", index / per_case == CASE_WORST ? "hostile" : "friendly",
                        which < SHARE_COUNT    ? share_key((Share)which)
                        : which == SHARE_COUNT ? "part"
                                               : "slots");
}
