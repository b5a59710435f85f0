/* Valgrind runs one thread at a time, for long turns, so the trace never shows two of them taking a
 * line from each other. But the first passes of a turn show which lines a thread uses, and how
 * often. While it would natively still be running, it is taken to go on using them so. */
#include "simulate/thread_cores.h"

#include "pipeline/cpu.h"

#include <stdlib.h>

enum { WATCHED_PASSES = 512 };

void thread_cores_init(ThreadCores *cores, const Cpu *cpu)
{
    *cores = (ThreadCores){.cores[0].simulator = simulator_create(cpu)};
    cores->running = cores->cores;
}

void thread_cores_free(ThreadCores *cores)
{
    for (int i = MAX_CORES; i-- > 0;) {
        simulator_destroy(cores->cores[i].simulator);
        arena_free(&cores->cores[i].arena);
    }
}

void thread_cores_watch(ThreadCores *cores, const BlockShape *shape, const BlockRun *run)
{
    cores->passes_to_watch--;
    cores->watched_instructions += run->instructions;
    for (uint32_t i = 0; i < run->access_count; i++)
        if (shape->accesses[i].size > 0 && run->addresses[i])
            LIST_PUSH(&cores->running->arena, &cores->watched,
                      (SharedLine){run->addresses[i] >> LINE_BITS, 0, shape->accesses[i].is_store,
                                   line_bytes(run->addresses[i], shape->accesses[i].size)});
}

static int by_line(const void *left, const void *right)
{
    uint64_t a = ((const SharedLine *)left)->line, b = ((const SharedLine *)right)->line;
    return (a > b) - (a < b);
}

/* A line that is used only once or twice is more likely passed over than returned to. An
 * instruction is taken to last a cycle. */
static void list_lines(ThreadCores *cores)
{
    enum { LEAST_USES = 3 };
    ThreadCore *core = cores->running;
    SharedLine *uses = cores->watched.items;
    size_t count = cores->watched.count;
    if (count > 1)
        qsort(uses, count, sizeof *uses, by_line);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t stores = 0;
        uint64_t bytes = 0;
        for (; end < count && uses[end].line == uses[first].line; end++) {
            stores += uses[end].is_written;
            bytes |= uses[end].bytes;
        }
        if (end - first >= LEAST_USES)
            LIST_PUSH(&core->arena, &core->lines,
                      (SharedLine){uses[first].line,
                                   cores->watched_instructions / (stores ? stores : end - first),
                                   stores > 0, bytes});
    }
}

static void begin_turn(ThreadCores *cores, ThreadCore *core)
{
    if (!core->simulator)
        core->simulator = simulator_create_neighbour(cores->cores[0].simulator);
    arena_reset(&core->arena);
    *core = (ThreadCore){core->simulator, core->arena};
    SharedLines shared = {0};
    for (const ThreadCore *other = cores->cores; other < cores->cores + MAX_CORES; other++)
        for (size_t i = 0; other->goes_on && i < other->lines.count; i++)
            LIST_PUSH(&core->arena, &shared, other->lines.items[i]);
    simulator_share_lines(core->simulator, shared.items, shared.count);
    cores->running = core;
    cores->shared = shared;
    cores->passes_to_watch = WATCHED_PASSES;
    cores->watched_instructions = 0;
    cores->watched.items = NULL;
    cores->watched.count = cores->watched.capacity = 0;
}

/* Valgrind numbers threads from 1, and gives an ended one's number to the next. */
void thread_cores_switch(ThreadCores *cores, const MessageThread *thread)
{
    if (thread->thread != cores->thread) {
        cores->running->goes_on = thread->previous_goes_on;
        if (thread->previous_goes_on)
            list_lines(cores);
        begin_turn(cores, &cores->cores[(thread->thread - 1) % MAX_CORES]);
    }
    cores->thread = thread->thread;
    simulator_set_upper(cores->running->simulator, thread->has_dirty_upper);
}
