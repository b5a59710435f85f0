/* The sample is timed on a core with no limit but latency. The chain is then followed back from the
 * result that comes last, over the second half of the iterations. */
#include "whatif/critical_path.h"

enum { FEWEST_ITERATIONS = 6, NO_EVENT = 0 };
static const double regular = 0.25; /* of the iterations, in which a link must be on the chain */

typedef struct {
    PathStep link;
    uint32_t cause, iteration, uses;
    double done;
} TimedOp;

typedef struct {
    Arena *scratch;
    const WalkTrace *trace;
    const Cpu *cpu;
    LIST(TimedOp) events; /* the first stands for none */
    uint32_t writers[REGISTERS];
    Map stores;
    uint32_t iteration;
} PathTimer;

/* A store of a running total to its variable. */
static bool only_keeps(const WalkTrace *trace, const PathStep *link)
{
    if (!link->op->stores || link->op->loads || link->access == FACTS_NONE)
        return false;
    const AccessFacts *access = &trace->facts.accesses.items[link->access];
    return access->strides[trace->facts.loops.items[access->loop].depth] == 0;
}

static void wait_for(PathTimer *timer, TimedOp *event, uint32_t cause, double delay,
                     bool is_forwarded, bool is_chased)
{
    TimedOp *before = &timer->events.items[cause];
    before->uses += !only_keeps(timer->trace, &event->link);
    if (cause == NO_EVENT || before->done + delay <= event->done)
        return;
    event->cause = cause;
    event->done = before->done + delay;
    event->link.is_forwarded = is_forwarded;
    event->link.is_chased = is_chased;
}

static void time_op(PathTimer *timer, const Op *op, const SampledAddress *sampled)
{
    const Cpu *cpu = timer->cpu;
    TimedOp event = {{op, sampled ? sampled->access : FACTS_NONE}, .iteration = timer->iteration};
    double loading = op->loads ? cpu->memory.l1.latency + 1 : 0;
    size_t store;
    for (uint64_t left = op->reads; left; left &= left - 1)
        wait_for(timer, &event, timer->writers[__builtin_ctzll(left)], 0, false, false);
    wait_for(timer, &event, timer->writers[op->base], loading, false, op->loads);
    wait_for(timer, &event, timer->writers[op->index], loading, false, op->loads);
    if (op->loads && map_find(&timer->stores, &sampled->address, sizeof(uint64_t), &store))
        wait_for(timer, &event, (uint32_t)store, cpu->core.forward_latency + 1, true, false);
    event.done += op_is_copy(op) ? 0 : cpu->timings[op->operation].latency;
    uint32_t number = (uint32_t)timer->events.count;
    for (uint64_t left = op->writes; left; left &= left - 1)
        timer->writers[__builtin_ctzll(left)] = number;
    if (op->stores)
        *map_slot(timer->scratch, &timer->stores, &sampled->address, sizeof(uint64_t), 0) = number;
    LIST_PUSH(timer->scratch, &timer->events, event);
}

/* A call that is stepped over ends whatever was in the registers that it may change. */
static void time_block(PathTimer *timer, const BlockExecution *execution)
{
    size_t access = execution->first_access;
    for (const Op *op = execution->block->ops; op < execution->block->ops + execution->block->count;
         op++) {
        time_op(timer, op, op->loads || op->stores ? &timer->trace->addresses.items[access] : NULL);
        access += op->loads + op->stores;
    }
    for (size_t i = 0; execution->is_stepped_over && i < NO_REGISTER; i++)
        timer->writers[i] = i == RAX || i >= XMM0 ? NO_EVENT : timer->writers[i];
}

/* The longest stretch of executed blocks that lie in the loop. */
static const BlockExecution *find_stretch(const WalkTrace *trace, uint32_t loop, size_t *count)
{
    const BlockExecution *longest = trace->executions.items;
    *count = 0;
    for (size_t i = 0, length = 0; i < trace->executions.count; i++) {
        length = trace->executions.items[i].loop == loop ? length + 1 : 0;
        if (length > *count) {
            *count = length;
            longest = &trace->executions.items[i + 1 - length];
        }
    }
    return longest;
}

static void add_link(Arena *arena, CriticalPath *chain, double *counts, PathStep link)
{
    size_t i = 0;
    while (i < chain->steps.count && chain->steps.items[i].op != link.op)
        i++;
    if (i == chain->steps.count)
        LIST_PUSH(arena, &chain->steps, (PathStep){link.op, link.access});
    PathStep *own = &chain->steps.items[i];
    own->cycles += link.cycles;
    own->is_forwarded |= link.is_forwarded;
    own->is_chased |= link.is_chased;
    own->is_shared |= link.is_shared;
    counts[i]++;
}

static CriticalPath follow_back(Arena *arena, const PathTimer *timer)
{
    const TimedOp *events = timer->events.items;
    uint32_t last = NO_EVENT, first_iteration = timer->iteration / 3 + 1,
             end_iteration = timer->iteration - 1;
    for (uint32_t i = 1; i < timer->events.count; i++)
        last = events[i].done > events[last].done ? i : last;
    CriticalPath chain = {0};
    double *counts = ARENA_NEW(timer->scratch, double, timer->events.count),
           iterations = end_iteration - first_iteration;
    for (const TimedOp *event = &events[last]; event->iteration >= first_iteration;
         event = &events[event->cause]) {
        PathStep link = event->link;
        link.cycles = (event->done - events[event->cause].done) / iterations;
        link.is_shared = event->uses > 1;
        if (event->iteration < end_iteration)
            add_link(arena, &chain, counts, link);
    }
    size_t kept = 0;
    for (size_t i = 0; i < chain.steps.count; i++)
        if (counts[i] > 1 && counts[i] >= regular * iterations) {
            chain.cycles += chain.steps.items[i].cycles;
            chain.steps.items[kept++] = chain.steps.items[i];
        }
    chain.steps.count = kept;
    return chain;
}

CriticalPath critical_path_find(Arena *arena, const WalkTrace *trace, uint32_t number,
                                const Cpu *cpu)
{
    Arena scratch = {0};
    PathTimer timer = {&scratch, trace, cpu};
    const LoopFacts *loop = &trace->facts.loops.items[number];
    const CodeBlock *header =
        &loop->function->blocks[loop->function->cfg->loops.items[loop->cfg_loop].header];
    size_t count;
    const BlockExecution *executions = find_stretch(trace, number, &count);
    LIST_PUSH(&scratch, &timer.events, (TimedOp){0});
    for (size_t i = 0; i < count; i++) {
        timer.iteration += executions[i].block == header;
        time_block(&timer, &executions[i]);
    }
    CriticalPath chain =
        timer.iteration < FEWEST_ITERATIONS ? (CriticalPath){0} : follow_back(arena, &timer);
    arena_free(&scratch);
    return chain;
}
