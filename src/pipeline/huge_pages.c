#include "pipeline/huge_pages.h"

#include "pipeline/cpu.h"

/* A range that has had a fault keeps its kind of pages until it is emptied. */
enum { ANONYMOUS = 1, ADVISED = 2, REFUSED = 4, HAS_SMALL = 8, HAS_HUGE = 16 };

static size_t state_of(const HugePages *pages, uint64_t range)
{
    size_t state = 0;
    map_find(&pages->states, &range, sizeof range, &state);
    return state;
}

static void set_state(HugePages *pages, uint64_t range, size_t state)
{
    size_t old = state_of(pages, range);
    pages->used = pages->used + !!(state & HAS_HUGE) - !!(old & HAS_HUGE);
    if (state != old)
        *map_slot(&pages->arena, &pages->states, &range, sizeof range, 0) = state;
}

static size_t changed(size_t state, RangeChange change)
{
    switch (change) {
    case RANGE_FRESH:
        return ANONYMOUS;
    case RANGE_EMPTIED:
        return state & ~(size_t)(HAS_SMALL | HAS_HUGE);
    case RANGE_ADVISED:
        return (state & ~(size_t)REFUSED) | ADVISED;
    case RANGE_REFUSED:
        return state | REFUSED;
    default:
        return 0;
    }
}

/* Only the ranges that lie wholly inside change. */
void huge_pages_change(HugePages *pages, uint64_t address, uint64_t size, RangeChange change)
{
    uint64_t first = (address + (1 << HUGE_PAGE_BITS) - 1) >> HUGE_PAGE_BITS;
    for (uint64_t range = first; range < (address + size) >> HUGE_PAGE_BITS; range++)
        set_state(pages, range, changed(state_of(pages, range), change));
}

FaultKind huge_pages_fault(HugePages *pages, uint64_t address)
{
    uint64_t range = address >> HUGE_PAGE_BITS;
    size_t state = state_of(pages, range);
    if (state & HAS_HUGE)
        return FAULT_SPARED;
    if (!(state & ANONYMOUS))
        return FAULT_SMALL;
    bool is_huge = !(state & (REFUSED | HAS_SMALL)) && (pages->unasked || state & ADVISED);
    set_state(pages, range, state | (is_huge ? HAS_HUGE : HAS_SMALL));
    return is_huge ? FAULT_HUGE : FAULT_SMALL;
}

bool huge_pages_find(const HugePages *pages, uint64_t address)
{
    return state_of(pages, address >> HUGE_PAGE_BITS) & HAS_HUGE;
}

void huge_pages_free(HugePages *pages)
{
    arena_free(&pages->arena);
}
