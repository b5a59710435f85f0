#include "whatif/whatif.h"

#include "whatif/bounds.h"

#include <math.h>
#include <string.h>

enum {
    PROBE_SAMPLE = 40,
    MOST_PROBES = 6,
    MOST_REPAIRS = 6,
    MOST_LIMITS = 6,
    REAL_TRIPS = 3,
    SHORTER_RUN = 3,
    LONG_RUN = 240,
    FEW_ARGUMENTS = 3
};
/* Each is a power of two, the worst case for a cache's sets, and makes arrays of 4 million or more
 * elements. Where each element meets every other, there are fewer. */
enum { FLAT_SIZE = 1 << 22, PAIRED_SIZE = 1 << 18, SQUARE_SIZE = 1 << 11, CUBE_SIZE = 1 << 8 };

static const double most_bytes = 1e10;

/* Walks again for as long as that shows something new about the inputs. */
static WalkTrace walk(FunctionAnalysis *analysis, Arena *arena, WalkOptions options)
{
    WalkTrace trace;
    int probes = 0, generation;
    do {
        generation = analysis->synthetic->generation;
        options.is_shallow = analysis->is_shallow;
        trace = walk_function(arena, analysis->code, analysis->function, analysis->signature,
                              analysis->synthetic, options);
        analysis->is_shallow |= trace.is_cut;
    } while ((generation != analysis->synthetic->generation && ++probes < MOST_PROBES) ||
             options.is_shallow != analysis->is_shallow);
    return trace;
}

static WalkTrace probe(FunctionAnalysis *analysis, Arena *scratch)
{
    arena_reset(scratch);
    return walk(analysis, scratch, (WalkOptions){PROBE_SAMPLE});
}

typedef struct {
    size_t count, depth; /* of the loops whose trip counts the sizes give */
    double instructions;
} Coverage;

static bool is_real(const LoopFacts *loop)
{
    return loop->trips >= REAL_TRIPS && loop->kind != TRIPS_LONG;
}

static Coverage cover(const WalkTrace *trace)
{
    Coverage coverage = {.instructions = trace->instructions};
    for (uint32_t i = 1; i < trace->facts.loops.count; i++) {
        size_t depth = 0;
        for (uint32_t loop = i; loop > 0; loop = trace->facts.loops.items[loop].parent)
            depth += is_real(&trace->facts.loops.items[loop]);
        coverage.count += is_real(&trace->facts.loops.items[i]);
        coverage.depth = depth > coverage.depth ? depth : coverage.depth;
    }
    return coverage;
}

/* A loop for the leftovers is not worth the main one. */
static bool covers_more(Coverage a, Coverage b)
{
    return a.depth > b.depth || (a.count > b.count && a.instructions >= b.instructions);
}

static bool has_idle_loops(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    size_t own = 0;
    for (const LoopFacts *loop = trace->facts.loops.items + 1;
         loop < trace->facts.loops.items + trace->facts.loops.count; loop++) {
        if (!is_real(loop))
            return true;
        own += loop->function == analysis->function;
    }
    return own < analysis->function->cfg->loops.count;
}

/* If all sizes are equal, a loop from `start` to `end` has no iterations, and one in steps of
 * `block` has one. So each in turn is made small, and stays so if more loops then iterate. */
static void repair_sizes(FunctionAnalysis *analysis, Arena *scratch)
{
    static const int64_t small[] = {1, 32};
    WalkTrace trace = probe(analysis, scratch);
    Coverage most = cover(&trace);
    size_t tried = 0;
    bool is_idle = has_idle_loops(analysis, &trace);
    for (size_t i = analysis->synthetic->inputs.count;
         i-- > 0 && is_idle && tried < MOST_REPAIRS;) {
        SyntheticInput best = analysis->synthetic->inputs.items[i];
        if (best.role != ROLE_SIZE || best.is_fixed)
            continue;
        tried++;
        for (size_t j = 0; j < COUNT_OF(small); j++) {
            analysis->synthetic->inputs.items[i].is_fixed = true;
            analysis->synthetic->inputs.items[i].value = small[j];
            trace = probe(analysis, scratch);
            if (covers_more(cover(&trace), most)) {
                most = cover(&trace);
                is_idle = has_idle_loops(analysis, &trace);
                best = analysis->synthetic->inputs.items[i];
            }
        }
        analysis->synthetic->inputs.items[i].is_fixed = best.is_fixed;
        analysis->synthetic->inputs.items[i].value = best.value;
    }
}

typedef struct {
    double bytes, instructions;
    Coverage coverage;
} Scale;

static Scale scale_at(FunctionAnalysis *analysis, Arena *scratch, int64_t size)
{
    analysis->synthetic->size = size;
    WalkTrace trace = probe(analysis, scratch);
    miss_model_apply(&trace, analysis->synthetic, analysis->cpu);
    Scale scale = {1, fmax(trace.instructions, 1), cover(&trace)};
    for (size_t i = 0; i < trace.facts.accesses.count; i++)
        scale.bytes = fmax(scale.bytes, trace.facts.accesses.items[i].footprints[0]);
    for (size_t i = 0; i < trace.executions.count; i++) {
        scale.bytes = fmax(scale.bytes, trace.executions.items[i].bytes);
        scale.instructions += trace.executions.items[i].weight * trace.executions.items[i].bytes;
    }
    return scale;
}

/* By how memory and work grow when the size is made four times as large. It is then cut down if it
 * is absurd, or if the function turns it away. */
static int64_t choose_size(FunctionAnalysis *analysis, Arena *scratch)
{
    Scale large = scale_at(analysis, scratch, SQUARE_SIZE),
          small = scale_at(analysis, scratch, SQUARE_SIZE / 4);
    double dimensions = log2(large.bytes / small.bytes) / 2;
    double degree = log2(large.instructions / small.instructions) / 2;
    int64_t size = dimensions > 2.5   ? CUBE_SIZE
                   : dimensions > 1.5 ? SQUARE_SIZE
                   : degree > 1.7     ? PAIRED_SIZE
                                      : FLAT_SIZE;
    for (; size > SQUARE_SIZE; size /= 2) {
        Scale own = scale_at(analysis, scratch, size);
        if (own.bytes <= most_bytes &&
            (own.coverage.depth >= large.coverage.depth || own.instructions >= large.instructions))
            break;
    }
    return size;
}

/* For the case that an inner loop has no iterations, a compiler may leave an empty copy of the
 * outer one. A walk that goes there by chance never learns that the inner bound is a size. The
 * other route does. */
static void escape_empty_loops(FunctionAnalysis *analysis, Arena *scratch)
{
    WalkTrace trace = probe(analysis, scratch);
    bool is_empty = trace.forks && trace.facts.loops.count > 1;
    for (size_t i = 0; i < trace.facts.accesses.count; i++)
        is_empty &= trace.facts.accesses.items[i].loop == 0;
    if (is_empty)
        walk(analysis, scratch, (WalkOptions){PROBE_SAMPLE, .other_route = true});
}

bool whatif_open(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                 const AssumedValues *assumed, FunctionAnalysis *analysis)
{
    const Signature *signature = types_signature(code->object->types, function->name);
    if (!signature)
        return false;
    *analysis = (FunctionAnalysis){arena,     code,
                                   cpu,       code_function(code, function),
                                   signature, synthetic_create(arena, code->object, assumed)};
    analysis->synthetic->size = SQUARE_SIZE;
    if (strcmp(function->name, "main") == 0 && signature->parameters.count > 0)
        synthetic_fix(analysis->synthetic, &signature->parameters.items[0], FEW_ARGUMENTS);
    Arena scratch = {0};
    escape_empty_loops(analysis, &scratch);
    repair_sizes(analysis, &scratch);
    analysis->size = choose_size(analysis, &scratch);
    arena_free(&scratch);
    return true;
}

void whatif_list_fixed(const FunctionAnalysis *analysis, AssumedValues *assumed)
{
    for (size_t i = 0; i < analysis->synthetic->inputs.count; i++) {
        const SyntheticInput *input = &analysis->synthetic->inputs.items[i];
        if (input->is_fixed && !assumed_value_find(assumed, input->name))
            LIST_PUSH(analysis->arena, assumed, (AssumedValue){input->name, input->value});
    }
}

ReplayCost whatif_replay(const FunctionAnalysis *analysis, const WalkTrace *trace,
                         Experiment experiment)
{
    return replay_trace(analysis->arena, trace, &analysis->code->object->image, analysis->cpu,
                        experiment);
}

static Scenario run_scenario(FunctionAnalysis *analysis, ScenarioOptions options, bool collides)
{
    analysis->synthetic->collides = collides;
    Scenario tried = {walk(analysis, analysis->arena,
                           (WalkOptions){options.sample, .other_route = options.seed % 2}),
                      .collides = collides};
    miss_model_apply(&tried.trace, analysis->synthetic, analysis->cpu);
    tried.cost = whatif_replay(analysis, &tried.trace, (Experiment){0});
    return tried;
}

static bool stores_by_index(const WalkTrace *trace, const SyntheticInputs *synthetic,
                            bool must_load)
{
    EACH_ACCESS(access, &trace->facts)
        if (access->op->stores && access->address.is_unknown &&
            access->address.fields & synthetic->arrays && access->loop > 0 &&
            (!must_load || access->op->loads || access->shares_line))
            return true;
    return false;
}

bool whatif_has_runs(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    for (size_t i = 0; i < trace->facts.loops.count; i++)
        if (trace->facts.loops.items[i].kind == TRIPS_SHORT)
            return true;
    for (size_t i = 0; i < analysis->synthetic->inputs.count; i++)
        if (analysis->synthetic->inputs.items[i].role > ROLE_SIZE)
            return true;
    return false;
}

double whatif_colliding(FunctionAnalysis *analysis, const WalkTrace *trace, ScenarioOptions options)
{
    if (!stores_by_index(trace, analysis->synthetic, false))
        return NAN;
    bool collides = analysis->synthetic->collides;
    double cycles = run_scenario(analysis, options, true).cost.cycles;
    analysis->synthetic->collides = collides;
    return cycles;
}

Scenario whatif_worst_case(FunctionAnalysis *analysis, ScenarioOptions options)
{
    SyntheticInputs *synthetic = analysis->synthetic;
    synthetic->size = options.size;
    synthetic->seed = (uint64_t)options.seed / 2;
    synthetic->run = options.has_long_runs ? LONG_RUN : options.seed % 2 ? SHORTER_RUN : USUAL_RUN;
    Scenario worst = run_scenario(analysis, options, false);
    double cycles[] = {worst.cost.cycles, NAN};
    if (stores_by_index(&worst.trace, synthetic, true)) {
        Scenario colliding = run_scenario(analysis, options, true);
        cycles[true] = colliding.cost.cycles;
        worst = cycles[true] > cycles[false] ? colliding : worst;
    }
    worst.scattering = cycles[false];
    worst.colliding = cycles[true];
    synthetic->collides = worst.collides;
    return worst;
}

Scenario whatif_worst_case_in_bounds(FunctionAnalysis *analysis, ScenarioOptions options)
{
    analysis->synthetic->keeps_bounds = true;
    Scenario worst = whatif_worst_case(analysis, options);
    for (int i = 0; i < MOST_LIMITS && bounds_learn(&worst.trace, analysis->synthetic); i++)
        worst = whatif_worst_case(analysis, options);
    return worst;
}
