/* Functions are paired only where the match is unambiguous, and judged by their own cycles and the
 * kernel's. If the runs did not do the same work, or their cycles leave out much of it, none is
 * judged. */
#include "diff/run_diff.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "diff/same_work.h"
#include "records/function_names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The least ratios of cycles that sampling noise does not explain. */
static const double least_ratio_simulated = 1.05, least_ratio_counted = 1.1;
static const double unchanged_below = 1.005; /* a ratio of cycles */
static const double least_share = 0.01;      /* of the run, for a function to get a verdict */
/* The least change in system time that matters, as a part of the longer run. Where the
 * code is the same, a busy machine is the likelier cause, and it takes three times as much. */
static const double least_system_share = 0.1;

/* So many timed instructions count as one independent sample of a function's speed. */
enum { TIMED_PER_SAMPLE = 500 };

enum { OLD, NEW };

/* ---- Pairing ---- */

typedef struct {
    const Result *run;
    const char **names; /* in the form that they are now paired by */
    Map name_counts;    /* how many functions have each name */
    Map lines;          /* for each name, a digest of the lines that its functions start on */
    const FunctionResult **partners;
} IndexedRun;

/* What two functions of one name may have in common, surest first. */
typedef enum {
    SAME_TEXT,
    SAME_PATH,
    SAME_FOLDER,
    SAME_FILE,
    SAME_LINE,
    SAME_NAME,

    PAIRING_COUNT
} Pairing;

static size_t look_up(const Map *map, const char *name)
{
    size_t value = 0;
    map_find(map, name, strlen(name), &value);
    return value;
}

typedef const char *NameFormer(Arena *arena, const char *name);

/* `form` is NULL for whole names. A function that has a partner has no short one. */
static void index_names(Arena *arena, IndexedRun *side, NameFormer *form)
{
    side->name_counts = side->lines = (Map){0};
    for (size_t i = 0; i < side->run->functions.count; i++) {
        const FunctionResult *function = &side->run->functions.items[i];
        const char *name = side->names[i] = form ? form(arena, function->name) : function->name;
        if (side->partners[i] && strcmp(name, function->name) != 0)
            continue;
        ++*map_slot(arena, &side->name_counts, name, strlen(name), 0);
        *map_slot(arena, &side->lines, name, strlen(name), 0) +=
            hash_bytes(HASH_START, &function->line, sizeof function->line);
    }
}

static IndexedRun index_run(Arena *arena, const Result *run)
{
    return (IndexedRun){run, ARENA_NEW(arena, const char *, run->functions.count),
                        .partners = ARENA_NEW(arena, const FunctionResult *, run->functions.count)};
}

static const char *last_folder(const char *path)
{
    const char *start = file_name(path);
    start -= start > path;
    while (start > path && start[-1] != '/')
        start--;
    return start;
}

/* NULL if the function cannot be paired in this way. Its line is used only if no function of that
 * name has moved. */
static const char *key_of(Arena *arena, const IndexedRun *side, size_t index, Pairing pairing)
{
    const FunctionResult *function = &side->run->functions.items[index];
    const char *name = side->names[index];
    const char *path = *function->file || !function->object ? function->file : function->object;
    if (side->partners[index])
        return NULL;
    if (pairing == SAME_NAME)
        return look_up(&side->name_counts, name) == 1 ? name : NULL;
    if (pairing == SAME_TEXT)
        return function->excerpt.hash ? arena_format(arena, "%s %s %" PRIx64, name, file_name(path),
                                                     function->excerpt.hash)
                                      : NULL;
    if (pairing == SAME_LINE)
        return arena_format(arena, "%s %s %d %zx", name, file_name(path), function->line,
                            look_up(&side->lines, name));
    return arena_format(arena, "%s %s", name,
                        pairing == SAME_PATH     ? path
                        : pairing == SAME_FOLDER ? last_folder(path)
                                                 : file_name(path));
}

/* Pairs the functions whose key is unique in both runs. */
static void pair_by(IndexedRun sides[2], Pairing pairing)
{
    Arena scratch = {0};
    Map counts[2] = {0}, places = {0};
    for (int side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < sides[side].run->functions.count; i++) {
            const char *key = key_of(&scratch, &sides[side], i, pairing);
            if (key)
                ++*map_slot(&scratch, &counts[side], key, strlen(key), 0);
            if (key && side == OLD)
                map_slot(&scratch, &places, key, strlen(key), i);
        }
    for (size_t i = 0; i < sides[NEW].run->functions.count; i++) {
        const char *key = key_of(&scratch, &sides[NEW], i, pairing);
        if (!key || look_up(&counts[OLD], key) != 1 || look_up(&counts[NEW], key) != 1)
            continue;
        size_t place = look_up(&places, key);
        sides[NEW].partners[i] = &sides[OLD].run->functions.items[place];
        sides[OLD].partners[place] = &sides[NEW].run->functions.items[i];
    }
    arena_free(&scratch);
}

/* ---- Judging ---- */

typedef struct {
    double least_ratio; /* the least ratio that gets a verdict */
    double least;       /* the fewest cycles of a function that gets one */
    bool is_same_code;  /* then a difference within the noise counts as unchanged */
    bool is_simulated;
} Thresholds;

static DiffSide side_of(const Shares *shares, uint64_t cycles, uint64_t kernel_cycles)
{
    return (DiffSide){true, *shares,
                      cycles == COUNT_UNKNOWN ? NAN : (double)(cycles + kernel_cycles)};
}

static DiffSide side_of_function(const FunctionResult *function)
{
    DiffSide side = side_of(&function->shares, function->cycles, function->kernel_cycles);
    side.is_unreliable = function->is_blurred;
    return side;
}

/* The relative standard deviation of a cycle count. Any change to a simulated program, even to its
 * environment, moves its sampling windows, and with them the estimate for the instructions that
 * were not timed. */
static double relative_noise(const Spread *spread, uint64_t samples, uint64_t timed,
                             uint64_t instructions)
{
    double sampling = samples > 0 ? 1 / sqrt((double)samples) : 0;
    if (timed > 0 && timed < instructions)
        sampling =
            (1 - (double)timed / (double)instructions) * sqrt(TIMED_PER_SAMPLE / (double)timed);
    return fmax(spread ? spread->cycles : 0, sampling);
}

/* The kernel's cycles are not sampled. */
static double sampled_part(uint64_t cycles, uint64_t kernel_cycles)
{
    return kernel_cycles ? (double)cycles / (double)(cycles + kernel_cycles) : 1;
}

static double function_noise(const FunctionResult *function)
{
    return sampled_part(function->cycles, function->kernel_cycles) *
           relative_noise(function->spread, function->samples, function->detailed_instructions,
                          function->instructions);
}

static double total_noise(const RunTotal *total)
{
    return sampled_part(total->cycles, total->kernel_cycles) *
           relative_noise(total->spread, total->samples, total->detailed_instructions,
                          total->instructions);
}

static double without_fetch(const DiffSide *side, uint64_t kernel_cycles)
{
    return side->cycles - side->shares.of[SHARE_FRONT_END] * (side->cycles - (double)kernel_cycles);
}

/* What a simulated run knows of some code beside its cycles. */
typedef struct {
    uint64_t instructions, kernel_cycles;
} ExactCounts;

/* Any edit moves the code after it, and on some cores that alone changes how fast it is fetched. */
static void withhold_if_only_moved(FunctionDiff *diff, const Thresholds *thresholds,
                                   ExactCounts old, ExactCounts new)
{
    const double same_work = 0.01;
    double speedup = without_fetch(&diff->before, old.kernel_cycles) /
                     without_fetch(&diff->after, new.kernel_cycles);
    bool holds =
        (diff->verdict == VERDICT_FASTER ? speedup : 1 / speedup) >= thresholds->least_ratio;
    if ((diff->verdict != VERDICT_FASTER && diff->verdict != VERDICT_SLOWER) || holds ||
        !thresholds->is_simulated ||
        fabs((double)new.instructions - (double)old.instructions) >
            same_work * (double)old.instructions)
        return;
    diff->verdict = VERDICT_UNCLEAR;
    diff->reason =
        "only its Front-End time differs, which depends on where the linker put the code";
}

static void judge(FunctionDiff *diff, const Thresholds *thresholds, double noise)
{
    diff->best_case_speedup = diff->speedup = NAN;
    if (diff->before.is_known && diff->after.is_known)
        diff->speedup = diff->before.cycles / diff->after.cycles;
    double ratio = fmax(diff->speedup, 1 / diff->speedup);
    bool is_clear = ratio >= fmax(thresholds->least_ratio, 1 + 3 * noise);
    bool is_small = fmax(diff->before.cycles, diff->after.cycles) < thresholds->least;
    /* The alignment of its data can move a small function's cycles too. */
    bool is_slight =
        !is_small && fabs(diff->after.cycles - diff->before.cycles) < thresholds->least;
    if (!diff->before.is_known || !diff->after.is_known)
        diff->reason =
            diff->after.is_known ? "it is only in the new run" : "it is only in the old run";
    else if (isnan(diff->before.cycles) || isnan(diff->after.cycles))
        diff->reason = "an imported profile has no cycle counts";
    else if (ratio < unchanged_below || diff->before.cycles == diff->after.cycles ||
             (thresholds->is_same_code && (!is_clear || is_slight)))
        diff->verdict = VERDICT_UNCHANGED;
    else if (is_small)
        diff->reason = "it is too small a part of the run";
    else if (!is_clear)
        diff->reason = "the difference is within the noise";
    else
        diff->verdict = diff->speedup > 1 ? VERDICT_FASTER : VERDICT_SLOWER;
    diff->verdict = diff->reason ? VERDICT_UNCLEAR : diff->verdict;
    diff->is_minor = diff->reason && is_small;
}

static FunctionDiff judge_function(const Thresholds *thresholds, const IndexedRun sides[2],
                                   int side, size_t index)
{
    const FunctionResult *own = &sides[side].run->functions.items[index];
    const FunctionResult *other = sides[side].partners[index];
    FunctionDiff diff = {own->file, own->name, own->line};
    *(side == NEW ? &diff.after : &diff.before) = side_of_function(own);
    if (other)
        diff.before = side_of_function(other);
    judge(&diff, thresholds, other ? hypot(function_noise(own), function_noise(other)) : 0);
    if (other)
        withhold_if_only_moved(&diff, thresholds,
                               (ExactCounts){other->instructions, other->kernel_cycles},
                               (ExactCounts){own->instructions, own->kernel_cycles});
    if (!other && look_up(&sides[!side].name_counts, sides[side].names[index]) > 0)
        diff.reason = "several functions have this name, and it could not be matched with one in "
                      "the other run";
    return diff;
}

static void judge_functions(Arena *arena, const Thresholds *thresholds, const Result *old,
                            const Result *new, Diff *diff)
{
    IndexedRun sides[] = {index_run(arena, old), index_run(arena, new)};
    /* A function is still the same one after its parameters or its types have changed. */
    static NameFormer *const forms[] = {NULL, name_shorten_instance, name_shorten};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        index_names(arena, &sides[OLD], forms[i]);
        index_names(arena, &sides[NEW], forms[i]);
        for (Pairing pairing = 0; pairing < PAIRING_COUNT; pairing++)
            pair_by(sides, pairing);
    }
    for (int side = NEW; side >= OLD; side--)
        for (size_t i = 0; i < sides[side].run->functions.count; i++)
            if (side == NEW || !sides[OLD].partners[i])
                LIST_PUSH(arena, &diff->functions, judge_function(thresholds, sides, side, i));
}

static const FunctionDiff *judge_total(Arena *arena, Thresholds thresholds, const RunTotal *old,
                                       const RunTotal *new)
{
    FunctionDiff *total = ARENA_NEW(arena, FunctionDiff, 1);
    *total = (FunctionDiff){"", "(the whole run)", 0,
                            side_of(&old->shares, old->cycles, old->kernel_cycles),
                            side_of(&new->shares, new->cycles, new->kernel_cycles)};
    thresholds.least = 0;
    judge(total, &thresholds, hypot(total_noise(old), total_noise(new)));
    withhold_if_only_moved(total, &thresholds, (ExactCounts){old->instructions, old->kernel_cycles},
                           (ExactCounts){new->instructions, new->kernel_cycles});
    return total;
}

static double whole_seconds(const SystemTime *time)
{
    return time->weight > 0 ? time->seconds / time->weight : 0;
}

/* Counted cycles are of user mode only. Warns unless the verdict would be the same with system time
 * included. */
static void weigh_system_time(Arena *arena, const Thresholds *thresholds, const SystemTime *old,
                              const SystemTime *new, Diff *diff)
{
    if (!old || !new)
        return;
    double least =
        fmax(SYSTEM_TIME_FLOOR, least_system_share * fmax(whole_seconds(old), whole_seconds(new)));
    if (fabs(new->seconds - old->seconds) < (thresholds->is_same_code ? 3 : 1) * least)
        return;
    double speedup = diff->total->speedup * (1 - new->weight) / (1 - old->weight);
    Verdict verdict = diff->total->verdict;
    if (!(verdict == VERDICT_FASTER && speedup >= thresholds->least_ratio) &&
        !(verdict == VERDICT_SLOWER && 1 / speedup >= thresholds->least_ratio))
        diff_warn(
            arena, diff, "different_system_time",
            "The system time went from %.3f s to %.3f s, which the cycle counts do not include.",
            old->seconds, new->seconds);
}

static FunctionDiff without_verdict(FunctionDiff diff)
{
    diff.verdict = VERDICT_UNCLEAR;
    diff.speedup = NAN;
    diff.before.is_unreliable = diff.after.is_unreliable = true;
    diff.reason = "a warning shows that the runs cannot be compared";
    return diff;
}

static void withhold_if_unfit(Arena *arena, const StringList *accepted, Diff *diff)
{
    for (size_t i = 0; i < diff->warnings.count; i++) {
        DiffWarning *warning = &diff->warnings.items[i];
        warning->is_unfit &= !warning_is_accepted(warning->kind, accepted);
        diff->is_withheld |= warning->is_unfit;
    }
    for (size_t i = 0; diff->is_withheld && i < diff->functions.count; i++)
        diff->functions.items[i] = without_verdict(diff->functions.items[i]);
    if (diff->is_withheld && diff->total) {
        FunctionDiff *total = ARENA_NEW(arena, FunctionDiff, 1);
        *total = without_verdict(*diff->total);
        diff->total = total;
    }
}

static double total_cycles(const Result *result)
{
    double total = 0;
    for (size_t i = 0; i < result->functions.count; i++)
        if (result->functions.items[i].cycles != COUNT_UNKNOWN)
            total += (double)result->functions.items[i].cycles;
    return result->total ? (double)(result->total->cycles + result->total->kernel_cycles) : total;
}

static bool check_alike(const Result *old, const Result *new, Error *error)
{
    if (result_origin(old) == ORIGIN_PREDICTED || result_origin(new) == ORIGIN_PREDICTED) {
        error_set(error, "a forecast has no costs to compare");
        return error_hint(
            error, "give the two C files, or two results of `perfcast measure -o FILE.json`");
    }
    if (result_origin(old) == ORIGIN_CLOCK || result_origin(new) == ORIGIN_CLOCK) {
        error_set(error, "one run by the clock is too noisy for a verdict");
        return error_hint(error, "measure both with --backend simulated");
    }
    if (result_origin(old) != result_origin(new) || strcmp(old->cpu, new->cpu) != 0)
        return error_set(error, "the old result is %s for %s, but the new one is %s for %s",
                         origin_name(result_origin(old)), old->cpu, origin_name(result_origin(new)),
                         new->cpu);
    if (old->partial || new->partial)
        return error_set(error, "the %s run was interrupted, so it did less work",
                         old->partial ? "old" : "new");
    return strcmp(old->inside ? old->inside : "", new->inside ? new->inside : "") == 0 ||
           error_set(error, "the runs were not measured with the same --function");
}

bool run_diff_compare(Arena *arena, const Result *old, const Result *new,
                      const StringList *accepted, Diff *diff, Error *error)
{
    if (!check_alike(old, new, error))
        return false;
    *diff = (Diff){new->cpu, result_origin(new)};
    same_work_check(arena, old, new, diff);
    Thresholds thresholds = {
        diff->origin == ORIGIN_SIMULATED ? least_ratio_simulated : least_ratio_counted,
        least_share * fmax(total_cycles(old), total_cycles(new)), runs_share_code(old, new),
        diff->origin == ORIGIN_SIMULATED && result_has_kernel(new)};
    judge_functions(arena, &thresholds, old, new, diff);
    if (old->total && new->total) {
        diff->total = judge_total(arena, thresholds, old->total, new->total);
        weigh_system_time(arena, &thresholds, old->total->system_time, new->total->system_time,
                          diff);
    }
    withhold_if_unfit(arena, accepted, diff);
    return true;
}
