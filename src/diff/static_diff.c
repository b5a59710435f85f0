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
    FunctionAnalysis studies[2];
    ScenarioOptions terms;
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
        FunctionAnalysis *analysis = &pair->studies[order[i]];
        known = shared->count;
        if (!whatif_open(scratch, versions[order[i]].code, assumptions->cpu,
                         versions[order[i]].function, shared, analysis))
            return false;
        whatif_list_fixed(analysis, shared);
    }
    int64_t least = pair->studies[pair->studies[NEW].size < pair->studies[OLD].size].size;
    pair->terms = (ScenarioOptions){assumptions->size ? assumptions->size : least, SAMPLE};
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
        cases[side] = whatif_worst_case_in_bounds(&pair->studies[side], pair->terms);
    for (int side = OLD; side <= NEW; side++) {
        if (adopt_limits(pair->studies[side].synthetic, pair->studies[!side].synthetic))
            cases[side] = whatif_worst_case(&pair->studies[side], pair->terms);
        assumptions_apply(assumptions, &pair->studies[side], &cases[side]);
    }
}

/* ---- Doubts ---- */

/* `calloc` clears its memory, or leaves that to page faults. */
static bool is_unseen(const Pass *pass)
{
    LibraryKind kind = pass->block->library ? pass->block->library->kind : LIBRARY_UNKNOWN;
    const char *name = pass->is_stepped_over ? pass->block->call->name : NULL;
    return pass->is_stepped_over &&
           (kind == LIBRARY_UNKNOWN || kind == LIBRARY_SEARCHES || kind == LIBRARY_REPORTS ||
            (name && strcmp(name, "calloc") == 0));
}

static const char *callee_of(const Pass *pass)
{
    return pass->block->call->name ? pass->block->call->name : "";
}

static double count_calls(const WalkTrace *trace, const char *name)
{
    double count = 0;
    for (const Pass *pass = trace->passes.items; pass < trace->passes.items + trace->passes.count;
         pass++)
        count += is_unseen(pass) && strcmp(callee_of(pass), name) == 0 ? pass->weight : 0;
    return count;
}

/* A function of unknown cost that the seeming winner calls more often than the loser, or NULL. */
static const char *find_unseen_call(const WalkTrace *winner, const WalkTrace *loser)
{
    const char *last = NULL;
    for (const Pass *pass = winner->passes.items;
         pass < winner->passes.items + winner->passes.count; pass++) {
        if (!is_unseen(pass) || (last && strcmp(last, callee_of(pass)) == 0))
            continue;
        last = callee_of(pass);
        if (count_calls(winner, last) > 1.25 * count_calls(loser, last))
            return last;
    }
    return NULL;
}

/* Such a nest goes through more data than a single loop of the same assumed length. */
static bool multiplies_guesses(const Scenario *tried)
{
    const WalkTrace *trace = &tried->trace;
    for (uint32_t i = 1; i < trace->nests.count; i++)
        if (trace->nests.items[i].kind == TRIPS_SHORT && !trace->nests.items[i].starts_far &&
            slots_total(tried->hostile.nests[i]) > trifle * slots_total(tried->hostile.slots) &&
            trace->nests.items[trace->nests.items[i].parent].kind == TRIPS_LONG)
            return true;
    return false;
}

/* What the walk had to decide for the data. */
typedef struct {
    int paths;    /* choices that a few tosses, or none, settled for much of the work */
    int branches; /* all that were tossed for */
    bool has_runs;
    bool has_pace;  /* how far each round of some loop gets */
    bool has_limit; /* a loop that the data ends was taken to the end of an array or a word */
} Guesses;

static Guesses count_guesses(const FunctionAnalysis *analysis, const WalkTrace *trace)
{
    Guesses guesses = {0};
    for (const Branch *branch = trace->branches.items;
         branch < trace->branches.items + trace->branches.count; branch++) {
        guesses.paths += branch->guesses_path;
        guesses.branches += branch->tossed > 0 || branch->doubt > 0;
    }
    for (size_t i = 0; i < trace->nests.count; i++) {
        guesses.paths += trace->nests.items[i].kind == TRIPS_SHORT;
        guesses.has_limit |= trace->nests.items[i].limit > 0;
        guesses.has_pace |=
            trace->nests.items[i].is_steered && trace->nests.items[i].trips > LONG_LOOP;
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
    return analysis->function->has_loops && trace->nests.count == 1;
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
    Guesses before = count_guesses(&pair->studies[OLD], old),
            after = count_guesses(&pair->studies[NEW], new);
    double speedup = cases[OLD].hostile.cycles / cases[NEW].hostile.cycles;
    double margin = fmin(
        clear + branch_margin * fmin(before.branches + before.paths, after.branches + after.paths),
        widest_margin);
    bool has_limit =
        (before.has_limit && new->nests.count > 1) || (after.has_limit && old->nests.count > 1);
    if (old->is_cut || new->is_cut || !(speedup > 0) || isinf(speedup))
        return "its paths are too many to follow";
    if (distance(speedup) < margin)
        return "the difference is within the model's error";
    if (misses_its_loops(&pair->studies[OLD], old) || misses_its_loops(&pair->studies[NEW], new))
        return "the assumed inputs do not reach its loops; give others with --assume";
    if (renames_size(pair->studies[OLD].synthetic, pair->studies[NEW].synthetic))
        return "the versions name their sizes differently; give both names with --assume";
    if (old->skips_calls || new->skips_calls)
        return "it recurses, or its calls are too many to follow";
    if (reads_runs_differently(pair->studies[OLD].synthetic, pair->studies[NEW].synthetic) ||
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

static void cache(const void *context, const Stream *stream, Stream *eased)
{
    (void)context;
    *eased = (Stream){stream->op};
}

/* Its branches are still unpredictable. */
static double cached_cycles(const Pair *pair, const Scenario cases[2], int side)
{
    return whatif_replay(&pair->studies[side], &cases[side].trace, (ReplayPlan){.relief = {cache}})
        .cycles;
}

/* Where one version updates by index, the other does too, however that is spread over its loops. */
static double colliding_speedup(Pair *pair, const Scenario cases[2])
{
    double cycles[] = {cases[OLD].colliding, cases[NEW].colliding};
    for (int side = OLD; side <= NEW; side++)
        if (isnan(cycles[side]) && !isnan(cases[!side].colliding))
            cycles[side] = whatif_colliding(&pair->studies[side], &cases[side].trace, pair->terms);
    return cycles[OLD] / cycles[NEW];
}

/* With other tosses, the other route and shorter runs. */
static const char *try_other_data(const Assumptions *assumptions, Pair *pair,
                                  const Scenario first[2], double speedup)
{
    Guesses before = count_guesses(&pair->studies[OLD], &first[OLD].trace),
            after = count_guesses(&pair->studies[NEW], &first[NEW].trace);
    int seeds = before.paths + after.paths + before.branches + after.branches > 0 ? SEEDS
                : before.has_runs || after.has_runs                               ? 2
                                                                                  : 1;
    for (pair->terms.seed = 1; pair->terms.seed < seeds; pair->terms.seed++) {
        Scenario cases[2];
        replay_pair(pair, assumptions, cases);
        double other = cases[OLD].hostile.cycles / cases[NEW].hostile.cycles;
        if (!((speedup > 1 ? other : 1 / other) > sqrt(clear)))
            return "it holds for some of the ways that the data may take, but not for all";
    }
    return NULL;
}

static double long_run_speedup(const Assumptions *assumptions, Pair *pair)
{
    Scenario cases[2];
    pair->terms.has_long_runs = true;
    replay_pair(pair, assumptions, cases);
    pair->terms.has_long_runs = false;
    return cases[OLD].hostile.cycles / cases[NEW].hostile.cycles;
}

/* At the larger of the sizes that suit the two versions. NAN if there is no other, or if a version
 * turns it away. */
static double larger_speedup(const Assumptions *assumptions, Pair *pair)
{
    ScenarioOptions terms = pair->terms;
    int64_t most = pair->studies[pair->studies[NEW].size > pair->studies[OLD].size].size;
    if (assumptions->size || most == terms.size)
        return NAN;
    Scenario cases[2];
    pair->terms.size = most;
    replay_pair(pair, assumptions, cases);
    pair->terms = terms;
    for (int side = OLD; side <= NEW; side++)
        if (misses_its_loops(&pair->studies[side], &cases[side].trace))
            return NAN;
    return cases[OLD].hostile.cycles / cases[NEW].hostile.cycles;
}

static void judge(Arena *arena, const Assumptions *assumptions, Pair *pair, FunctionDiff *diff)
{
    Scenario cases[2];
    double friendly[2];
    replay_pair(pair, assumptions, cases);
    DiffSide *sides[] = {&diff->before, &diff->after};
    for (int side = OLD; side <= NEW; side++) {
        const ReplayCost *cost = &cases[side].hostile;
        friendly[side] = whatif_replay(&pair->studies[side], &cases[side].trace,
                                       (ReplayPlan){.is_best_case = true})
                             .cycles;
        if (!cases[side].trace.is_cut && cost->cycles > 0)
            *sides[side] = (DiffSide){true, shares_from_slots(cost->slots), cost->cycles};
    }
    if (diff->before.is_known && diff->after.is_known) {
        diff->speedup = diff->before.cycles / diff->after.cycles;
        diff->best_case_speedup = friendly[OLD] / friendly[NEW];
    }
    diff->assumes = describe_sizes(arena, pair->studies[NEW].synthetic, &cases[NEW].trace, 0);
    diff->reason = find_doubt(arena, pair, cases);
    if (!diff->reason && !reverses(diff->speedup, diff->best_case_speedup) &&
        reverses(diff->speedup, cached_cycles(pair, cases, OLD) / cached_cycles(pair, cases, NEW)))
        diff->reason =
            "it goes the other way while its data fits the cache; settle that with --assume";
    if (!diff->reason && !assumptions->cached && !assumptions->predictable &&
        (reverses(diff->speedup, cases[OLD].scattering / cases[NEW].scattering) ||
         reverses(diff->speedup, colliding_speedup(pair, cases))))
        diff->reason = "it depends on whether its indexes scatter or repeat";
    if (!diff->reason && whatif_has_runs(&pair->studies[OLD], &cases[OLD].trace) &&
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
            assumptions_list_used(arena, assumptions, pair.studies[side].synthetic, used);
    }
    arena_free(&scratch);
    diff->verdict = diff->reason        ? VERDICT_UNCLEAR
                    : diff->speedup > 1 ? VERDICT_FASTER
                                        : VERDICT_SLOWER;
    double friendly = diff->best_case_speedup;
    if (!diff->reason && reverses(diff->speedup, friendly))
        diff->warning =
            arena_format(arena, "with its data in cache and its branches predictable it is %s %s",
                         ratio_text(arena, distance(friendly)), friendly > 1 ? "faster" : "slower");
}
