/* Within a function, flow is split evenly at each branch and multiplied at each loop by its trip
 * count. Calls then carry it down from `main`. A function that nothing calls by name shares the
 * calls that are made through pointers, and is called at least once, as by a library's user. */
#include "code/block_frequency.h"

#include "code/loop_path.h"

#include <math.h>
#include <string.h>

static const double usual_trips = 30, usual_recursion = 100, rare = 1e-3, most_runs = 1e12;

static bool is_rare(const CfgFunction *function, uint32_t number)
{
    const CfgBlock *block = &function->blocks.items[number];
    return block->is_cold ||
           (block->features[FEATURE_SUCCESSORS] == 0 && block->features[FEATURE_CALLS] > 0);
}

/* The outermost loop that `edge` leaves, or CFG_NONE. */
static uint32_t loop_left(const CfgFunction *function, const FlowEdge *edge)
{
    uint32_t left = CFG_NONE;
    for (uint32_t loop = function->blocks.items[edge->from].loop;
         loop != CFG_NONE && !cfg_loop_holds(function, loop, edge->to);
         loop = function->loops.items[loop].parent)
        left = loop;
    return left;
}

typedef struct {
    double entered; /* how often */
    double exits;   /* the weight of the edges that leave it */
} LoopFlow;

static double weight_of(const CfgFunction *function, const FlowEdge *edge)
{
    return is_rare(function, edge->to) ? rare : 1;
}

static void pass_on(const CfgFunction *function, uint32_t number, const LoopFlow *flows,
                    const bool *done, double *runs)
{
    const CfgBlock *block = &function->blocks.items[number];
    const FlowEdge *first = function->edges.items + block->first_edge;
    const FlowEdge *end = first + block->features[FEATURE_SUCCESSORS];
    double staying = 0;
    for (const FlowEdge *edge = first; edge < end; edge++)
        staying += loop_left(function, edge) == CFG_NONE ? weight_of(function, edge) : 0;
    for (const FlowEdge *edge = first; edge < end; edge++) {
        uint32_t left = loop_left(function, edge);
        if (!done[edge->to])
            runs[edge->to] += weight_of(function, edge) *
                              (left == CFG_NONE ? runs[number] / staying
                                                : flows[left].entered / flows[left].exits);
    }
}

/* For one call of the function. */
static void spread(Arena *scratch, const CfgFunction *function, const Frequencies *found)
{
    LoopFlow *flows = ARENA_NEW(scratch, LoopFlow, function->loops.count);
    bool *done = ARENA_NEW(scratch, bool, function->blocks.count);
    for (size_t i = 0; i < function->edges.count; i++) {
        uint32_t left = loop_left(function, &function->edges.items[i]);
        if (left != CFG_NONE)
            flows[left].exits += weight_of(function, &function->edges.items[i]);
    }
    for (size_t i = 0; i < function->order.count; i++) {
        uint32_t block = function->order.items[i], loop = function->blocks.items[block].loop;
        double *runs = &found->blocks[block];
        *runs += block == 0;
        if (loop != CFG_NONE && function->loops.items[loop].header == block) {
            flows[loop].entered = *runs;
            *runs =
                fmin(*runs * (found->trips[loop] ? found->trips[loop] : usual_trips), most_runs);
        }
        done[block] = true;
        pass_on(function, block, flows, done, found->blocks);
    }
}

static Frequencies within(Arena *arena, Arena *scratch, const Image *image,
                          const CfgFunction *function)
{
    Frequencies found = {0, ARENA_NEW(arena, double, function->blocks.count),
                         ARENA_NEW(arena, double, function->loops.count)};
    const IntegerEmulator *entries = loop_entry_states(arena, image, function);
    for (uint32_t loop = 0; loop < function->loops.count; loop++) {
        arena_reset(scratch);
        LoopPath path = loop_path_find(scratch, image, function, loop);
        found.trips[loop] = loop_path_trips(&path, entries[loop]);
    }
    spread(scratch, function, &found);
    return found;
}

/* ---- Between functions ---- */

typedef struct {
    const Cfg *cfg;
    Frequencies *all;
    bool *is_called, *is_recursive;
    size_t *order, *place, count; /* in postorder, with each function's place in it */
} CallGraph;

static void order_from(Arena *scratch, CallGraph *calls, size_t root, size_t *taken)
{
    LIST(size_t) stack = {0};
    LIST_PUSH(scratch, &stack, root);
    taken[root] = 1;
    while (stack.count > 0) {
        size_t caller = stack.items[stack.count - 1];
        const CfgFunction *function = &calls->cfg->functions.items[caller];
        if (taken[caller] > function->calls.count) {
            calls->order[calls->count] = caller;
            calls->place[caller] = ++calls->count;
            stack.count--;
            continue;
        }
        uint32_t callee = function->calls.items[taken[caller]++ - 1].function;
        if (callee != CFG_NONE && taken[callee] == 0) {
            taken[callee] = 1;
            LIST_PUSH(scratch, &stack, callee);
        } else if (callee != CFG_NONE && calls->place[callee] == 0) {
            calls->is_recursive[callee] = true;
        }
    }
}

static void order_calls(Arena *scratch, CallGraph *calls)
{
    size_t count = calls->cfg->functions.count, *taken = ARENA_NEW(scratch, size_t, count);
    for (size_t caller = 0; caller < count; caller++) {
        const CfgFunction *function = &calls->cfg->functions.items[caller];
        for (size_t i = 0; i < function->calls.count; i++) {
            uint32_t callee = function->calls.items[i].function;
            if (callee != CFG_NONE && callee != caller)
                calls->is_called[callee] = true;
        }
    }
    for (int of_called = 0; of_called < 2; of_called++)
        for (size_t root = 0; root < count; root++)
            if (taken[root] == 0 && calls->is_called[root] == of_called)
                order_from(scratch, calls, root, taken);
}

/* Returns how many calls go through pointers, for each function that might be their target. */
static double carry_down(const CallGraph *calls, double of_uncalled)
{
    double indirect = 0, targets = 0;
    for (size_t i = 0; i < calls->count; i++) {
        bool is_main = strcmp(calls->cfg->functions.items[i].name, "main") == 0;
        calls->all[i].calls = is_main ? 1 : calls->is_called[i] ? 0 : of_uncalled;
        targets += !calls->is_called[i];
    }
    for (size_t i = calls->count; i-- > 0;) {
        size_t caller = calls->order[i];
        const CfgFunction *function = &calls->cfg->functions.items[caller];
        Frequencies *own = &calls->all[caller];
        own->calls =
            fmin(own->calls * (calls->is_recursive[caller] ? usual_recursion : 1), most_runs);
        for (size_t j = 0; j < function->calls.count; j++) {
            const CallEdge *call = &function->calls.items[j];
            double runs = own->calls * own->blocks[call->block];
            if (call->function == CFG_NONE)
                indirect += call->name ? 0 : runs;
            else if (calls->place[call->function] <= i)
                calls->all[call->function].calls += runs;
        }
    }
    return indirect / fmax(targets, 1);
}

const Frequencies *block_frequency_estimate(Arena *arena, const Image *image, const Cfg *cfg)
{
    size_t count = cfg->functions.count;
    Frequencies *all = ARENA_NEW(arena, Frequencies, count);
    Arena scratch = {0};
    for (size_t i = 0; i < count; i++)
        all[i] = within(arena, &scratch, image, &cfg->functions.items[i]);
    CallGraph calls = {cfg,
                       all,
                       ARENA_NEW(&scratch, bool, count),
                       ARENA_NEW(&scratch, bool, count),
                       ARENA_NEW(&scratch, size_t, count),
                       ARENA_NEW(&scratch, size_t, count)};
    order_calls(&scratch, &calls);
    carry_down(&calls, fmax(carry_down(&calls, 1), 1));
    for (size_t i = 0; i < count; i++)
        for (size_t block = 0; block < cfg->functions.items[i].blocks.count; block++)
            all[i].blocks[block] *= all[i].calls;
    arena_free(&scratch);
    return all;
}
