/* Counts the pages of a buffer pool that can be written back. */
#include <stdint.h>

enum { PAGES = 380000, DIRTY = 1, LOCKED = 2 };
struct page {
    uint64_t lsn;
    uint16_t flags, pins;
    unsigned char data[300];
};
struct page_state {
    uint16_t flags, pins;
};
struct page pool[PAGES];
struct page_state states[PAGES];

#ifndef AFTER
unsigned count_flushable(void)
{
    unsigned flushable = 0;
    for (unsigned p = 0; p < PAGES; p++) {
        unsigned state = pool[p].flags & (DIRTY | LOCKED); /* STALL back_end */
        flushable += (state == DIRTY) & (pool[p].pins == 0);
    }
    return flushable;
}
#else
unsigned count_flushable(void)
{
    unsigned flushable = 0;
    for (unsigned p = 0; p < PAGES; p++) {
        unsigned state = states[p].flags & (DIRTY | LOCKED);
        flushable += (state == DIRTY) & (states[p].pins == 0);
    }
    return flushable;
}
#endif

#ifdef DRIVER
#include "pair.h"

void prepare(void)
{
    for (int p = 0; p < PAGES; p++) {
        pool[p].flags = states[p].flags = (uint16_t)draw(4);
        pool[p].pins = states[p].pins = (uint16_t)draw(3);
    }
}
double run(void)
{
    return count_flushable();
}
#endif
