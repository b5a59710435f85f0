/* The front end. It has a clock of its own, which says when the next micro-op can issue, and runs
 * ahead of the back end by as much as the micro-op queue holds. */
#pragma once

#include "pipeline/block.h"
#include "pipeline/memory.h"

typedef struct {
    FetchTable table;
    Cache micro_op_cache, instruction_cache, tlb;
    uint64_t clock;          /* in ticks */
    uint64_t idle;           /* those of them spent waiting for the back end */
    uint32_t micro_op_ticks; /* what each micro-op of the current fetch group adds to it */
    uint32_t cached_ticks;
    uint64_t line;
    uint64_t last_taken_branch, last_taken_cycle;
    bool is_joined;    /* the last forced fetch group was */
    bool is_decoding;  /* the legacy decoders are in use */
    bool after_branch; /* only then can it return to the micro-op cache */
} Fetch;

void fetch_init(Fetch *fetch, Arena *arena, const FetchTable *table);
/* Moves to another line of code, waiting for it if it is not in the instruction cache. */
void fetch_enter_line(Fetch *fetch, Memory *memory, uint64_t line);
/* The same, but it takes no time. */
void fetch_warm_line(Fetch *fetch, Memory *memory, uint64_t line, uint64_t now);

/* The first cycle in which nothing has been delivered. */
static inline uint64_t fetch_next_cycle(const Fetch *fetch)
{
    return (fetch->clock + TICKS_PER_CYCLE - 1) / TICKS_PER_CYCLE;
}

static inline void fetch_wait(Fetch *fetch, uint64_t cycle)
{
    fetch->clock = later(fetch->clock, cycle * TICKS_PER_CYCLE);
}

/* fetch_wait, for a full queue or a mispredict. */
static inline void fetch_idle(Fetch *fetch, uint64_t cycle)
{
    uint64_t before = fetch->clock;
    fetch_wait(fetch, cycle);
    fetch->idle += fetch->clock - before;
}

/* Tells whether the micro-op cache held all of the fetch group. It does afterwards. */
static inline bool fetch_use_cache(Fetch *fetch, const FetchGroup *group)
{
    enum { WAY_SHIFT = 29 }; /* within the tag, and above the addresses of most code */
    if (group->line->is_uncacheable)
        return false;
    bool hit = true;
    for (uint64_t way = group->first_way; way < group->end_way; way++)
        hit &= cache_use(&fetch->micro_op_cache,
                         (group->address >> WINDOW_BITS) + (way << WAY_SHIFT), 0);
    return hit;
}

/* Waits for the fetch group's line, and tells whether the micro-op cache lacked the group. */
static inline bool fetch_look_up(Fetch *fetch, Memory *memory, const FetchGroup *group)
{
    if (group->address >> LINE_BITS != fetch->line)
        fetch_enter_line(fetch, memory, group->address >> LINE_BITS);
    return !fetch_use_cache(fetch, group);
}

/* The same, and notes how it went. */
bool fetch_note(Fetch *fetch, Memory *memory, const FetchGroup *group, FetchOutcome *outcome);

/* The same, but as it went before. */
static inline bool fetch_force(Fetch *fetch, const FetchGroup *group, FetchOutcome outcome)
{
    if (group->address >> LINE_BITS != fetch->line && (!fetch->is_joined || outcome.wait > 0))
        fetch_wait(fetch, fetch_next_cycle(fetch) + outcome.wait);
    fetch->is_joined = group->is_joined;
    fetch->line = group->address >> LINE_BITS;
    return outcome.is_decoded;
}

static inline void fetch_begin_group(Fetch *fetch, const FetchGroup *group, bool is_decoded)
{
    bool was_decoding = fetch->is_decoding;
    fetch->is_decoding = is_decoded || (was_decoding && !fetch->after_branch);
    if (fetch->table.branch_ends_decoding && was_decoding && fetch->after_branch)
        fetch->clock = fetch_next_cycle(fetch) * TICKS_PER_CYCLE;
    fetch->after_branch = group->branch != BRANCH_NONE;

    uint64_t stall = group->microcode_stall;
    fetch->micro_op_ticks = fetch->cached_ticks;
    if (fetch->is_decoding) {
        stall += group->decode_stall + (was_decoding ? 0 : fetch->table.decode_switch);
        fetch->micro_op_ticks = group->decode_ticks;
    }
    fetch->clock += stall * TICKS_PER_CYCLE;
}

/* A taken branch ends the cycle's delivery. Only a loop can take one in every cycle. */
static inline void fetch_take_branch(Fetch *fetch, uint64_t branch, uint32_t delay)
{
    uint64_t spacing = branch == fetch->last_taken_branch ? 1 : fetch->table.taken_branch_spacing;
    fetch->last_taken_cycle =
        later(fetch_next_cycle(fetch), fetch->last_taken_cycle + spacing) + delay;
    fetch->last_taken_branch = branch;
    fetch->clock = fetch->last_taken_cycle * TICKS_PER_CYCLE;
}

static inline void fetch_warm_group(Fetch *fetch, Memory *memory, const FetchGroup *group,
                                    uint64_t now)
{
    if (group->address >> LINE_BITS != fetch->line)
        fetch_warm_line(fetch, memory, group->address >> LINE_BITS, now);
    fetch_use_cache(fetch, group);
}
