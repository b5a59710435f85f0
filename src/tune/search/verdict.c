/* Every round runs each entrant once, in a new order, and a speed-up is the centre of the rounds'
 * ratios. The number of rounds never depends on how they come out. A disturbed run is made again,
 * which is fair since a probe tells that, and not the time. */
#include "tune/search/verdict.h"

#include "base/clock.h"
#include "base/progress.h"

#include <math.h>

enum { USUAL_ROUNDS = 14, MOST_ROUNDS = 40, PART_ROUNDS = 10, TRIES = 3 };
enum { O2, O3, FINALIST, CONTROL, FIRST_PART }; /* each part has two: with it and without */
static const double least_gain = 1.005;         /* that the whole interval must be above */
static const double wanted_error = 0.003, most_disturbed = 0.1;
static const Estimate untimed = {NAN, NAN, NAN};

typedef struct {
    size_t candidate; /* or NONE */
    int rounds;       /* that it has run in */
    double times[MOST_ROUNDS];
    const double *seconds[MOST_ROUNDS]; /* of each workload */
} Entrant;

typedef struct {
    Tuner *tuner;
    Entrant *entrants;
    size_t count;
} Final;

static double wanted_rounds(const Tuner *tuner)
{
    return fmin(fmax(2 * pow(tuner->history.noise / wanted_error, 2), USUAL_ROUNDS), MOST_ROUNDS);
}

double verdict_least_seconds(const Tuner *tuner)
{
    return FEWEST_FOR_INTERVAL * CONTROL * tuner_run_seconds(tuner);
}

double verdict_full_seconds(const Tuner *tuner)
{
    return (wanted_rounds(tuner) * FIRST_PART + PART_ROUNDS * 5) * 1.3 * tuner_run_seconds(tuner);
}

static bool is_in(const Final *final, size_t entrant)
{
    size_t candidate = final->entrants[entrant].candidate;
    const TunedBinary *binary =
        candidate == NONE ? NULL : history_binary(&final->tuner->history, candidate);
    return binary && binary->state == TIMING_TIMED && binary->is_stored;
}

/* Whether `runs` more fit before the deadline. */
static bool fits(const Tuner *tuner, double runs)
{
    return clock_seconds() + runs * tuner_run_seconds(tuner) < tuner->budget.deadline;
}

/* What a round of the first `count` entrants takes, in runs at -O2. A printed time does not tell.
 */
static double round_cost(const Final *final, size_t count)
{
    const Tuner *tuner = final->tuner;
    double baseline = history_binary(&tuner->history, tuner->levels[LEVEL_O2])->score, runs = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_in(final, i))
            continue;
        double score = history_binary(&tuner->history, final->entrants[i].candidate)->score;
        runs += tuner->runner.time_pattern ? 1 : fmax(exp(score - baseline), 0.25);
    }
    return runs;
}

/* `owed` runs must still fit after this one. */
static bool run_entrant(Final *final, Entrant *entrant, double owed, Error *error)
{
    Tuner *tuner = final->tuner;
    RunTimes timing;
    int tries = 0;
    do {
        if (!tuner_time(tuner->arena, tuner,
                        tuner->history.candidates.items[entrant->candidate].binary, &timing, error))
            return false;
    } while (timing.state == TIMING_TIMED && timing.disturbed > most_disturbed && ++tries < TRIES &&
             fits(tuner, owed + 1));
    if (timing.state == TIMING_TIMED) {
        entrant->times[entrant->rounds] = timing.time;
        entrant->seconds[entrant->rounds++] = timing.seconds;
    }
    return true;
}

/* Where time is short the parts are left out, and then the control. */
static bool run_rounds(Final *final, Error *error)
{
    Tuner *tuner = final->tuner;
    size_t *order = ARENA_NEW(tuner->arena, size_t, final->count), most = final->count;
    if (!fits(tuner, FEWEST_FOR_INTERVAL * round_cost(final, most)))
        most =
            fits(tuner, FEWEST_FOR_INTERVAL * round_cost(final, FIRST_PART)) ? FIRST_PART : CONTROL;
    for (size_t i = 0; i < most; i++)
        if (is_in(final, i))
            history_binary(&tuner->history, final->entrants[i].candidate)->checks = 0;
    int rounds = (int)wanted_rounds(tuner);
    for (int round = 0; round < rounds; round++) {
        bool has_parts = round < FEWEST_FOR_INTERVAL ||
                         (round < PART_ROUNDS && fits(tuner, 4 * round_cost(final, most)));
        size_t count = most = has_parts || most < FIRST_PART ? most : FIRST_PART;
        if (round >= FEWEST_FOR_INTERVAL && !fits(tuner, round_cost(final, count)))
            break;
        for (size_t i = 0; i < count; i++)
            order[i] = i;
        random_shuffle(&tuner->random, order, count);
        progress_status("timing afresh: round %d of %d", round + 1, rounds);
        double owed = round_cost(final, count) * fmax(FEWEST_FOR_INTERVAL + 2 - round, 1);
        for (size_t i = 0; i < count; i++)
            if (is_in(final, order[i]) &&
                !run_entrant(final, &final->entrants[order[i]], owed, error))
                return false;
    }
    return true;
}

/* Of `entrant` over `other`, on one workload or on all for NONE. */
static Estimate speedup(const Final *final, size_t entrant, size_t other, size_t workload)
{
    const Entrant *a = &final->entrants[entrant], *b = &final->entrants[other];
    int rounds = a->rounds < b->rounds ? a->rounds : b->rounds;
    if (rounds < FEWEST_FOR_INTERVAL || !is_in(final, entrant) || !is_in(final, other))
        return untimed;
    double gains[MOST_ROUNDS];
    for (int i = 0; i < rounds; i++)
        gains[i] = workload == NONE ? b->times[i] - a->times[i]
                                    : log(b->seconds[i][workload] / a->seconds[i][workload]);
    Estimate gain = robust_centre(gains, (size_t)rounds);
    return (Estimate){exp(gain.value), exp(gain.low), exp(gain.high)};
}

static TunedSet describe(const Final *final, size_t entrant)
{
    Entrant own = final->entrants[entrant];
    return (TunedSet){final->tuner->history.candidates.items[own.candidate].flags,
                      own.rounds ? exp(quantile(own.times, (size_t)own.rounds, 0.5)) : NAN,
                      entrant == FINALIST ? untimed : speedup(final, FINALIST, entrant, NONE)};
}

/* Shares add up to 1, unless some flags were not timed apart: those get what the others leave. */
static void describe_parts(const Final *final, const Trimmed *trimmed, Tuning *tuning)
{
    const Tuner *tuner = final->tuner;
    double total = 0;
    for (size_t i = 0; i < trimmed->groups.count; i++) {
        const FlagGroup *group = &trimmed->groups.items[i];
        size_t with = FIRST_PART + 2 * i;
        TunedFlag part = {"", NULL,
                          speedup(final, is_in(final, with) ? with : FINALIST, with + 1, NONE)};
        for (size_t j = 0; j < group->choices.count; j++)
            part.flags = arena_format(tuner->arena, "%s%s%s", part.flags, j ? " " : "",
                                      tuner->space.items[group->choices.items[j]].flags);
        if (!isnan(part.speedup.value))
            part.without = tuner->history.candidates.items[group->without].flags;
        part.share = part.without ? fmax(log(part.speedup.value), 0) : NAN;
        total += part.without ? part.share : 0;
        if (group->choices.count > 0)
            LIST_PUSH(tuner->arena, &tuning->parts, part);
    }
    TunedFlag *parts = tuning->parts.items;
    bool is_on_o2 = tuner->history.candidates.items[trimmed->winner].selection.has[LEVEL_CHOICE];
    for (size_t i = 0; i < tuning->parts.count; i++)
        if (!parts[i].without)
            total = fmax(total, log(speedup(final, FINALIST, is_on_o2 ? O2 : O3, NONE).value));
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

static void describe_workloads(const Final *final, size_t level, Tuning *tuning)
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

static Final enter(Tuner *tuner, const Trimmed *trimmed)
{
    size_t count = FIRST_PART + 2 * trimmed->groups.count;
    Entrant *entrants = ARENA_NEW(tuner->arena, Entrant, count);
    const History *history = &tuner->history;
    const TunedBinary *winner = history_binary(history, trimmed->winner);
    entrants[O2].candidate = entrants[CONTROL].candidate = tuner->levels[LEVEL_O2];
    entrants[O3].candidate = tuner->levels[LEVEL_O3];
    bool is_level = winner == history_binary(history, entrants[O2].candidate) ||
                    winner == history_binary(history, entrants[O3].candidate);
    entrants[FINALIST].candidate = is_level ? NONE : trimmed->winner;
    for (size_t i = 0; i < trimmed->groups.count; i++) {
        const FlagGroup *group = &trimmed->groups.items[i];
        bool runs = !is_level && group->choices.count > 0 && group->without != NONE &&
                    tuned_binary_is_timed(history_binary(history, group->with));
        entrants[FIRST_PART + 2 * i].candidate =
            runs && group->with != trimmed->winner ? group->with : NONE;
        entrants[FIRST_PART + 2 * i + 1].candidate = runs ? group->without : NONE;
    }
    return (Final){tuner, entrants, count};
}

/* The control fails by the rule by which a finalist wins. */
void verdict_decide(Arena *arena, Tuning *tuning)
{
    const char *finalist = tuning->finalist.flags;
    Estimate control = tuning->control;
    tuning->control_failed = control.low > least_gain || control.high < 1 / least_gain;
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

bool verdict_reach(Tuner *tuner, const Trimmed *trimmed, Tuning *tuning, size_t *chosen,
                   Error *error)
{
    Final final = enter(tuner, trimmed);
    if (!run_rounds(&final, error))
        return false;
    tuning->rounds = final.entrants[O2].rounds;
    if (tuning->rounds < FEWEST_FOR_INTERVAL) {
        error_set(error, "the budget ran out before the result could be confirmed");
        return error_hint(error, "run it again with a larger --budget; it goes on from here");
    }
    const History *history = &tuner->history;
    bool differ = history_binary(history, tuner->levels[LEVEL_O2]) !=
                  history_binary(history, tuner->levels[LEVEL_O3]);
    size_t level = differ && speedup(&final, O3, O2, NONE).value > 1 ? O3 : O2;
    tuning->control = speedup(&final, CONTROL, O2, NONE);
    for (size_t i = O2; i <= O3; i++)
        if (is_in(&final, i))
            LIST_PUSH(tuner->arena, &tuning->levels, describe(&final, i));
    if (is_in(&final, FINALIST))
        tuning->finalist = describe(&final, FINALIST);
    verdict_decide(tuner->arena, tuning);
    if (tuning->is_gain) {
        describe_parts(&final, trimmed, tuning);
        describe_workloads(&final, level, tuning);
    }
    *chosen = final.entrants[tuning->is_gain ? FINALIST : level].candidate;
    return true;
}
