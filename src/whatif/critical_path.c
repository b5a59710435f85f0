/* The sample is timed on a core with no limit but latency. The chain is then followed back from the
 * result that comes last, over the second half of the rounds. */
#include "whatif/critical_path.h"

enum { FEWEST_ROUNDS = 6, NO_EVENT = 0 };
static const double regular = 0.25; /* of the rounds, in which a link must be on the chain */

typedef struct {
    ChainLink link;
    uint32_t cause, round, uses;
    double done;
} Event;

typedef struct {
    Arena *scratch;
    const WalkTrace *trace;
    const Cpu *cpu;
    LIST(Event) events; /* the first stands for none */
    uint32_t writers[REGISTERS];
    Map stores;
    uint32_t round;
} Timer;

/* A store of a running total to its variable. */
static bool only_keeps(const WalkTrace *trace, const ChainLink *link)
{
    if (!link->op->stores || link->op->loads || link->stream == TRACE_NONE)
        return false;
    const Stream *stream = &trace->streams.items[link->stream];
    return stream->strides[trace->nests.items[stream->nest].depth] == 0;
}

static void wait_for(Timer *timer, Event *event, uint32_t cause, double delay, bool is_forwarded,
                     bool is_chased)
{
    Event *before = &timer->events.items[cause];
    before->uses += !only_keeps(timer->trace, &event->link);
    if (cause == NO_EVENT || before->done + delay <= event->done)
        return;
    event->cause = cause;
    event->done = before->done + delay;
    event->link.is_forwarded = is_forwarded;
    event->link.is_chased = is_chased;
}

static void time_op(Timer *timer, const Op *op, const Reference *reference)
{
    const Cpu *cpu = timer->cpu;
    Event event = {{op, reference ? reference->stream : TRACE_NONE}, .round = timer->round};
    double loading = op->loads ? cpu->memory.l1.latency + 1 : 0;
    size_t store;
    for (uint64_t left = op->reads; left; left &= left - 1)
        wait_for(timer, &event, timer->writers[__builtin_ctzll(left)], 0, false, false);
    wait_for(timer, &event, timer->writers[op->base], loading, false, op->loads);
    wait_for(timer, &event, timer->writers[op->index], loading, false, op->loads);
    if (op->loads && map_find(&timer->stores, &reference->address, sizeof(uint64_t), &store))
        wait_for(timer, &event, (uint32_t)store, cpu->core.forward_latency + 1, true, false);
    event.done += op_is_copy(op) ? 0 : cpu->timings[op->operation].latency;
    uint32_t number = (uint32_t)timer->events.count;
    for (uint64_t left = op->writes; left; left &= left - 1)
        timer->writers[__builtin_ctzll(left)] = number;
    if (op->stores)
        *map_slot(timer->scratch, &timer->stores, &reference->address, sizeof(uint64_t), 0) =
            number;
    LIST_PUSH(timer->scratch, &timer->events, event);
}

/* A call that is stepped over ends whatever was in the registers that it may change. */
static void time_pass(Timer *timer, const Pass *pass)
{
    size_t access = pass->first_access;
    for (const Op *op = pass->block->ops; op < pass->block->ops + pass->block->count; op++) {
        time_op(timer, op,
                op->loads || op->stores ? &timer->trace->references.items[access] : NULL);
        access += op->loads + op->stores;
    }
    for (size_t i = 0; pass->is_stepped_over && i < NO_REGISTER; i++)
        timer->writers[i] = i == RAX || i >= XMM0 ? NO_EVENT : timer->writers[i];
}

/* The longest stretch of passes that lie in the nest. */
static const Pass *find_stretch(const WalkTrace *trace, uint32_t nest, size_t *count)
{
    const Pass *longest = trace->passes.items;
    *count = 0;
    for (size_t i = 0, length = 0; i < trace->passes.count; i++) {
        length = trace->passes.items[i].nest == nest ? length + 1 : 0;
        if (length > *count) {
            *count = length;
            longest = &trace->passes.items[i + 1 - length];
        }
    }
    return longest;
}

static void add_link(Arena *arena, Chain *chain, double *counts, ChainLink link)
{
    size_t i = 0;
    while (i < chain->links.count && chain->links.items[i].op != link.op)
        i++;
    if (i == chain->links.count)
        LIST_PUSH(arena, &chain->links, (ChainLink){link.op, link.stream});
    ChainLink *own = &chain->links.items[i];
    own->cycles += link.cycles;
    own->is_forwarded |= link.is_forwarded;
    own->is_chased |= link.is_chased;
    own->is_shared |= link.is_shared;
    counts[i]++;
}

static Chain follow_back(Arena *arena, const Timer *timer)
{
    const Event *events = timer->events.items;
    uint32_t last = NO_EVENT, first_round = timer->round / 3 + 1, end_round = timer->round - 1;
    for (uint32_t i = 1; i < timer->events.count; i++)
        last = events[i].done > events[last].done ? i : last;
    Chain chain = {0};
    double *counts = ARENA_NEW(timer->scratch, double, timer->events.count),
           rounds = end_round - first_round;
    for (const Event *event = &events[last]; event->round >= first_round;
         event = &events[event->cause]) {
        ChainLink link = event->link;
        link.cycles = (event->done - events[event->cause].done) / rounds;
        link.is_shared = event->uses > 1;
        if (event->round < end_round)
            add_link(arena, &chain, counts, link);
    }
    size_t kept = 0;
    for (size_t i = 0; i < chain.links.count; i++)
        if (counts[i] > 1 && counts[i] >= regular * rounds) {
            chain.cycles += chain.links.items[i].cycles;
            chain.links.items[kept++] = chain.links.items[i];
        }
    chain.links.count = kept;
    return chain;
}

Chain chain_find(Arena *arena, const WalkTrace *trace, uint32_t number, const Cpu *cpu)
{
    Arena scratch = {0};
    Timer timer = {&scratch, trace, cpu};
    const Nest *nest = &trace->nests.items[number];
    const CodeBlock *header =
        &nest->function->blocks[nest->function->cfg->loops.items[nest->loop].header];
    size_t count;
    const Pass *passes = find_stretch(trace, number, &count);
    LIST_PUSH(&scratch, &timer.events, (Event){0});
    for (size_t i = 0; i < count; i++) {
        timer.round += passes[i].block == header;
        time_pass(&timer, &passes[i]);
    }
    Chain chain = timer.round < FEWEST_ROUNDS ? (Chain){0} : follow_back(arena, &timer);
    arena_free(&scratch);
    return chain;
}
