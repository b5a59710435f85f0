/* The instruction cache and its TLB. */
#include "pipeline/fetch.h"

void fetch_init(Fetch *fetch, Arena *arena, const FetchTable *table)
{
    *fetch = (Fetch){
        .table = *table,
        .micro_op_cache = cache_create(arena, table->micro_op_cache),
        .instruction_cache = cache_create(arena, table->instruction_cache),
        .tlb = cache_create(arena, table->instruction_tlb),
        .cached_ticks = TICKS_PER_CYCLE / table->cached_width,
    };
}

static uint64_t page_of(uint64_t line)
{
    return line >> (PAGE_BITS - LINE_BITS);
}

static bool has_page(const Fetch *fetch, uint64_t line)
{
    return page_of(line) == page_of(fetch->line) || cache_use(&fetch->tlb, page_of(line), 0);
}

void fetch_enter_line(Fetch *fetch, Memory *memory, uint64_t line)
{
    uint64_t cycle = fetch_next_cycle(fetch);
    if (!has_page(fetch, line))
        cycle = memory_find_page(memory, page_of(line), cycle);
    if (!cache_use(&fetch->instruction_cache, line, 0)) {
        uint64_t wait = memory_fetch_code(memory, line, cycle) - cycle - memory->table.l1.latency;
        cycle += line == fetch->line + 1 ? wait / fetch->table.lines_ahead : wait;
    }
    fetch_wait(fetch, cycle);
    fetch->line = line;
}

bool fetch_note(Fetch *fetch, Memory *memory, const FetchGroup *group, FetchOutcome *outcome)
{
    enum { LONGEST_WAIT = (1 << 13) - 1 };
    uint64_t before = fetch_next_cycle(fetch);
    outcome->is_decoded = fetch_look_up(fetch, memory, group);
    outcome->wait = earlier(fetch_next_cycle(fetch) - before, LONGEST_WAIT);
    return outcome->is_decoded;
}

void fetch_warm_line(Fetch *fetch, Memory *memory, uint64_t line, uint64_t now)
{
    if (!has_page(fetch, line))
        memory_warm_page(memory, page_of(line), now);
    if (!cache_use(&fetch->instruction_cache, line, 0))
        memory_warm_line(memory, line, now);
    fetch->line = line;
}
