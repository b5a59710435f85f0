/* A function that ran the same instructions should cost what it did, times the work that it was
 * given. What it costs beyond that is its residue. A large residue outside the front end is an
 * effect, as when an edit elsewhere scatters its data. A small one is luck, unless both runs are
 * steady and so have little luck left in them.
 *
 * Where the code did change, all of the difference counts. But in runs that are not steady the
 * Front-End part of the residue may come from where the code lies, so the interval also covers the
 * difference without it. */
#include "diff/runs/effects.h"

#include <math.h>
#include <string.h>

/* The least changes that get a function named: as a part of the run, */
static const double least_part = 0.0025, least_blurred_part = 0.01;
/* and as parts of its own cycles. */
static const double least_change = 0.02, least_work = 0.01;
static const double least_residue = 0.1;
/* Steady runs that did the same work sampled the same moments, so less is no chance. */
static const double least_steady_residue = 0.03;
/* Many functions are judged at once, so each gets a wider margin than its 95% interval. */
static const double widening = 1.5;
/* What a steady run does not average away, such as which branches share an entry of the predictor,
 * as a part of its cycles. */
static const double steady_luck = 0.008;

/* So many timed instructions count as one independent sample of a function's speed. */
enum { TIMED_PER_SAMPLE = 500 };

/* A function or a whole run, on one side. Zeroed is one that did not run. */
typedef struct {
    DiffSide side;
    double cycles, kernel_cycles;
    double deviation; /* of its cycles, by a rule of thumb or from repeats */
    const Batches *batches;
} Weighed;

static double count_of(uint64_t count)
{
    return count == COUNT_UNKNOWN ? NAN : (double)count;
}

static double relative_deviation(const FunctionResult *function, bool has_batches)
{
    double timed = (double)function->detailed_instructions, all = (double)function->instructions;
    double sampling = function->samples > 0 ? 1 / sqrt((double)function->samples) : 0;
    if (!has_batches && timed > 0 && timed < all)
        sampling = (1 - timed / all) * sqrt(TIMED_PER_SAMPLE / timed);
    return fmax(function->spread ? function->spread->cycles : 0, sampling);
}

static Weighed weigh(const RunPair *runs, int side, const FunctionResult *function)
{
    if (!function)
        return (Weighed){0};
    double cycles = count_of(function->cycles), time = cycles + (double)function->kernel_cycles;
    bool has_batches = function->batches && !result_is_undersampled(function);
    return (Weighed){{true, function->shares, time, function->is_blurred,
                      count_of(function->instructions),
                      isnan(time) ? 0 : time / runs->cycles[side]},
                     cycles,
                     (double)function->kernel_cycles,
                     cycles * relative_deviation(function, has_batches),
                     function->batches};
}

static Weighed weigh_total(const RunPair *runs, int side)
{
    const RunTotal *total = runs->of[side]->total;
    return weigh(runs, side,
                 &(FunctionResult){.origin = ORIGIN_IMPORTED,
                                   .shares = total->shares,
                                   .instructions = total->instructions,
                                   .cycles = total->cycles,
                                   .kernel_cycles = total->kernel_cycles,
                                   .detailed_instructions = total->detailed_instructions,
                                   .spread = total->spread,
                                   .samples = total->samples,
                                   .batches = total->batches});
}

static double margin_of(const RunPair *runs, const Weighed *old, const Weighed *new)
{
    return fmax(
        fmax(batches_margin(old->batches, new->batches), 3 * hypot(old->deviation, new->deviation)),
        runs->blur * fmin(old->side.cycles, new->side.cycles));
}

/* How many times as many instructions it ran. */
static double work_ratio(const Weighed *old, const Weighed *new)
{
    double ratio = new->side.instructions / old->side.instructions;
    return isfinite(ratio) ? ratio : 1;
}

static double share_cycles(const Weighed *weighed, Share share)
{
    return weighed->side.shares.of[share] * weighed->cycles;
}

static double fetch_residue(const RunPair *runs, const Weighed *old, const Weighed *new)
{
    bool is_by_placement = !runs->is_steady && result_has_kernel(runs->of[NEW]);
    return is_by_placement && old->side.is_known && new->side.is_known
               ? share_cycles(new, SHARE_FRONT_END) -
                     work_ratio(old, new) * share_cycles(old, SHARE_FRONT_END)
               : 0;
}

/* `value` with a margin, and stretched to hold `other` with the same. All are in cycles. */
static Estimate as_part(const RunPair *runs, double value, double other, double margin)
{
    double whole = runs->cycles[OLD];
    return (Estimate){value / whole, (fmin(value, other) - margin) / whole,
                      (fmax(value, other) + margin) / whole};
}

static FunctionDiff begin_diff(Arena *arena, const RunPair *runs, const Weighed *old,
                               const Weighed *new)
{
    RunChange *change = ARENA_NEW(arena, RunChange, 1);
    change->with_callees = NAN;
    for (Share share = 0; share < SHARE_COUNT; share++)
        change->stalls[share] =
            (share_cycles(new, share) - share_cycles(old, share)) / runs->cycles[OLD];
    change->stalls[STALL_KERNEL] = (new->kernel_cycles - old->kernel_cycles) / runs->cycles[OLD];
    return (FunctionDiff){.before = old->side,
                          .after = new->side,
                          .verdict = VERDICT_UNCLEAR,
                          .speedup = old->side.is_known &&new->side.is_known
                                         ? old->side.cycles / new->side.cycles
                                         : NAN,
                          .best_case_speedup = NAN,
                          .change = change};
}

/* Its verdict, if an effect of `least` or more matters. */
static Verdict verdict_of(Estimate effect, double least)
{
    if (effect.value >= least && effect.low > 0)
        return VERDICT_SLOWER;
    if (effect.value <= -least && effect.high < 0)
        return VERDICT_FASTER;
    return effect.low > -least && effect.high < least ? VERDICT_UNCHANGED : VERDICT_UNCLEAR;
}

static const char *why_unclear(Estimate effect, double fetch_part, double least)
{
    return fabs(effect.value) >= least && fabs(fetch_part) > fabs(effect.value) / 2
               ? "mostly its Front-End time differs, which depends on where the linker put the code"
               : "the difference is within the noise";
}

/* ---- Functions ---- */

static bool is_in_same_file(const RunPair *runs, const FunctionPair *pair)
{
    const RunFile *files[SIDE_COUNT];
    for (int side = OLD; side <= NEW; side++) {
        const char *object = pair->of[side]->object;
        files[side] = object ? run_files_find(&runs->of[side]->files, object) : NULL;
    }
    return files[OLD] && files[NEW] && files[OLD]->hash == files[NEW]->hash;
}

static bool ran_same_code(const RunPair *runs, const FunctionPair *pair)
{
    const FunctionResult *old = pair->of[OLD], *new = pair->of[NEW];
    return old && new &&
           (runs->is_same_code || (runs->blur == 0 && old->code_hash == new->code_hash) ||
            is_in_same_file(runs, pair));
}

static bool has_texts(const FunctionPair *pair)
{
    return pair->of[OLD]->excerpt.hash && pair->of[NEW]->excerpt.hash;
}

static CodeChange code_change_of(const RunPair *runs, const FunctionPair *pair)
{
    const FunctionResult *old = pair->of[OLD], *new = pair->of[NEW];
    if (!old || !new)
        return pair->is_ambiguous ? CHANGE_UNKNOWN : old ? CHANGE_REMOVED : CHANGE_ADDED;
    if (has_texts(pair) && old->excerpt.hash != new->excerpt.hash)
        return CHANGE_EDITED;
    if (ran_same_code(runs, pair))
        return CHANGE_SAME;
    return runs->blur == 0 ? CHANGE_DIFFERENT : CHANGE_UNKNOWN;
}

/* Whether a function that nobody edited has a reason to differ: its work, or its stalls. */
typedef struct {
    bool in_work, in_stalls;
} Reasons;

static Reasons find_reasons(const RunPair *runs, const Weighed *old, const Weighed *new)
{
    double ratio = work_ratio(old, new), least = least_part * runs->cycles[OLD];
    double expected = ratio * old->cycles, kernel = new->kernel_cycles - old->kernel_cycles;
    double residue = new->cycles - expected;
    double stalled = residue - fetch_residue(runs, old, new) - share_cycles(new, SHARE_RETIRING) +
                     ratio * share_cycles(old, SHARE_RETIRING);
    double surest = residue * stalled > 0 ? fmin(fabs(residue), fabs(stalled)) : 0;
    double least_stalled =
        (runs->is_steady && !runs->has_edit ? least_steady_residue : least_residue) *
        fmax(expected, new->cycles);
    double difference = new->side.cycles - old->side.cycles, work = expected - old->cycles + kernel;
    return (Reasons){fabs(work) >= fmax(least, fmax(least_work, runs->blur) * old->side.cycles) &&
                         work * difference > 0,
                     surest >= fmax(2 * least, least_stalled) &&
                         surest > widening * margin_of(runs, old, new)};
}

/* A brief function is in a run only if a window happens to fall in it, and the paths that it takes
 * may go by its addresses. An edit of a constant or of data shows only in the work. */
bool effects_find_edit(const RunPair *runs, const FunctionPairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const FunctionPair *pair = &pairs->items[i];
        Weighed old = weigh(runs, OLD, pair->of[OLD]), new = weigh(runs, NEW, pair->of[NEW]);
        if (runs->is_same_code || ran_same_code(runs, pair)
                ? find_reasons(runs, &old, &new).in_work
                : code_change_of(runs, pair) == CHANGE_EDITED ||
                      fmax(old.side.weight, new.side.weight) >= least_part)
            return true;
    }
    return false;
}

static void add_batches(Batches *sum, const Batches *batches, double factor)
{
    for (int i = 0; batches && i < BATCH_COUNT; i++)
        sum->errors[i] += factor * batches->errors[i];
}

static void find_effect(const RunPair *runs, const FunctionPair *pair, const Weighed sides[],
                        RunChange *change, EffectSums *sums)
{
    const Weighed *old = &sides[OLD], *new = &sides[NEW];
    double difference = new->side.cycles - old->side.cycles;
    if (!ran_same_code(runs, pair) || find_reasons(runs, old, new).in_stalls ||
        (runs->is_steady && runs->has_edit)) {
        double fetch = fetch_residue(runs, old, new);
        change->effect = as_part(runs, difference, difference - fetch, margin_of(runs, old, new));
        sums->fetch += fetch;
        return;
    }
    double luck = new->cycles - work_ratio(old, new) * old->cycles, effect = difference - luck;
    change->effect = as_part(runs, effect, effect, runs->blur * fabs(effect));
    change->luck = luck / runs->cycles[OLD];
    sums->luck += luck;
    for (int side = OLD; side <= NEW; side++)
        add_batches(&sums->lucky[side], sides[side].batches, 1);
}

/* Shares are of slots, and cycles of the time to retire, so a function's two figures need not
 * agree. The same instructions retire in as many slots, and the rest belongs to the stall that
 * moved most. */
static void settle_retiring(const RunPair *runs, const Weighed sides[], RunChange *change)
{
    double *stalls = change->stalls;
    double due = (work_ratio(&sides[OLD], &sides[NEW]) - 1) *
                 share_cycles(&sides[OLD], SHARE_RETIRING) / runs->cycles[OLD];
    double rest = stalls[SHARE_RETIRING] - due;
    Share most = SHARE_FRONT_END;
    for (Share stall = most; stall < SHARE_COUNT; stall++)
        most = stalls[stall] * rest > stalls[most] * rest ? stall : most;
    stalls[most] += rest;
    stalls[SHARE_RETIRING] = due;
}

static Estimate widen(Estimate effect, double factor)
{
    double more = (factor - 1) * fmin(effect.high - effect.value, effect.value - effect.low);
    return (Estimate){effect.value, effect.low - more, effect.high + more};
}

static void judge_function(const RunPair *runs, const FunctionPair *pair, const Weighed sides[],
                           FunctionDiff *diff)
{
    const Weighed *old = &sides[OLD], *new = &sides[NEW];
    RunChange *change = diff->change;
    double least =
        fmax(runs->blur > 0 ? least_blurred_part : least_part, least_change * old->side.weight);
    Reasons reasons = find_reasons(runs, old, new);
    bool is_untouched =
        change->code == CHANGE_SAME || (change->code == CHANGE_DIFFERENT && has_texts(pair));
    diff->verdict = verdict_of(widen(change->effect, runs->blur > 0 ? 1 : widening), least);
    if (old->side.cycles == new->side.cycles ||
        (is_untouched && !reasons.in_work && !reasons.in_stalls))
        diff->verdict = VERDICT_UNCHANGED;
    if (diff->verdict == VERDICT_UNCLEAR)
        diff->reason =
            why_unclear(change->effect, fetch_residue(runs, old, new) / runs->cycles[OLD], least);
    change->is_named =
        diff->verdict < VERDICT_UNCLEAR ||
        (diff->verdict == VERDICT_UNCLEAR && !is_untouched && fabs(change->effect.value) >= least);
}

static double inclusive_cycles(const FunctionResult *function)
{
    const Inclusive *inclusive = function ? function->inclusive : &(Inclusive){0};
    return inclusive ? (double)(inclusive->cycles + inclusive->kernel_cycles) : NAN;
}

FunctionDiff effect_of_function(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                                EffectSums *sums)
{
    const FunctionResult *old = pair->of[OLD], *new = pair->of[NEW], *own = new ? new : old;
    Weighed sides[] = {weigh(runs, OLD, old), weigh(runs, NEW, new)};
    FunctionDiff diff = begin_diff(arena, runs, &sides[OLD], &sides[NEW]);
    diff.file = own->file;
    diff.name = own->name;
    diff.line = own->line;
    diff.object = own->object;
    diff.old_name = old && strcmp(old->name, own->name) != 0 ? old->name : NULL;
    if (isnan(sides[OLD].cycles) || isnan(sides[NEW].cycles)) {
        diff.reason = "an imported profile has no cycle counts";
        diff.change = NULL;
        return diff;
    }
    RunChange *change = diff.change;
    change->code = code_change_of(runs, pair);
    change->with_callees = (inclusive_cycles(new) - inclusive_cycles(old)) / runs->cycles[OLD];
    find_effect(runs, pair, sides, change, sums);
    if (ran_same_code(runs, pair))
        settle_retiring(runs, sides, change);
    if (old && new) {
        judge_function(runs, pair, sides, &diff);
    } else {
        diff.reason = pair->is_ambiguous ? "several functions have this name, and it could not be "
                                           "matched with one in the other run"
                      : new              ? "it is only in the new run"
                                         : "it is only in the old run";
        change->is_named = fabs(change->effect.value) >= least_part;
    }
    double weight = fmax(sides[OLD].side.weight, sides[NEW].side.weight);
    diff.is_minor = diff.verdict == VERDICT_UNCLEAR && weight < least_blurred_part;
    return diff;
}

/* ---- The whole run ---- */

/* The margin of what is left once the luck is set aside. */
static double margin_of_effect(const RunPair *runs, const Weighed sides[], const EffectSums *sums,
                               double effect)
{
    if (runs->blur > 0)
        return runs->has_edit ? margin_of(runs, &sides[OLD], &sides[NEW]) : fabs(effect) / 2;
    if (runs->has_edit)
        return hypot(margin_of(runs, &sides[OLD], &sides[NEW]), steady_luck * runs->cycles[OLD]);
    Batches left[SIDE_COUNT] = {0};
    for (int side = OLD; side <= NEW; side++) {
        add_batches(&left[side], sides[side].batches, 1);
        add_batches(&left[side], &sums->lucky[side], -1);
    }
    return batches_margin(&left[OLD], &left[NEW]);
}

const FunctionDiff *effect_of_run(Arena *arena, const RunPair *runs, const EffectSums *sums)
{
    Weighed sides[] = {weigh_total(runs, OLD), weigh_total(runs, NEW)};
    FunctionDiff *total = ARENA_NEW(arena, FunctionDiff, 1);
    *total = begin_diff(arena, runs, &sides[OLD], &sides[NEW]);
    total->file = "";
    total->name = "(the whole run)";
    double difference = sides[NEW].side.cycles - sides[OLD].side.cycles;
    double effect = difference - sums->luck, margin = margin_of_effect(runs, sides, sums, effect);
    RunChange *change = total->change;
    change->effect = as_part(runs, effect, effect - sums->fetch, margin);
    change->luck = sums->luck / runs->cycles[OLD];
    change->code = runs->has_edit ? CHANGE_DIFFERENT : CHANGE_SAME;
    change->is_named = true;
    /* After an edit, some of what passed for luck may be its effect. */
    if (runs->has_edit) {
        Estimate whole = as_part(runs, difference, difference, margin);
        change->effect.low = fmin(change->effect.low, whole.low);
        change->effect.high = fmax(change->effect.high, whole.high);
    }
    total->verdict =
        difference == 0 ? VERDICT_UNCHANGED : verdict_of(change->effect, runs->threshold);
    if (total->verdict == VERDICT_UNCLEAR)
        total->reason = fabs(change->effect.value) < runs->threshold
                            ? "it may or may not reach the threshold"
                            : why_unclear(change->effect, sums->fetch / runs->cycles[OLD], 0);
    return total;
}
