#include "whatif/assumptions.h"

#include "base/number_text.h"

#include <string.h>

enum { MOST_NAMED_SIZES = 6 };

const char *assumptions_describe(const Assumptions *assumptions)
{
    static const char *const texts[2][2] = {
        {"large data and unpredictable branches", "large data and predictable branches"},
        {"data in cache and unpredictable branches", "data in cache and predictable branches"}};
    return texts[assumptions->cached][assumptions->predictable];
}

void assumptions_apply(const Assumptions *assumptions, const FunctionAnalysis *analysis,
                       Scenario *worst)
{
    WalkTrace *trace = &worst->trace;
    for (size_t i = 0; assumptions->cached && i < trace->facts.accesses.count; i++) {
        memset(trace->facts.accesses.items[i].misses, 0,
               sizeof trace->facts.accesses.items[i].misses);
        memset(trace->facts.accesses.items[i].page_misses, 0,
               sizeof trace->facts.accesses.items[i].page_misses);
    }
    for (size_t i = 0; assumptions->predictable && i < trace->facts.branches.count; i++)
        trace->facts.branches.items[i].mispredict_rate = 0;
    for (size_t i = 0; assumptions->predictable && i < trace->executions.count; i++)
        trace->executions.items[i].exit_mispredicted = false;
    if (assumptions->cached || assumptions->predictable)
        worst->cost = whatif_replay(analysis, trace, (Experiment){0});
}

void assumptions_list_used(Arena *arena, const Assumptions *assumptions,
                           const SyntheticInputs *synthetic, StringList *used)
{
    for (size_t i = 0; i < assumptions->values.count; i++)
        for (size_t j = 0; j < synthetic->inputs.count; j++)
            if (synthetic->inputs.items[j].is_fixed &&
                strcmp(synthetic->inputs.items[j].name, assumptions->values.items[i].name) == 0)
                LIST_PUSH(arena, used, assumptions->values.items[i].name);
}

const char *assumed_sizes_describe(Arena *arena, const SyntheticInputs *synthetic,
                                   const WalkTrace *trace, uint32_t loop)
{
    const char *text = "";
    int named = 0;
    bool has_kind[TRIPS_TREE + 1] = {0};
    for (const SyntheticInput *input = synthetic->inputs.items;
         input < synthetic->inputs.items + synthetic->inputs.count; input++) {
        has_kind[TRIPS_SHORT] |= input->role == ROLE_COUNTS || input->role == ROLE_OFFSETS;
        if ((input->is_fixed || input->role == ROLE_SIZE) && named++ < MOST_NAMED_SIZES)
            text = arena_format(arena, "%s, %s = %s", text, input->name,
                                text_count(arena, (double)synthetic_size_of(synthetic, input)));
    }
    uint64_t limit = 0;
    for (uint32_t i = 1; i < trace->facts.loops.count; i++) {
        const LoopFacts *own = &trace->facts.loops.items[i];
        uint64_t own_limit = trace->loops.items[i].limit;
        if (own->iterations > 0 && loop_is_within(&trace->facts, i, loop)) {
            has_kind[own->kind] |= own_limit == 0;
            limit = own_limit > limit ? own_limit : limit;
        }
    }
    if (named > MOST_NAMED_SIZES)
        text = arena_format(arena, "%s and others", text);
    if (has_kind[TRIPS_LONG] || has_kind[TRIPS_TREE])
        text = arena_format(arena, "%s, %s elements", text,
                            text_count(arena, (double)synthetic->size));
    if (has_kind[TRIPS_SHORT])
        text = arena_format(arena, "%s, %sruns of about %d", text,
                            synthetic->run > USUAL_RUN ? "" : "short ", synthetic->run);
    if (limit > 0)
        text = arena_format(arena, "%s, the %s iterations that the code allows", text,
                            text_count(arena, (double)limit));
    return *text ? text + 2 : text;
}
