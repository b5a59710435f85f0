/* The searches of the scheduler's calendar. */
#include "pipeline/scheduler.h"

void scheduler_init(Scheduler *scheduler, const CoreTable *table)
{
    PortMask memory_ports = table->load_ports | table->store_address_ports;
    scheduler->imbalance = table->port_imbalance;
    scheduler->release_delay = table->release_delay;
    scheduler->room = SCHEDULER_FULL - table->scheduler - (table->compute_scheduler << 16);
    scheduler->waiting[NO_PORT] = UINT8_MAX;
    scheduler_advance(scheduler, 0, 0);
    for (int port = 0; port < MAX_PORTS; port++) {
        scheduler->one[port][port] = 1;
        scheduler->entries_of_port[port] = memory_ports >> port & 1 ? 1 : 0x10001;
        for (int mask = 0; mask < 256; mask++)
            scheduler->entries_of_mask[port / 8][mask] +=
                (mask >> port % 8 & 1) * scheduler->entries_of_port[port];
    }
    for (int mask = 0; mask < 256; mask++) {
        PortCounts counts = {0};
        for (int port = 0; port < 8; port++)
            counts[port] = mask >> port & 1;
        scheduler->counts_of_mask[mask] = ((PortWords)counts)[0];
    }
}

uint64_t scheduler_find_cycle(Scheduler *scheduler, unsigned port, uint64_t cycle)
{
    CycleRange *full = &scheduler->full[port];
    if (cycle >= full->start && cycle <= full->end)
        cycle = full->end;
    else
        full->start = cycle;
    while (scheduler->calendar[cycle % CALENDAR_SIZE] >> port & 1)
        cycle++;
    full->end = cycle;
    return cycle;
}

uint64_t scheduler_book_divider(Scheduler *scheduler, uint64_t cycle, uint32_t cycles)
{
    uint64_t start = cycle;
    for (; cycle < start + cycles; cycle++)
        if (scheduler->calendar[cycle % CALENDAR_SIZE] & DIVIDER_BIT)
            start = cycle + 1;
    for (cycle = start; cycle < start + cycles; cycle++)
        scheduler->calendar[cycle % CALENDAR_SIZE] |= DIVIDER_BIT;
    return start;
}
