/* A function's calls are the sum of its call sites' runs, each times a power below 1 of its
 * caller's calls. The power makes recursion settle, and trusts a guess less the farther up it was
 * made. */
#include "features/program/program_flow.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 30, INHERITING_ROUNDS = 8, MOST_REACHED = 400 };

/* The far estimate heeds all the callers above, and the near one mostly the next two. */
typedef enum { VIEW_FAR, VIEW_NEAR, VIEW_COUNT } FlowView;
static const double trust[VIEW_COUNT] = {0.85, 0.5};
static const double unreached_calls = 1e-6, least_chance = 0.05;
static const double heat_decades = 5, hot_part = 0.002, inherited_heat = 0.6;

typedef struct {
    double calls[VIEW_COUNT];
    double weight; /* its likely part of the program's time */
    double reach_bytes, loop_bytes, ancestors_heat;
    double rank, heat_rank;
    bool is_reached;
} FunctionFlow;

/* Zeroed is empty. */
typedef struct {
    double weight, heat, traits[TRAIT_COUNT];
} TraitMean;

struct ProgramFlow {
    ProgramGraph graph;
    FunctionFlow *functions;
    size_t count; /* with the node for pointers */
    double times[VIEW_COUNT], heats;
    double code_bytes, hot_bytes, data_bytes;
    TraitMean *files, program;
};

const ProgramGraph *program_flow_graph(const ProgramFlow *flow)
{
    return &flow->graph;
}

static const FunctionSummary *summary_of(const ProgramFlow *flow, size_t function)
{
    return flow->graph.functions.items[function].summary;
}

static double calls_through(const ProgramFlow *flow, const ProgramCall *call, FlowView view)
{
    double above = flow->functions[call->caller].calls[view];
    return call->runs * (call->call ? pow(above, trust[view]) : above);
}

/* Whoever calls an entry that nothing here calls, or a target of pointers, is taken to do so once.
 */
static void count_calls(ProgramFlow *flow)
{
    const ProgramFunction *functions = flow->graph.functions.items;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < flow->count; i++) {
            FunctionFlow *own = &flow->functions[i];
            bool is_root = functions[i].is_entry || i + 1 == flow->count;
            double calls[VIEW_COUNT] = {0};
            own->is_reached |= is_root;
            for (const ProgramCall *call = functions[i].callers.items;
                 call < functions[i].callers.items + functions[i].callers.count; call++) {
                const FunctionFlow *caller = &flow->functions[call->caller];
                own->is_reached |= caller->is_reached;
                for (FlowView view = 0; caller->is_reached && view < VIEW_COUNT; view++)
                    calls[view] += calls_through(flow, call, view);
            }
            for (FlowView view = 0; view < VIEW_COUNT; view++)
                own->calls[view] = fmax(calls[view] + is_root, unreached_calls);
        }
}

/* The code that a call is expected to reach, with each function once. */
static double find_reach(const ProgramFlow *flow, uint32_t root, uint32_t *seen_from)
{
    struct {
        uint32_t function;
        double chance;
    } queue[MOST_REACHED] = {{root, 1}};
    double bytes = 0;
    seen_from[root] = root + 1;
    for (size_t next = 0, count = 1; next < count; next++) {
        const ProgramFunction *function = &flow->graph.functions.items[queue[next].function];
        bytes += fmin(queue[next].chance, 1) * function->summary->live_bytes;
        for (size_t i = 0; i < function->calls.count && count < MOST_REACHED; i++) {
            const ProgramCall *call = &function->calls.items[i];
            double chance = fmin(queue[next].chance * call->runs, 1);
            if (chance < least_chance || seen_from[call->callee] == root + 1)
                continue;
            seen_from[call->callee] = root + 1;
            queue[count].function = call->callee;
            queue[count++].chance = chance;
        }
    }
    return bytes;
}

/* The code that one iteration of the loop around a call reaches. */
static double loop_reach(const ProgramFlow *flow, const ProgramCall *call)
{
    const ProgramFunction *caller = &flow->graph.functions.items[call->caller];
    double bytes = call->call->loop_bytes;
    for (const ProgramCall *other = caller->calls.items;
         other < caller->calls.items + caller->calls.count; other++)
        if (other->call->loop == call->call->loop)
            bytes += fmin(other->runs / call->call->loop_runs, 1) *
                     flow->functions[other->callee].reach_bytes;
    return fmin(bytes, flow->functions[call->caller].reach_bytes + call->call->loop_bytes);
}

static double caller_weight(const ProgramFlow *flow, const ProgramCall *call)
{
    return calls_through(flow, call, VIEW_NEAR) *
           pow(10, summary_of(flow, call->caller)->heat * heat_decades / 2);
}

/* A function that is called outside any loop inherits the loop that its caller runs in. */
static void inherit_from_callers(Arena *scratch, ProgramFlow *flow)
{
    const ProgramFunction *functions = flow->graph.functions.items;
    double **loops = ARENA_NEW(scratch, double *, flow->count);
    for (size_t i = 0; i < flow->count; i++) {
        loops[i] = ARENA_NEW(scratch, double, functions[i].callers.count);
        for (size_t j = 0; j < functions[i].callers.count; j++) {
            const ProgramCall *call = &functions[i].callers.items[j];
            if (call->call && call->call->loop != CFG_NONE && call->call->loop_runs > 0)
                loops[i][j] = log1p(loop_reach(flow, call));
        }
        flow->functions[i].loop_bytes = log1p(flow->functions[i].reach_bytes);
        flow->functions[i].ancestors_heat = functions[i].summary->heat;
    }
    for (int round = 0; round < INHERITING_ROUNDS; round++)
        for (size_t i = 0; i < flow->count; i++) {
            double weights = 0, bytes = 0, heat = 0;
            for (size_t j = 0; j < functions[i].callers.count; j++) {
                const ProgramCall *call = &functions[i].callers.items[j];
                const FunctionFlow *caller = &flow->functions[call->caller];
                double weight = caller_weight(flow, call),
                       own = summary_of(flow, call->caller)->heat;
                weights += weight;
                bytes += weight * (loops[i][j] > 0 ? loops[i][j] : caller->loop_bytes);
                heat += weight * (call->call ? own + inherited_heat * (caller->ancestors_heat - own)
                                             : caller->ancestors_heat);
            }
            if (weights > 0) {
                flow->functions[i].loop_bytes = bytes / weights;
                flow->functions[i].ancestors_heat = heat / weights;
            }
        }
}

static void mean_add(TraitMean *mean, const FunctionSummary *function, double weight)
{
    if (function->bytes == 0)
        return;
    mean->weight += weight;
    mean->heat += weight * function->heat;
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        mean->traits[trait] += weight * function->traits[trait];
}

static double heat_weight(const FunctionSummary *function)
{
    return pow(10, function->heat * heat_decades);
}

/* Its calls and its looks are two guesses at a function's time, so their geometric mean is taken.
 */
static void weigh_functions(ProgramFlow *flow)
{
    double weights = 0;
    for (size_t i = 0; i + 1 < flow->count; i++) {
        const FunctionSummary *summary = summary_of(flow, i);
        FunctionFlow *own = &flow->functions[i];
        for (FlowView view = 0; view < VIEW_COUNT; view++)
            flow->times[view] += own->calls[view] * summary->instructions;
        flow->heats += own->is_reached ? heat_weight(summary) : 0;
        own->weight = sqrt(own->calls[VIEW_NEAR] * summary->instructions * heat_weight(summary));
        weights += own->weight;
    }
    for (size_t i = 0; i + 1 < flow->count; i++) {
        const FunctionSummary *summary = summary_of(flow, i);
        double weight = flow->functions[i].weight /= weights > 0 ? weights : 1;
        flow->code_bytes += summary->bytes;
        flow->hot_bytes += summary->live_bytes * fmin(weight / hot_part, 1);
        mean_add(&flow->program, summary, weight);
        mean_add(&flow->files[flow->graph.functions.items[i].unit], summary, weight);
    }
    for (size_t unit = 0; unit < flow->graph.unit_count; unit++)
        flow->data_bytes += flow->graph.units[unit].data_bytes;
}

typedef struct {
    double key, *rank;
} RankedFlow;

static int by_key(const void *left, const void *right)
{
    const RankedFlow *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->rank > b->rank) - (a->rank < b->rank);
}

static void rank_functions(Arena *scratch, ProgramFlow *flow, bool by_heat)
{
    size_t count = flow->count - 1;
    RankedFlow *order = ARENA_NEW(scratch, RankedFlow, count);
    for (size_t i = 0; i < count; i++) {
        FunctionFlow *own = &flow->functions[i];
        order[i] = by_heat ? (RankedFlow){summary_of(flow, i)->heat, &own->heat_rank}
                           : (RankedFlow){own->weight, &own->rank};
    }
    qsort(order, count, sizeof *order, by_key);
    for (size_t i = 0; i < count; i++)
        *order[i].rank = ((double)i + 0.5) / (double)count;
}

const ProgramFlow *program_flow_solve(Arena *arena, const UnitSummary *units, size_t count,
                                      bool is_whole)
{
    ProgramFlow *flow = ARENA_NEW(arena, ProgramFlow, 1);
    flow->graph = program_graph_join(arena, units, count, is_whole);
    flow->count = flow->graph.functions.count;
    flow->functions = ARENA_NEW(arena, FunctionFlow, flow->count);
    flow->files = ARENA_NEW(arena, TraitMean, count);
    Arena scratch = {0};
    uint32_t *seen_from = ARENA_NEW(&scratch, uint32_t, flow->count);
    count_calls(flow);
    for (uint32_t i = 0; i < flow->count; i++)
        flow->functions[i].reach_bytes = find_reach(flow, i, seen_from);
    inherit_from_callers(&scratch, flow);
    weigh_functions(flow);
    rank_functions(&scratch, flow, false);
    rank_functions(&scratch, flow, true);
    arena_free(&scratch);
    return flow;
}

/* ---- As features ---- */

static void describe_calls(const ProgramFlow *flow, size_t host, double *scalars, TraitMean *means)
{
    const ProgramFunction *function = &flow->graph.functions.items[host];
    double weights = 0, reach = 0, runs = 0;
    for (const ProgramCall *call = function->callers.items;
         call < function->callers.items + function->callers.count; call++) {
        double weight = caller_weight(flow, call);
        mean_add(&means[SURROUNDING_callers], summary_of(flow, call->caller), weight);
        weights += weight;
        reach += weight * log1p(flow->functions[call->caller].reach_bytes);
        runs += weight * log(fmax(call->runs, unreached_calls));
    }
    for (const ProgramCall *call = function->calls.items;
         call < function->calls.items + function->calls.count; call++)
        mean_add(&means[SURROUNDING_callees], summary_of(flow, call->callee), call->runs);
    scalars[PROGRAM_CALL_SITES] = log1p((double)function->callers.count);
    scalars[PROGRAM_CALLERS_REACH_BYTES] = reach / weights;
    scalars[PROGRAM_CALLERS_RUNS] = runs / weights;
}

static void describe_host(const ProgramFlow *flow, size_t host, double *scalars)
{
    const FunctionFlow *own = &flow->functions[host];
    scalars[PROGRAM_IS_WHOLE] = flow->graph.is_whole;
    scalars[PROGRAM_HAS_MAIN] = flow->graph.has_main;
    scalars[PROGRAM_CODE_BYTES] = log1p(flow->code_bytes);
    scalars[PROGRAM_HOT_BYTES] = log1p(flow->hot_bytes);
    scalars[PROGRAM_DATA_BYTES] = log1p(flow->data_bytes);
    scalars[PROGRAM_IS_REACHED] = own->is_reached;
    scalars[PROGRAM_IS_ADDRESS_TAKEN] = flow->graph.functions.items[host].is_address_taken;
    scalars[PROGRAM_CALLS] = log(own->calls[VIEW_FAR]);
    scalars[PROGRAM_NEAR_CALLS] = log(own->calls[VIEW_NEAR]);
    scalars[PROGRAM_HOST_RANK] = own->rank;
    scalars[PROGRAM_HEAT_RANK] = own->heat_rank;
    scalars[PROGRAM_HEAT_PART] = log(heat_weight(summary_of(flow, host)) / flow->heats);
    scalars[PROGRAM_ANCESTORS_HEAT] = own->ancestors_heat;
    scalars[PROGRAM_REACH_BYTES] = log1p(own->reach_bytes);
    scalars[PROGRAM_LOOP_BYTES] = own->loop_bytes;
}

void program_flow_describe(float *out, const ProgramFlow *flow, size_t unit, const HostedCode *code,
                           size_t count)
{
    double scalars[PROGRAM_SCALAR_COUNT], times[VIEW_COUNT] = {0}, most = -1;
    size_t heaviest = 0;
    for (const HostedCode *piece = code; piece < code + count; piece++) {
        size_t host = flow->graph.firsts[unit] + piece->host;
        double weight = flow->functions[host].weight * piece->instructions /
                        fmax(summary_of(flow, host)->instructions, unreached_calls);
        for (FlowView view = 0; view < VIEW_COUNT; view++)
            times[view] += flow->functions[host].calls[view] * piece->instructions;
        heaviest = weight > most ? host : heaviest;
        most = fmax(most, weight);
    }
    TraitMean means[SURROUNDING_COUNT] = {
        [SURROUNDING_file] = flow->files[unit], [SURROUNDING_program] = flow->program};
    describe_host(flow, heaviest, scalars);
    describe_calls(flow, heaviest, scalars, means);
    scalars[PROGRAM_PART] = log(times[VIEW_FAR] / flow->times[VIEW_FAR]);
    scalars[PROGRAM_NEAR_PART] = log(times[VIEW_NEAR] / flow->times[VIEW_NEAR]);
    scalars[PROGRAM_CALLERS_HEAT] =
        means[SURROUNDING_callers].heat / means[SURROUNDING_callers].weight;
    scalars[PROGRAM_CALLEES_HEAT] =
        means[SURROUNDING_callees].heat / means[SURROUNDING_callees].weight;
    scalars[PROGRAM_FILE_HEAT] = means[SURROUNDING_file].heat / means[SURROUNDING_file].weight;
    for (size_t i = 0; i < PROGRAM_SCALAR_COUNT; i++)
        *out++ = (float)scalars[i];
    for (const TraitMean *mean = means; mean < means + SURROUNDING_COUNT; mean++)
        for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
            *out++ = (float)(mean->traits[trait] / mean->weight);
}

const char *program_feature_name(Arena *arena, size_t index)
{
#define X(name) #name,
    static const char *const scalars[] = {PROGRAM_SCALAR_KINDS(X)}, *const surroundings[] = {
                                                                        SURROUNDING_KINDS(X)};
#undef X
    if (index < PROGRAM_SCALAR_COUNT)
        return arena_format(arena, "flow.%s", scalars[index]);
    index -= PROGRAM_SCALAR_COUNT;
    return arena_format(arena, "flow_%s.%s", surroundings[index / TRAIT_COUNT],
                        trait_name((Trait)(index % TRAIT_COUNT)));
}
