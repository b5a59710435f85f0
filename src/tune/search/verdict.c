/* The finalist, both levels and the control are variants of the harness. The number of rounds never
 * depends on their results. */
#include "tune/search/verdict.h"

#include "base/clock.h"
#include "base/progress.h"
#include "timing/harness.h"

#include <math.h>

enum { USUAL_ROUNDS = 14, MOST_ROUNDS = 40, PART_ROUNDS = 10, MOST_ATTEMPTS = 3 };
/* A part is a group of the finalist's flags. It has two variants: with the group, and without. */
enum { O2 = VARIANT_BASELINE, CONTROL = VARIANT_CONTROL, O3, FINALIST, FIRST_PART };
enum { ESSENTIAL_VARIANTS = 3 };        /* the levels and the finalist */
static const double least_gain = 1.005; /* that the whole interval must be above */
static const double wanted_error = 0.003, most_disturbed = 0.1;
static const Estimate untimed = {NAN, NAN, NAN};

typedef struct {
    Tuner *tuner;
    size_t *candidates; /* for each variant; or NONE */
    size_t count;
    Harness harness;
    double reserved_runs; /* that must still fit in the budget if an attempt is repeated */
} FinalRounds;

static double wanted_rounds(const Tuner *tuner)
{
    return fmin(fmax(2 * pow(tuner->history.noise / wanted_error, 2), USUAL_ROUNDS), MOST_ROUNDS);
}

double verdict_least_seconds(const Tuner *tuner)
{
    return FEWEST_FOR_INTERVAL * ESSENTIAL_VARIANTS * tuner_run_seconds(tuner);
}

double verdict_full_seconds(const Tuner *tuner)
{
    return (wanted_rounds(tuner) * FIRST_PART + PART_ROUNDS * 5) * 1.3 * tuner_run_seconds(tuner);
}

/* Two variants may share a binary, and if it fails for one it is dropped for both. */
static bool is_in(const FinalRounds *final, size_t variant)
{
    size_t candidate = final->candidates[variant];
    const TunedBinary *binary =
        candidate == NONE ? NULL : history_binary(&final->tuner->history, candidate);
    return binary && binary->state == TIMING_TIMED && binary->is_stored;
}

static bool will_run(const FinalRounds *final, size_t variant)
{
    return is_in(final, variant) && !final->harness.variants[variant].sits_out;
}

/* Whether `runs` more fit before the deadline. */
static bool fits(const Tuner *tuner, double runs)
{
    return clock_seconds() + runs * tuner_run_seconds(tuner) < tuner->budget.deadline;
}

/* The cost of the next round, in runs at -O2. A printed time says nothing about that cost. */
static double round_cost(const FinalRounds *final)
{
    const Tuner *tuner = final->tuner;
    double baseline = history_binary(&tuner->history, tuner->levels[LEVEL_O2])->score, runs = 0;
    for (size_t i = 0; i < final->count; i++) {
        if (!will_run(final, i))
            continue;
        double score = history_binary(&tuner->history, final->candidates[i])->score;
        runs += tuner->runner.time_pattern ? 1 : fmax(exp(score - baseline), 0.25);
    }
    return runs;
}

static bool rounds_fit(const FinalRounds *final, int rounds)
{
    return fits(final->tuner, rounds * round_cost(final));
}

static bool run_attempt(void *context, Attempt *attempt, Error *error)
{
    FinalRounds *final = context;
    Tuner *tuner = final->tuner;
    attempt->is_skipped = !is_in(final, attempt->variant);
    if (attempt->is_skipped)
        return true;
    size_t binary = tuner->history.candidates.items[final->candidates[attempt->variant]].binary;
    RunTimes timing;
    if (!tuner_time(tuner->arena, tuner, binary, &timing, error))
        return false;
    for (size_t i = 0; i < tuner->runner.count; i++)
        attempt->times[i].seconds = timing.seconds[i];
    attempt->state = timing.state;
    attempt->disturbed = timing.disturbed;
    attempt->is_skipped = timing.is_cut;
    attempt->is_last = !fits(tuner, final->reserved_runs + 1);
    return true;
}

static void leave_out_parts(FinalRounds *final)
{
    for (size_t i = FIRST_PART; i < final->count; i++)
        final->harness.variants[i].sits_out = true;
}

/* If time is short, the parts are left out first, and then the control. */
static bool run_rounds(FinalRounds *final, Error *error)
{
    Tuner *tuner = final->tuner;
    if (!rounds_fit(final, FEWEST_FOR_INTERVAL)) {
        leave_out_parts(final);
        final->harness.variants[CONTROL].sits_out = !rounds_fit(final, FEWEST_FOR_INTERVAL);
    }
    for (size_t i = 0; i < final->count; i++)
        if (will_run(final, i))
            history_binary(&tuner->history, final->candidates[i])->checks = 0;
    int rounds = (int)wanted_rounds(tuner);
    for (int round = 0; round < rounds; round++) {
        bool is_optional = round >= FEWEST_FOR_INTERVAL;
        if (is_optional && (round >= PART_ROUNDS || !rounds_fit(final, 4)))
            leave_out_parts(final);
        if (is_optional && !rounds_fit(final, 1))
            break;
        progress_status("timing afresh: round %d of %d", round + 1, rounds);
        final->reserved_runs = round_cost(final) * fmax(FEWEST_FOR_INTERVAL + 2 - round, 1);
        if (!harness_run_round(&final->harness, error))
            return false;
    }
    return true;
}

static Estimate speedup(const FinalRounds *final, size_t variant, size_t other, size_t workload)
{
    return is_in(final, variant) && is_in(final, other)
               ? harness_speedup(&final->harness, variant, other, workload)
               : untimed;
}

static TunedSet describe(const FinalRounds *final, size_t variant)
{
    return (TunedSet){
        tuner_whole_set(final->tuner->arena, final->tuner, final->candidates[variant]),
        harness_seconds(&final->harness, variant),
        variant == FINALIST ? untimed : speedup(final, FINALIST, variant, ALL_WORKLOADS)};
}

/* Shares add up to 1, unless some flags were not timed apart: those get what the others leave. */
static void describe_parts(const FinalRounds *final, const TrimResult *trimmed, Tuning *tuning)
{
    const Tuner *tuner = final->tuner;
    double total = 0;
    for (size_t i = 0; i < trimmed->groups.count; i++) {
        const FlagGroup *group = &trimmed->groups.items[i];
        size_t with = FIRST_PART + 2 * i;
        TunedFlag part = {
            "", NULL,
            speedup(final, is_in(final, with) ? with : FINALIST, with + 1, ALL_WORKLOADS)};
        for (size_t j = 0; j < group->choices.count; j++)
            part.flags = arena_format(tuner->arena, "%s%s%s", part.flags, j ? " " : "",
                                      tuner->space.items[group->choices.items[j]].flags);
        if (!isnan(part.speedup.value))
            part.without = tuner_whole_set(tuner->arena, tuner, group->without);
        part.share = part.without ? fmax(log(part.speedup.value), 0) : NAN;
        total += part.without ? part.share : 0;
        if (group->choices.count > 0)
            LIST_PUSH(tuner->arena, &tuning->parts, part);
    }
    TunedFlag *parts = tuning->parts.items;
    bool is_on_o2 = tuner->history.candidates.items[trimmed->winner].selection.has[LEVEL_CHOICE];
    for (size_t i = 0; i < tuning->parts.count; i++)
        if (!parts[i].without)
            total =
                fmax(total, log(speedup(final, FINALIST, is_on_o2 ? O2 : O3, ALL_WORKLOADS).value));
    for (size_t i = 0; i < tuning->parts.count; i++) {
        parts[i].share /= total;
        for (size_t j = i;
             j > 0 && (isnan(parts[j - 1].share) || parts[j].share > parts[j - 1].share); j--) {
            TunedFlag moved = parts[j];
            parts[j] = parts[j - 1];
            parts[j - 1] = moved;
        }
    }
}

static void describe_workloads(const FinalRounds *final, size_t level, Tuning *tuning)
{
    Tuner *tuner = final->tuner;
    for (size_t i = 0; i < tuner->runner.count; i++) {
        TunedWorkload workload = {tuner->runner.workloads[i].script,
                                  speedup(final, FINALIST, level, i)};
        LIST_PUSH(tuner->arena, &tuning->workloads, workload);
        if (workload.speedup.high < 1 / least_gain)
            TUNER_NOTE(tuner, "These flags slow `%s`, though they win on the whole.",
                       workload.command);
    }
}

static FinalRounds choose_variants(Tuner *tuner, const TrimResult *trimmed)
{
    size_t count = FIRST_PART + 2 * trimmed->groups.count;
    size_t *candidates = ARENA_NEW(tuner->arena, size_t, count);
    const History *history = &tuner->history;
    const TunedBinary *winner = history_binary(history, trimmed->winner);
    candidates[O2] = candidates[CONTROL] = tuner->levels[LEVEL_O2];
    candidates[O3] = tuner->levels[LEVEL_O3];
    bool is_level = winner == history_binary(history, candidates[O2]) ||
                    winner == history_binary(history, candidates[O3]);
    candidates[FINALIST] = is_level ? NONE : trimmed->winner;
    for (size_t i = 0; i < trimmed->groups.count; i++) {
        const FlagGroup *group = &trimmed->groups.items[i];
        bool runs = !is_level && group->choices.count > 0 && group->without != NONE &&
                    tuned_binary_is_timed(history_binary(history, group->with));
        candidates[FIRST_PART + 2 * i] =
            runs && group->with != trimmed->winner ? group->with : NONE;
        candidates[FIRST_PART + 2 * i + 1] = runs ? group->without : NONE;
    }
    return (FinalRounds){tuner, candidates, count};
}

void verdict_decide(Arena *arena, Tuning *tuning)
{
    const char *finalist = tuning->finalist.flags;
    Estimate control = tuning->control;
    tuning->control_failed = harness_control_failed(control, least_gain);
    tuning->is_gain = !tuning->control_failed;
    for (size_t i = 0; i < tuning->levels.count; i++)
        tuning->is_gain = tuning->is_gain && tuning->levels.items[i].speedup.low > least_gain;
    if (tuning->control_failed)
        tuning_warn(arena, tuning, TUNING_CONTROL_FAILED,
                    "The control failed: -O2 differed from itself, so no gain is claimed%s%s. Run "
                    "the same command again on a quieter machine.",
                    finalist ? " for " : "", finalist ? finalist : "");
    if (isnan(control.value))
        tuning_warn(
            arena, tuning, TUNING_NO_CONTROL,
            "There was no time for the control, -O2 against itself. Give it a larger budget.");
}

bool verdict_reach(Tuner *tuner, const TrimResult *trimmed, Tuning *tuning, size_t *chosen,
                   size_t *plain, Error *error)
{
    FinalRounds final = choose_variants(tuner, trimmed);
    final.harness = harness_create(tuner->arena,
                                   (HarnessOptions){final.count, tuner->runner.count,
                                                    .most_attempts = MOST_ATTEMPTS, most_disturbed,
                                                    &tuner->random, run_attempt, &final});
    if (!run_rounds(&final, error))
        return false;
    tuning->rounds = (int) final.harness.variants[O2].rounds.count;
    if (tuning->rounds < FEWEST_FOR_INTERVAL) {
        error_set(error, "the budget ran out before the result could be confirmed");
        return error_hint(error, "run it again with a larger --budget; it goes on from here");
    }
    const History *history = &tuner->history;
    bool differ = history_binary(history, tuner->levels[LEVEL_O2]) !=
                  history_binary(history, tuner->levels[LEVEL_O3]);
    size_t level = differ && speedup(&final, O3, O2, ALL_WORKLOADS).value > 1 ? O3 : O2;
    tuning->control = speedup(&final, CONTROL, O2, ALL_WORKLOADS);
    LIST_PUSH(tuner->arena, &tuning->levels, describe(&final, O2));
    if (is_in(&final, O3))
        LIST_PUSH(tuner->arena, &tuning->levels, describe(&final, O3));
    if (is_in(&final, FINALIST))
        tuning->finalist = describe(&final, FINALIST);
    verdict_decide(tuner->arena, tuning);
    if (tuning->is_gain) {
        describe_parts(&final, trimmed, tuning);
        describe_workloads(&final, level, tuning);
    }
    *plain = final.candidates[level];
    *chosen = tuning->is_gain ? final.candidates[FINALIST] : *plain;
    return true;
}
