/* Both versions get the same sizes, so their costs are for the same work. A verdict must hold
 * whichever way the data goes, and must not rest on what the replay cannot see. */
#include "diff/static_diff.h"

#include "code/fingerprint.h"
#include "diff/abstain.h"

#include <math.h>
#include <string.h>

enum { OLD, NEW, SAMPLE = 4000, SEEDS = 6, LONG_LOOP = 1000 };
static const double clear = 1.12; /* a ratio that the model's own error does not explain */
static const double branch_margin = 0.15, widest_margin = 2;
static const double like_work = 2; /* a ratio of instructions that a guessed path may have */
static const double trifle = 0.02; /* of the time */

typedef struct {
    FunctionAnalysis analyses[2];
    ScenarioOptions options;
} Pair;

/* The small sizes that were chosen for one version are those of the other too. */
static bool open_pair(Arena *scratch, const Assumptions *assumptions,
                      const FunctionVersion versions[2], Pair *pair)
{
    AssumedValues *shared = ARENA_NEW(scratch, AssumedValues, 1);
    for (size_t i = 0; i < assumptions->values.count; i++)
        LIST_PUSH(scratch, shared, assumptions->values.items[i]);
    const int order[] = {OLD, NEW, OLD};
    for (size_t i = 0, known = 0; i < COUNT_OF(order) && (i < 2 || shared->count > known); i++) {
        FunctionAnalysis *analysis = &pair->analyses[order[i]];
        known = shared->count;
        if (!whatif_open(scratch, versions[order[i]].code, assumptions->cpu,
                         versions[order[i]].function, shared, analysis))
            return false;
        whatif_list_fixed(analysis, shared);
    }
    int64_t least = pair->analyses[pair->analyses[NEW].size < pair->analyses[OLD].size].size;
    pair->options = (ScenarioOptions){assumptions->size ? assumptions->size : least, SAMPLE};
    return true;
}

static SyntheticInput *find_input(const SyntheticInputs *synthetic, const char *name)
{
    for (size_t i = 0; i < synthetic->inputs.count; i++)
        if (strcmp(synthetic->inputs.items[i].name, name) == 0)
            return &synthetic->inputs.items[i];
    return NULL;
}

/* A size that the code of `other` limits is as limited in `own`. Returns whether that is news. */
static bool adopt_limits(SyntheticInputs *own, const SyntheticInputs *other)
{
    bool has_changed = false;
    for (const SyntheticInput *input = other->inputs.items;
         input < other->inputs.items + other->inputs.count; input++) {
        SyntheticInput *same = input->most ? find_input(own, input->name) : NULL;
        if (same && (!same->most || same->most > input->most)) {
            same->most = input->most;
            has_changed = true;
        }
    }
    return has_changed;
}

static void replay_pair(Pair *pair, const Assumptions *assumptions, Scenario cases[2])
{
    for (int side = OLD; side <= NEW; side++)
        cases[side] = whatif_worst_case_in_bounds(&pair->analyses[side], pair->options);
    for (int side = OLD; side <= NEW; side++) {
        if (adopt_limits(pair->analyses[side].synthetic, pair->analyses[!side].synthetic))
            cases[side] = whatif_worst_case(&pair->analyses[side], pair->options);
        assumptions_apply(assumptions, &pair->analyses[side], &cases[side]);
    }
}

/* ---- Doubts ---- */

/* `calloc` clears its memory, or leaves that to page faults. */
static bool is_unseen(const BlockExecution *execution)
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
        count +=
            is_unseen(execution) && strcmp(callee_of(execution), name) == 0 ? execution->weight : 0;
    return count;
}

/* A function of unknown cost that the seeming winner calls more often than the loser, or NULL. */
static const char *find_unseen_call(const WalkTrace *winner, const WalkTrace *loser)
{
    const char *last = NULL;
    EACH_EXECUTION(execution, winner) {
        if (!is_unseen(execution) || (last && strcmp(last, callee_of(execution)) == 0))
            continue;
        last = callee_of(execution);
        if (count_calls(winner, last) > 1.25 * count_calls(loser, last))
            return last;
    }
    return NULL;
}

/* Such a loop goes through more data than a single loop of the same assumed length. */
static bool multiplies_guesses(const Scenario *tried)
{
    const WalkTrace *trace = &tried->trace;
    for (uint32_t i = 1; i < trace->facts.loops.count; i++)
        if (trace->facts.loops.items[i].kind == TRIPS_SHORT &&
            !trace->loops.items[i].starts_indirect &&
            slots_total(tried->cost.loops[i]) > trifle * slots_total(tried->cost.slots) &&
            trace->facts.loops.items[trace->facts.loops.items[i].parent].kind == TRIPS_LONG)
            return true;
    return false;
}

/* What the walk had to decide for the data. */
typedef struct {
    int paths;    /* choices that a few tosses, or none, settled for much of the work */
    int branches; /* all that were tossed for */
    bool has_runs;
    bool has_pace;  /* how far each iteration of some loop gets */
    bool has_limit; /* a loop that the data ends was taken to the end of an array or a word */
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
        guesses.has_pace |=
            trace->facts.loops.items[i].is_steered && trace->facts.loops.items[i].trips > LONG_LOOP;
    }
    for (size_t i = 0; i < analysis->synthetic->inputs.count; i++)
        guesses.has_runs |= analysis->synthetic->inputs.items[i].role > ROLE_SIZE;
    return guesses;
}

static bool is_settled(const SyntheticInput *input)
{
    return input->is_fixed || input->most;
}

/* Whether `own` has a size, settled or not, that `other` does not know by that name. */
static bool has_lone_size(const SyntheticInputs *own, const SyntheticInputs *other, bool settled)
{
    for (const SyntheticInput *input = own->inputs.items;
         input < own->inputs.items + own->inputs.count; input++)
        if ((settled ? is_settled(input) : input->role == ROLE_SIZE && !is_settled(input)) &&
            !find_input(other, input->name))
            return true;
    return false;
}

static bool renames_size(const SyntheticInputs *a, const SyntheticInputs *b)
{
    return (has_lone_size(a, b, true) && has_lone_size(b, a, false)) ||
           (has_lone_size(b, a, true) && has_lone_size(a, b, false));
}

/* An array that holds lengths for one version and offsets for the other gives them unlike work. */
static bool reads_runs_differently(const SyntheticInputs *a, const SyntheticInputs *b)
{
    for (const SyntheticInput *own = a->inputs.items; own < a->inputs.items + a->inputs.count;
         own++) {
        const SyntheticInput *other = own->role > ROLE_SIZE ? find_input(b, own->name) : NULL;
        if (other && other->role > ROLE_SIZE && other->role != own->role)
            return true;
    }
    return false;
}

static bool misses_its_loops(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    return analysis->function->has_loops && trace->facts.loops.count == 1;
}

static double distance(double ratio)
{
    return fmax(ratio, 1 / ratio);
}

/* Two builds of one source may phrase a test differently, and then get different tosses. So the
 * margin grows with the branches that both versions have. */
static const char *find_doubt(Arena *arena, const Pair *pair, const Scenario cases[2])
{
    const WalkTrace *old = &cases[OLD].trace, *new = &cases[NEW].trace;
    Guesses before = count_guesses(&pair->analyses[OLD], old),
            after = count_guesses(&pair->analyses[NEW], new);
    double speedup = cases[OLD].cost.cycles / cases[NEW].cost.cycles;
    double margin = fmin(
        clear + branch_margin * fmin(before.branches + before.paths, after.branches + after.paths),
        widest_margin);
    bool has_limit = (before.has_limit && new->facts.loops.count > 1) ||
                     (after.has_limit && old->facts.loops.count > 1);
    if (old->is_cut || new->is_cut || !(speedup > 0) || isinf(speedup))
        return "its paths are too many to follow";
    if (distance(speedup) < margin)
        return "the difference is within the model's error";
    if (misses_its_loops(&pair->analyses[OLD], old) || misses_its_loops(&pair->analyses[NEW], new))
        return "the assumed inputs do not reach its loops; give others with --assume";
    if (renames_size(pair->analyses[OLD].synthetic, pair->analyses[NEW].synthetic))
        return "the versions name their sizes differently; give both names with --assume";
    if (old->skips_calls || new->skips_calls)
        return "it recurses, or its calls are too many to follow";
    if (reads_runs_differently(pair->analyses[OLD].synthetic, pair->analyses[NEW].synthetic) ||
        multiplies_guesses(&cases[OLD]) != multiplies_guesses(&cases[NEW]) ||
        ((before.paths + after.paths > 0 || before.has_pace || after.has_pace || has_limit) &&
         distance(old->instructions / new->instructions) > like_work))
        return "the data decides how much work each version does";
    const char *unseen = find_unseen_call(&cases[speedup > 1].trace, &cases[speedup < 1].trace);
    if (unseen)
        return *unseen ? arena_format(arena, "it depends on the cost of `%s`, which is not known",
                                      unseen)
                       : "it depends on the cost of a function that is called through a pointer";
    return find_unseen_benefit(&cases[speedup > 1].trace, &cases[speedup < 1].trace,
                               distance(speedup));
}

static bool reverses(double speedup, double other)
{
    return speedup > 1 ? other < 1 / clear : other > clear;
}

static void cache(const void *context, const AccessFacts *access, AccessFacts *fixed)
{
    (void)context;
    *fixed = (AccessFacts){access->op};
}

/* Its branches are still unpredictable. */
static double cached_cycles(const Pair *pair, const Scenario cases[2], int side)
{
    return whatif_replay(&pair->analyses[side], &cases[side].trace, (Experiment){.ideal = {cache}})
        .cycles;
}

/* Where one version updates by index, the other does too, however that is spread over its loops. */
static double colliding_speedup(Pair *pair, const Scenario cases[2])
{
    double cycles[] = {cases[OLD].colliding, cases[NEW].colliding};
    for (int side = OLD; side <= NEW; side++)
        if (isnan(cycles[side]) && !isnan(cases[!side].colliding))
            cycles[side] =
                whatif_colliding(&pair->analyses[side], &cases[side].trace, pair->options);
    return cycles[OLD] / cycles[NEW];
}

/* With other tosses, the other route and shorter runs. */
static const char *try_other_data(const Assumptions *assumptions, Pair *pair,
                                  const Scenario first[2], double speedup)
{
    Guesses before = count_guesses(&pair->analyses[OLD], &first[OLD].trace),
            after = count_guesses(&pair->analyses[NEW], &first[NEW].trace);
    int seeds = before.paths + after.paths + before.branches + after.branches > 0 ? SEEDS
                : before.has_runs || after.has_runs                               ? 2
                                                                                  : 1;
    for (pair->options.seed = 1; pair->options.seed < seeds; pair->options.seed++) {
        Scenario cases[2];
        replay_pair(pair, assumptions, cases);
        double other = cases[OLD].cost.cycles / cases[NEW].cost.cycles;
        if (!((speedup > 1 ? other : 1 / other) > sqrt(clear)))
            return "it holds for some of the ways that the data may take, but not for all";
    }
    return NULL;
}

static double long_run_speedup(const Assumptions *assumptions, Pair *pair)
{
    Scenario cases[2];
    pair->options.has_long_runs = true;
    replay_pair(pair, assumptions, cases);
    pair->options.has_long_runs = false;
    return cases[OLD].cost.cycles / cases[NEW].cost.cycles;
}

/* At the larger of the sizes that suit the two versions. NAN if there is no other, or if a version
 * turns it away. */
static double larger_speedup(const Assumptions *assumptions, Pair *pair)
{
    ScenarioOptions options = pair->options;
    int64_t most = pair->analyses[pair->analyses[NEW].size > pair->analyses[OLD].size].size;
    if (assumptions->size || most == options.size)
        return NAN;
    Scenario cases[2];
    pair->options.size = most;
    replay_pair(pair, assumptions, cases);
    pair->options = options;
    for (int side = OLD; side <= NEW; side++)
        if (misses_its_loops(&pair->analyses[side], &cases[side].trace))
            return NAN;
    return cases[OLD].cost.cycles / cases[NEW].cost.cycles;
}

static void judge(Arena *arena, const Assumptions *assumptions, Pair *pair, FunctionDiff *diff)
{
    Scenario cases[2];
    double best[2];
    replay_pair(pair, assumptions, cases);
    DiffSide *sides[] = {&diff->before, &diff->after};
    for (int side = OLD; side <= NEW; side++) {
        const ReplayCost *cost = &cases[side].cost;
        best[side] = whatif_replay(&pair->analyses[side], &cases[side].trace,
                                   (Experiment){.is_best_case = true})
                         .cycles;
        if (!cases[side].trace.is_cut && cost->cycles > 0)
            *sides[side] = (DiffSide){true, shares_from_slots(cost->slots), cost->cycles};
    }
    if (diff->before.is_known && diff->after.is_known) {
        diff->speedup = diff->before.cycles / diff->after.cycles;
        diff->best_case_speedup = best[OLD] / best[NEW];
    }
    diff->assumes =
        assumed_sizes_describe(arena, pair->analyses[NEW].synthetic, &cases[NEW].trace, 0);
    diff->reason = find_doubt(arena, pair, cases);
    if (!diff->reason && !reverses(diff->speedup, diff->best_case_speedup) &&
        reverses(diff->speedup, cached_cycles(pair, cases, OLD) / cached_cycles(pair, cases, NEW)))
        diff->reason =
            "it goes the other way while its data fits the cache; settle that with --assume";
    if (!diff->reason && !assumptions->cached && !assumptions->predictable &&
        (reverses(diff->speedup, cases[OLD].scattering / cases[NEW].scattering) ||
         reverses(diff->speedup, colliding_speedup(pair, cases))))
        diff->reason = "it depends on whether its indexes scatter or repeat";
    if (!diff->reason && whatif_has_runs(&pair->analyses[OLD], &cases[OLD].trace) &&
        reverses(diff->speedup, long_run_speedup(assumptions, pair)))
        diff->reason = "it goes the other way if the runs in its data are long";
    if (!diff->reason && reverses(diff->speedup, larger_speedup(assumptions, pair)))
        diff->reason = "it goes the other way with larger sizes; settle them with --assume";
    if (!diff->reason)
        diff->reason = try_other_data(assumptions, pair, cases, diff->speedup);
}

void static_diff_compare(Arena *arena, const Assumptions *assumptions, FunctionVersion old,
                         FunctionVersion new, FunctionDiff *diff, StringList *used)
{
    diff->speedup = diff->best_case_speedup = NAN;
    diff->verdict = VERDICT_UNCHANGED;
    if (fingerprint_function(old.code, old.function) ==
        fingerprint_function(new.code, new.function))
        return;
    Arena scratch = {0};
    Pair pair;
    diff->reason = "the compiler did not describe its parameters";
    if (open_pair(&scratch, assumptions, (FunctionVersion[]){old, new}, &pair)) {
        judge(arena, assumptions, &pair, diff);
        for (int side = OLD; side <= NEW; side++)
            assumptions_list_used(arena, assumptions, pair.analyses[side].synthetic, used);
    }
    arena_free(&scratch);
    diff->verdict = diff->reason        ? VERDICT_UNCLEAR
                    : diff->speedup > 1 ? VERDICT_FASTER
                                        : VERDICT_SLOWER;
    double best = diff->best_case_speedup;
    if (!diff->reason && reverses(diff->speedup, best))
        diff->warning =
            arena_format(arena, "with its data in cache and its branches predictable it is %s %s",
                         ratio_text(arena, distance(best)), best > 1 ? "faster" : "slower");
}
