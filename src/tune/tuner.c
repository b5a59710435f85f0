#include "tune/tuner.h"

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "tune/space/set_parts.h"

#include <limits.h>
#include <math.h>

enum { RUNS_A_CANDIDATE = 4, CHECKED_RUNS = 2, KEPT_LEADERS = 8 };
static const double waiting_share = 0.015;  /* of the time, spent waiting for quiet */
static const double overhead_share = 0.035; /* of the budget */
static const double reportable_gain = 0.01; /* a smaller one prints no progress line */

Spent tuner_spent(const Tuner *tuner)
{
    return (Spent){clock_seconds() - tuner->budget.start, tuner->budget.builds};
}

bool tuner_has_spare_time(const Tuner *tuner)
{
    double session = clock_seconds() - tuner->budget.session_start;
    double own = session - tuner->budget.building - tuner->runner.running;
    return own < overhead_share * (tuner->request->seconds + session) / 2;
}

void budget_count_builds(Budget *budget, int count, double seconds)
{
    double each = seconds / count;
    budget->building += seconds;
    budget->recent_build = budget->recent_build > 0 ? (budget->recent_build + each) / 2 : each;
}

double tuner_run_seconds(const Tuner *tuner)
{
    double seconds = 0;
    for (size_t i = 0; i < tuner->runner.count; i++)
        seconds += 1.1 * tuner->runner.workloads[i].seconds + 0.002;
    return fmax(seconds, tuner->budget.pass_seconds);
}

double tuner_candidate_seconds(const Tuner *tuner, double build)
{
    return build + RUNS_A_CANDIDATE * tuner_run_seconds(tuner);
}

int tuner_candidates_left(const Tuner *tuner)
{
    double each = tuner_candidate_seconds(tuner, tuner->budget.recent_build);
    int kept = 1 + tuner->is_partial;
    double builds =
        tuner->request->builds ? tuner->request->builds - kept - tuner->budget.builds : INT_MAX;
    return (int)fmax(0, fmin(builds, (tuner->budget.deadline - clock_seconds()) / each));
}

size_t tuner_batch_size(const Tuner *tuner)
{
    int most = tuner->rebuilder ? tuner->request->threads : 1;
    return (size_t)fmax(1, fmin(fmin(most, LARGEST_BATCH), tuner_candidates_left(tuner)));
}

const char *tuner_whole_set(Arena *arena, const Tuner *tuner, size_t candidate)
{
    Selection whole = tuner->history.candidates.items[candidate].selection;
    whole.has[tuner_partial_choice(tuner)] = false;
    return selection_flags(arena, &tuner->space, &whole);
}

void tuner_note_failure(Tuner *tuner, const char *flags, const char *reason)
{
    if (!tuner->first_failure)
        tuner->first_failure = arena_string(tuner->arena, reason);
    if (tuner->request->verbose)
        progress_note("dropped %s: %s", flags, reason);
}

/* ---- Running ---- */

static const char *flags_of(const History *history, size_t binary)
{
    const Candidate *candidate = history->candidates.items;
    while (candidate->binary != binary)
        candidate++;
    return candidate->flags;
}

bool tuner_install(Tuner *tuner, size_t binary, Error *error)
{
    const History *history = &tuner->history;
    Arena scratch = {0};
    StringList settings = set_parts(&scratch, flags_of(history, binary)).environment;
    runner_set_environment(&tuner->runner, &settings);
    arena_free(&scratch);
    return artifacts_install(&tuner->artifacts, history->binaries.items[binary].hash, error);
}

static bool run_pass(Arena *arena, Tuner *tuner, const TunedBinary *own, unsigned kind,
                     RunTimes *timing, Error *error)
{
    Budget *budget = &tuner->budget;
    bool is_baseline = own == history_binary(&tuner->history, tuner->levels[LEVEL_O2]);
    double start = clock_seconds(), patience = tuner->runner.patience;
    if (!tuner_install(tuner, (size_t)(own - tuner->history.binaries.items), error) ||
        !runner_pass(arena, &tuner->runner, kind | (is_baseline ? PASS_BASELINE : 0),
                     budget->deadline, timing, error))
        return false;
    double seconds = clock_seconds() - start - fmax(patience - fmax(tuner->runner.patience, 0), 0);
    if (is_baseline && kind & PASS_TIMED)
        budget->pass_seconds += (seconds - budget->pass_seconds) / 2;
    return true;
}

static bool vet_and_time(Arena *arena, Tuner *tuner, TunedBinary *own, RunTimes *timing,
                         Error *error)
{
    if (!own->is_vetted && tuner->workspace.watches) {
        if (!run_pass(arena, tuner, own, PASS_CHECKED, timing, error))
            return false;
        if (timing->state != TIMING_TIMED)
            return true;
    }
    own->is_vetted = true;
    unsigned kind = PASS_TIMED | (own->checks < CHECKED_RUNS ? PASS_CHECKED : 0);
    return run_pass(arena, tuner, own, kind, timing, error);
}

/* A file may hold something, such as the hour, that did not vary in the first runs at -O2. So
 * before a file rejects a binary, -O2 is run again. */
static bool time_or_relax(Arena *arena, Tuner *tuner, TunedBinary *own, RunTimes *timing,
                          Error *error)
{
    int relaxations = tuner->runner.relaxations;
    RunTimes baseline;
    if (!vet_and_time(arena, tuner, own, timing, error))
        return false;
    if (!timing->blames_file || timing->is_cut)
        return true;
    if (!run_pass(arena, tuner, history_binary(&tuner->history, tuner->levels[LEVEL_O2]),
                  PASS_CHECKED, &baseline, error))
        return false;
    timing->is_cut = baseline.is_cut;
    return tuner->runner.relaxations == relaxations ||
           vet_and_time(arena, tuner, own, timing, error);
}

bool tuner_time(Arena *arena, Tuner *tuner, size_t binary, RunTimes *timing, Error *error)
{
    TunedBinary *own = &tuner->history.binaries.items[binary];
    Budget *budget = &tuner->budget;
    tuner->runner.patience =
        tuner_has_spare_time(tuner)
            ? tuner->runner.patience + waiting_share * (clock_seconds() - budget->credited)
            : 0;
    budget->credited = clock_seconds();
    if (!time_or_relax(arena, tuner, own, timing, error))
        return false;
    own->checks++;
    if (timing->is_cut)
        return true;
    if (timing->state == TIMING_TIMED) {
        history_add_sample(&tuner->history, binary, timing->time, timing->disturbed);
        return journal_add_run(&tuner->journal, tuner_spent(tuner), own->hash, timing->seconds,
                               tuner->runner.count, timing->disturbed, error);
    }
    if (own == history_binary(&tuner->history, tuner->levels[LEVEL_O2])) {
        error_set(error, "the -O2 build no longer does what it did at first: %s", timing->reason);
        return error_hint(error,
                          "make each run independent of the last, or use --ignore or --check");
    }
    own->state = timing->state;
    tuner_note_failure(tuner, flags_of(&tuner->history, binary), timing->reason);
    return journal_add_rejection(&tuner->journal, tuner_spent(tuner), own->hash, own->state,
                                 timing->reason, error);
}

void tuner_prune(Tuner *tuner)
{
    History *history = &tuner->history;
    size_t kept[KEPT_LEADERS + LEVEL_COUNT] = {tuner->levels[LEVEL_O2], tuner->levels[LEVEL_O3]};
    size_t count = LEVEL_COUNT + history_leaders(history, kept + LEVEL_COUNT, KEPT_LEADERS);
    for (size_t i = 0; i < history->binaries.count; i++) {
        TunedBinary *binary = &history->binaries.items[i];
        size_t j = 0;
        while (j < count && history_binary(history, kept[j]) != binary)
            j++;
        if (j == count && binary->is_stored) {
            artifacts_discard(&tuner->artifacts, binary->hash);
            binary->is_stored = false;
        }
    }
}

void tuner_show(Tuner *tuner, const char *stage)
{
    const History *history = &tuner->history;
    size_t best = history_best(history);
    Arena scratch = {0};
    const char *flags = tuner_whole_set(&scratch, tuner, best);
    double score = history_binary(history, best)->score;
    double speedup = exp(history_binary(history, tuner->levels[LEVEL_O2])->score - score);
    Spent spent = tuner_spent(tuner);
    if (score < history_binary(history, tuner->announced)->score - reportable_gain) {
        progress_note("%4.0f s, %3d builds: %.2fx with %s", spent.seconds, spent.builds, speedup,
                      flags);
        tuner->announced = best;
    }
    progress_status("%4.0f s of %.0f, %d builds: %s; so far %.2fx the speed of -O2", spent.seconds,
                    tuner->request->seconds, spent.builds, stage, speedup);
    Buffer farewell = {0};
    buffer_format(&farewell,
                  "\nperfcast: stopped. The best so far, not yet confirmed: %s%s\n"
                  "The same command goes on from here.%s\n",
                  flags, tuner->kept_flags,
                  tuner->workspace.watches ? "" : " Rebuild before you use the program.");
    process_set_signal_message(buffer_text(&farewell));
    buffer_free(&farewell);
    arena_free(&scratch);
}
