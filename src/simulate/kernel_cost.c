#include "simulate/kernel_cost.h"

#include "pipeline/cpu.h"
#include "pipeline/huge_pages.h"

/* The kernel clears a fresh page, so the program finds it in the caches. */
static double fault_cost(const KernelTable *table, Simulator *simulator, uint64_t address)
{
    FaultKind kind = huge_pages_fault(simulator_huge_pages(simulator), address);
    if (kind == FAULT_SPARED)
        return 0;
    unsigned bits = kind == FAULT_HUGE ? HUGE_PAGE_BITS : PAGE_BITS;
    simulator_fill(simulator, address >> bits << bits, UINT64_C(1) << bits);
    return kind == FAULT_HUGE ? table->huge_fault : table->fault;
}

static double call_cost(const KernelTable *table, const MessageKernel *work)
{
    double kilobytes = (double)work->size / 1024;
    switch (work->kind) {
    case WORK_PATH:
        return table->path_call;
    case WORK_MAP:
        return table->map_call;
    case WORK_READ:
        return table->read_call + kilobytes * table->read_kilobyte;
    case WORK_WRITE:
        return table->write_call + kilobytes * table->write_kilobyte;
    case WORK_SEND:
        return table->send_call + kilobytes * table->send_kilobyte;
    case WORK_THREAD:
        return table->thread;
    case WORK_FORK:
        return table->fork;
    case WORK_EXEC:
        return table->exec;
    default:
        return 0;
    }
}

double kernel_cost(const Cpu *cpu, Simulator *simulator, const MessageKernel *work)
{
    const KernelTable *table = &cpu->kernel;
    if (work->kind == WORK_FILE_FAULT)
        return (double)work->size * table->file_fault;
    if (work->kind == WORK_READ && work->address)
        simulator_fill(simulator, work->address, work->size);
    if (work->kind != WORK_FAULT)
        return table->call + call_cost(table, work);
    double cycles = 0;
    for (uint64_t page = 0; page < work->size; page++)
        cycles += fault_cost(table, simulator, work->address + (page << PAGE_BITS));
    return cycles;
}

void kernel_change_pages(Simulator *simulator, const MessagePages *pages)
{
    static const RangeChange changes[PAGES_CHANGE_COUNT] = {[PAGES_FRESH] = RANGE_FRESH,
                                                            [PAGES_RELEASED] = RANGE_OTHER,
                                                            [PAGES_EMPTIED] = RANGE_EMPTIED,
                                                            [PAGES_HUGE] = RANGE_ADVISED,
                                                            [PAGES_SMALL] = RANGE_REFUSED};
    huge_pages_change(simulator_huge_pages(simulator), pages->address, pages->size,
                      changes[pages->change]);
}
