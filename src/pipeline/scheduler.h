/* The scheduler and its ports. On most cores a micro-op is bound to a port when it issues, knowing
 * only how many others wait for each, and then takes that port's first free cycle after its inputs
 * are ready. A calendar holds the ports that are booked in each future cycle. */
#pragma once

#include "pipeline/block.h"

enum {
    CALENDAR_SIZE = 1 << 16,
    CALENDAR_REACH = CALENDAR_SIZE / 4 * 3, /* the rest is for micro-ops that queue behind it */
    DIVIDER_BIT = 1 << NO_PORT,
    SCHEDULER_FULL = 0x40004000,
};

/* One byte for each port. */
typedef uint8_t PortCounts __attribute__((vector_size(16)));
typedef uint16_t PortRanks __attribute__((vector_size(32), aligned(16)));
typedef uint64_t PortWords __attribute__((vector_size(16)));

typedef struct {
    uint64_t start, end;
} CycleRange;

typedef struct {
    PortCounts waiting;
    PortRanks ranks; /* 16 times `waiting` as it was when this cycle began, plus 15 less the port */
    /* All entries are counted in the low half, and those of computations again in the high half. */
    uint32_t occupancy;
    uint32_t
        room; /* added to that, it sets a bit of SCHEDULER_FULL once either half is at its limit */
    uint32_t imbalance, release_delay;
    uint32_t entries_of_port[MAX_PORTS], entries_of_mask[2][256];
    PortCounts one[MAX_PORTS];
    uint64_t counts_of_mask[256]; /* eight bits spread over eight bytes */
    CycleRange full[MAX_PORTS];   /* cycles known to be booked, which a search may skip */
    PortMask calendar[CALENDAR_SIZE];
} Scheduler;

/* For a zeroed scheduler. */
void scheduler_init(Scheduler *scheduler, const CoreTable *table);
/* The first cycle after `cycle`, which is booked, in which `port` is free. */
uint64_t scheduler_find_cycle(Scheduler *scheduler, unsigned port, uint64_t cycle);
/* Books the divider for the first `cycles` in a row from `cycle` on, and returns their start. */
uint64_t scheduler_book_divider(Scheduler *scheduler, uint64_t cycle, uint32_t cycles);

static inline bool scheduler_is_full(const Scheduler *scheduler)
{
    return (scheduler->occupancy + scheduler->room) & SCHEDULER_FULL;
}

/* Frees the entries that are released in [from, to). */
static inline void scheduler_advance(Scheduler *scheduler, uint64_t from, uint64_t to)
{
    uint64_t low = 0, high = 0;
    for (uint64_t cycle = from; cycle < to; cycle++) {
        PortMask *booked = &scheduler->calendar[(cycle - scheduler->release_delay) % CALENDAR_SIZE];
        unsigned first = *booked & 0xff, second = (*booked & ~DIVIDER_BIT) >> 8;
        low += scheduler->counts_of_mask[first];
        high += scheduler->counts_of_mask[second];
        scheduler->occupancy -=
            scheduler->entries_of_mask[0][first] + scheduler->entries_of_mask[1][second];
        *booked = 0;
    }
    scheduler->waiting -= (PortCounts)(PortWords){low, high};
    scheduler->ranks = __builtin_convertvector(scheduler->waiting, PortRanks) << 4 |
                       (PortRanks){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
}

/* The cycle after the next release. The scheduler must not be empty. */
static inline uint64_t scheduler_next_vacancy(const Scheduler *scheduler, uint64_t cycle)
{
    while (
        !(scheduler->calendar[(cycle - scheduler->release_delay) % CALENDAR_SIZE] & ~DIVIDER_BIT))
        cycle++;
    return cycle + 1;
}

/* Even slots of a cycle get the idlest port, and odd slots the next idlest unless it is much
 * busier. A tie goes to the higher port. */
static inline unsigned scheduler_bind(const Scheduler *scheduler, const PortChoices *choices,
                                      uint32_t slot)
{
    if (choices->port[1] == NO_PORT)
        return choices->port[0];
    uint32_t best = UINT16_MAX, second = UINT16_MAX;
#pragma GCC unroll 8
    for (int i = 0; i < MAX_PORT_CHOICES; i++) {
        if (i >= 2 && i % 2 == 0 && choices->port[i] == NO_PORT)
            break;
        uint32_t rank = ((const uint16_t *)&scheduler->ranks)[choices->port[i]];
        uint32_t worse = rank > best ? rank : best;
        best = rank < best ? rank : best;
        second = worse < second ? worse : second;
    }
    uint32_t spread = slot & ((second >> 4) - (best >> 4) < scheduler->imbalance);
    return ~(best ^ ((best ^ second) & -spread)) & 15;
}

static inline uint64_t scheduler_take(Scheduler *scheduler, unsigned port, uint64_t cycle)
{
    scheduler->calendar[cycle % CALENDAR_SIZE] |= 1 << port;
    scheduler->waiting += scheduler->one[port];
    scheduler->occupancy += scheduler->entries_of_port[port];
    return cycle;
}

/* Returns the cycle in which a micro-op that is bound to `port` is dispatched. */
static inline uint64_t scheduler_book(Scheduler *scheduler, unsigned port, uint64_t ready)
{
    if (scheduler->calendar[ready % CALENDAR_SIZE] >> port & 1)
        ready = scheduler_find_cycle(scheduler, port, ready);
    return scheduler_take(scheduler, port, ready);
}

/* The same for a micro-op that takes the lowest of `ports` that is free first. */
static inline uint64_t scheduler_book_any(Scheduler *scheduler, PortMask ports, uint64_t ready)
{
    unsigned idle;
    while (!(idle = ports & ~scheduler->calendar[ready % CALENDAR_SIZE]))
        ready++;
    return scheduler_take(scheduler, __builtin_ctz(idle), ready);
}
