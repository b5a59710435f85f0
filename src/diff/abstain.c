#include "diff/abstain.h"

#include <math.h>
#include <string.h>

enum { SEEDS = 6, LONG_LOOP = 1000 };
static const double least_ratio = 1.12; /* that the timing model's own error does not explain */
static const double branch_margin = 0.15, widest_margin = 2;
static const double most_work_ratio = 2; /* of the versions' instructions, if a path was guessed */
static const double negligible = 0.02;   /* a part of the function's slots */
static const double search_saving = 2;   /* of a search that ends at a random place */

/* ---- Calls of unknown cost ---- */

/* `calloc` clears its memory, or leaves that to page faults. */
static bool has_unknown_cost(const BlockExecution *execution)
{
    LibraryKind kind =
        execution->block->library ? execution->block->library->kind : LIBRARY_UNKNOWN;
    const char *name = execution->is_stepped_over ? execution->block->call->name : NULL;
    return execution->is_stepped_over &&
           (kind == LIBRARY_UNKNOWN || kind == LIBRARY_SEARCHES || kind == LIBRARY_REPORTS ||
            (name && strcmp(name, "calloc") == 0));
}

static const char *callee_of(const BlockExecution *execution)
{
    return execution->block->call->name ? execution->block->call->name : "";
}

static double count_calls(const WalkTrace *trace, const char *name)
{
    double count = 0;
    EACH_EXECUTION(execution, trace)
        count += has_unknown_cost(execution) && strcmp(callee_of(execution), name) == 0
                     ? execution->weight
                     : 0;
    return count;
}

/* A function of unknown cost that the seemingly faster version calls more often, or NULL. */
static const char *find_unknown_call(const WalkTrace *faster, const WalkTrace *slower)
{
    const char *last = NULL;
    EACH_EXECUTION(execution, faster) {
        if (!has_unknown_cost(execution) || (last && strcmp(last, callee_of(execution)) == 0))
            continue;
        last = callee_of(execution);
        if (count_calls(faster, last) > 1.25 * count_calls(slower, last))
            return last;
    }
    return NULL;
}

/* ---- Optimizations whose cost a replay sees, but not all of their benefit ---- */

static bool prefetches(const WalkTrace *trace)
{
    for (size_t i = 0; i < trace->executions.count; i++)
        if (trace->executions.items[i].block->prefetches)
            return true;
    return false;
}

/* Whether the data of `load` was stored by an earlier loop, which is not nested with its own. */
static bool was_stored(const WalkTrace *trace, const AccessFacts *load)
{
    for (const AccessFacts *store = trace->facts.accesses.items; store < load; store++)
        if (store->op->stores && store->object == load->object && store->loop > 0 &&
            !loop_is_within(&trace->facts, store->loop, load->loop) &&
            !loop_is_within(&trace->facts, load->loop, store->loop))
            return true;
    return false;
}

static bool loads_own_data(const WalkTrace *trace, uint32_t loop)
{
    EACH_ACCESS(load, &trace->facts)
        if (load->loop == loop && load->op->loads && !load->op->stores && !load->is_scalar &&
            was_stored(trace, load))
            return true;
    return false;
}

static bool sorts(const WalkTrace *trace)
{
    EACH_EXECUTION(execution, trace)
        if (execution->is_stepped_over && execution->block->call->name &&
            strstr(execution->block->call->name, "sort"))
            return true;
    return false;
}

/* The walk treats an array as random when it is read back, although the function may have sorted
 * it. */
static bool rearranges(const WalkTrace *trace)
{
    EACH_ACCESS(access, &trace->facts)
        if (isinf(access->strides[access_depth(&trace->facts, access)]) &&
            access->misses[0] > 0.5 && loads_own_data(trace, access->loop))
            return true;
    EACH_BRANCH(branch, &trace->facts)
        if (branch->mispredict_rate > 0 && loads_own_data(trace, branch->loop))
            return true;
    return sorts(trace);
}

/* Whether a search was walked all the way to its bound. With `must_repeat`, only a long one that an
 * outer loop repeats counts. */
static bool searches(const WalkTrace *trace, bool must_repeat)
{
    for (const LoopFacts *loop = trace->facts.loops.items;
         loop < trace->facts.loops.items + trace->facts.loops.count; loop++)
        if (loop->data_exit && loop->kind == TRIPS_COMPUTED && !loop->is_split &&
            (!must_repeat || (loop->breaks && loop->trips > LONGEST_SEARCH)))
            return true;
    return false;
}

static const char *find_unseen_benefit(const WalkTrace *faster, const WalkTrace *slower,
                                       double ratio)
{
    if (prefetches(slower) && !prefetches(faster))
        return "the result depends on how far ahead it prefetches";
    if (rearranges(slower) && !rearranges(faster))
        return "one version reorders its data, and the replay cannot see what that gains";
    if ((searches(slower, false) && !searches(faster, false) && ratio < search_saving) ||
        (searches(faster, true) && !searches(slower, false)))
        return "the result depends on how early a search ends";
    return NULL;
}

/* ---- What the first replay had to assume ---- */

/* Whether a loop that is assumed short is inside one that is assumed long. Together they go through
 * more data than a single long loop would. */
static bool nests_assumed_loops(const Scenario *scenario)
{
    const WalkTrace *trace = &scenario->trace;
    for (uint32_t i = 1; i < trace->facts.loops.count; i++)
        if (trace->facts.loops.items[i].kind == TRIPS_SHORT &&
            !trace->loops.items[i].starts_indirect &&
            slots_total(scenario->cost.loops[i]) > negligible * slots_total(scenario->cost.slots) &&
            trace->facts.loops.items[trace->facts.loops.items[i].parent].kind == TRIPS_LONG)
            return true;
    return false;
}

/* The choices that depend on data, and that the walk therefore had to guess. */
typedef struct {
    int paths;           /* guesses that each decide much of the work */
    int branches;        /* whose outcomes were drawn at random */
    bool has_short_runs; /* an array of lengths or offsets gives some trip counts */
    bool has_merge;      /* the data decides how far a long loop's iterations advance */
    bool has_limit; /* a loop with a data-dependent exit ran to the end of an array or a word */
} Guesses;

static Guesses count_guesses(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    Guesses guesses = {0};
    EACH_BRANCH(branch, &trace->facts) {
        guesses.paths += trace->branches.items[branch - trace->facts.branches.items].guesses_path;
        guesses.branches += branch->is_data_dependent || branch->mispredict_rate > 0;
    }
    for (size_t i = 0; i < trace->facts.loops.count; i++) {
        guesses.paths += trace->facts.loops.items[i].kind == TRIPS_SHORT;
        guesses.has_limit |= trace->loops.items[i].limit > 0;
        guesses.has_merge |=
            trace->facts.loops.items[i].is_steered && trace->facts.loops.items[i].trips > LONG_LOOP;
    }
    for (size_t i = 0; i < analysis->synthetic->inputs.count; i++)
        guesses.has_short_runs |= analysis->synthetic->inputs.items[i].role > ROLE_SIZE;
    return guesses;
}

static bool is_bounded(const SyntheticInput *input)
{
    return input->is_fixed || input->most;
}

/* Whether `own` has a size, bounded or not, that `other` does not know by that name. */
static bool has_unmatched_size(const SyntheticInputs *own, const SyntheticInputs *other,
                               bool bounded)
{
    for (const SyntheticInput *input = own->inputs.items;
         input < own->inputs.items + own->inputs.count; input++)
        if ((bounded ? is_bounded(input) : input->role == ROLE_SIZE && !is_bounded(input)) &&
            !version_input(other, input->name))
            return true;
    return false;
}

static bool renames_size(const SyntheticInputs *a, const SyntheticInputs *b)
{
    return (has_unmatched_size(a, b, true) && has_unmatched_size(b, a, false)) ||
           (has_unmatched_size(b, a, true) && has_unmatched_size(a, b, false));
}

/* An array that holds lengths for one version and offsets for the other gives them different work.
 */
static bool reads_runs_differently(const SyntheticInputs *a, const SyntheticInputs *b)
{
    for (const SyntheticInput *own = a->inputs.items; own < a->inputs.items + a->inputs.count;
         own++) {
        const SyntheticInput *other = own->role > ROLE_SIZE ? version_input(b, own->name) : NULL;
        if (other && other->role > ROLE_SIZE && other->role != own->role)
            return true;
    }
    return false;
}

static bool misses_its_loops(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    return analysis->function->has_loops && trace->facts.loops.count == 1;
}

static double magnitude(double ratio)
{
    return fmax(ratio, 1 / ratio);
}

/* Two builds of one source may phrase a test differently, and then get different random outcomes.
 * So the margin grows with the branches that both versions have. */
static const char *check_first_replay(Arena *arena, const VersionPair *pair,
                                      const Scenario cases[2])
{
    const WalkTrace *old = &cases[OLD_VERSION].trace, *new = &cases[NEW_VERSION].trace;
    Guesses before = count_guesses(&pair->analyses[OLD_VERSION], old),
            after = count_guesses(&pair->analyses[NEW_VERSION], new);
    double speedup = cases[OLD_VERSION].cost.cycles / cases[NEW_VERSION].cost.cycles;
    double margin = fmin(least_ratio + branch_margin * fmin(before.branches + before.paths,
                                                            after.branches + after.paths),
                         widest_margin);
    bool has_limit = (before.has_limit && new->facts.loops.count > 1) ||
                     (after.has_limit && old->facts.loops.count > 1);
    if (old->is_cut || new->is_cut || !(speedup > 0) || isinf(speedup))
        return "it has too many paths to follow";
    if (magnitude(speedup) < margin)
        return "the difference is within the timing model's error";
    if (misses_its_loops(&pair->analyses[OLD_VERSION], old) ||
        misses_its_loops(&pair->analyses[NEW_VERSION], new))
        return "the assumed inputs do not reach its loops; give others with --assume";
    if (renames_size(pair->analyses[OLD_VERSION].synthetic, pair->analyses[NEW_VERSION].synthetic))
        return "the versions name their sizes differently; give both names with --assume";
    if (old->skips_calls || new->skips_calls)
        return "it is recursive, or makes too many calls to follow";
    if (reads_runs_differently(pair->analyses[OLD_VERSION].synthetic,
                               pair->analyses[NEW_VERSION].synthetic) ||
        nests_assumed_loops(&cases[OLD_VERSION]) != nests_assumed_loops(&cases[NEW_VERSION]) ||
        ((before.paths + after.paths > 0 || before.has_merge || after.has_merge || has_limit) &&
         magnitude(old->instructions / new->instructions) > most_work_ratio))
        return "how much work each version does depends on the data, which is not known";
    const char *callee = find_unknown_call(&cases[speedup > 1].trace, &cases[speedup < 1].trace);
    if (callee)
        return *callee ? arena_format(arena,
                                      "the result depends on the cost of `%s`, which is not known",
                                      callee)
                       : "the result depends on the cost of a function that is called through a "
                         "pointer";
    return find_unseen_benefit(&cases[speedup > 1].trace, &cases[speedup < 1].trace,
                               magnitude(speedup));
}

/* ---- Replays with other data ---- */

bool speedup_is_reversed(double speedup, double other)
{
    return speedup > 1 ? other < 1 / least_ratio : other > least_ratio;
}

static void make_cached(const void *context, const AccessFacts *access, AccessFacts *fixed)
{
    (void)context;
    *fixed = (AccessFacts){access->op};
}

/* With all data in L1, but with branches still unpredictable. */
static double cached_cycles(const VersionPair *pair, const Scenario cases[2], int side)
{
    return whatif_replay(&pair->analyses[side], &cases[side].trace,
                         (Experiment){.ideal = {make_cached}})
        .cycles;
}

/* The speed-up if indexes repeat. If one version updates elements by index, the other is taken to
 * do so too, even if it loads and stores them in different loops. */
static double colliding_speedup(VersionPair *pair, const Scenario cases[2])
{
    double cycles[] = {cases[OLD_VERSION].colliding, cases[NEW_VERSION].colliding};
    for (int side = OLD_VERSION; side <= NEW_VERSION; side++)
        if (isnan(cycles[side]) && !isnan(cases[!side].colliding))
            cycles[side] =
                whatif_colliding(&pair->analyses[side], &cases[side].trace, pair->options);
    return cycles[OLD_VERSION] / cycles[NEW_VERSION];
}

/* Replays with other seeds, which give other branch outcomes, other paths and shorter inner loops.
 */
static const char *try_other_data(VersionPair *pair, const Scenario first[2], double speedup)
{
    Guesses before = count_guesses(&pair->analyses[OLD_VERSION], &first[OLD_VERSION].trace),
            after = count_guesses(&pair->analyses[NEW_VERSION], &first[NEW_VERSION].trace);
    int seeds = before.paths + after.paths + before.branches + after.branches > 0 ? SEEDS
                : before.has_short_runs || after.has_short_runs                   ? 2
                                                                                  : 1;
    for (pair->options.seed = 1; pair->options.seed < seeds; pair->options.seed++) {
        Scenario cases[2];
        double other = version_pair_replay(pair, cases);
        if (!((speedup > 1 ? other : 1 / other) > sqrt(least_ratio)))
            return "the difference holds for some of the inputs that were tried, but not for all";
    }
    return NULL;
}

static double long_run_speedup(VersionPair *pair)
{
    Scenario cases[2];
    pair->options.has_long_runs = true;
    double speedup = version_pair_replay(pair, cases);
    pair->options.has_long_runs = false;
    return speedup;
}

/* At the larger of the sizes that suit the two versions. NAN if there is no other, or if a version
 * skips its loops at that size. */
static double larger_speedup(VersionPair *pair)
{
    ScenarioOptions options = pair->options;
    int64_t most =
        pair->analyses[pair->analyses[NEW_VERSION].size > pair->analyses[OLD_VERSION].size].size;
    if (pair->assumptions->size || most == options.size)
        return NAN;
    Scenario cases[2];
    pair->options.size = most;
    double speedup = version_pair_replay(pair, cases);
    pair->options = options;
    for (int side = OLD_VERSION; side <= NEW_VERSION; side++)
        if (misses_its_loops(&pair->analyses[side], &cases[side].trace))
            return NAN;
    return speedup;
}

const char *abstain_reason(Arena *arena, VersionPair *pair, const Scenario cases[2],
                           double best_case_speedup)
{
    const char *reason = check_first_replay(arena, pair, cases);
    if (reason)
        return reason;
    double speedup = cases[OLD_VERSION].cost.cycles / cases[NEW_VERSION].cost.cycles;
    if (!speedup_is_reversed(speedup, best_case_speedup) &&
        speedup_is_reversed(speedup, cached_cycles(pair, cases, OLD_VERSION) /
                                         cached_cycles(pair, cases, NEW_VERSION)))
        return "the result reverses if its data fits in the cache; use --assume to say whether it "
               "does";
    if (!pair->assumptions->cached && !pair->assumptions->predictable &&
        (speedup_is_reversed(speedup,
                             cases[OLD_VERSION].scattering / cases[NEW_VERSION].scattering) ||
         speedup_is_reversed(speedup, colliding_speedup(pair, cases))))
        return "the result depends on whether its array indexes are scattered or repeat";
    if (whatif_has_runs(&pair->analyses[OLD_VERSION], &cases[OLD_VERSION].trace) &&
        speedup_is_reversed(speedup, long_run_speedup(pair)))
        return "the result reverses if its data-dependent inner loops are long";
    if (speedup_is_reversed(speedup, larger_speedup(pair)))
        return "the result reverses with larger sizes; give the real ones with --assume";
    return try_other_data(pair, cases, speedup);
}
