#include "tune/search/search.h"

#include "tune/search/guesses.h"
#include "tune/search/propose.h"
#include "tune/search/race.h"
#include "tune/search/schedule.h"

#include <math.h>
#include <string.h>

enum { FEWEST_DRAWS = 16, STEPS_BETWEEN_UPDATES = 4, MOST_ALIGNMENTS = 8 };
/* Of the builds, at most. */
static const double aligning_share = 0.17, trimming_share = 0.17;

/* How many to try next, with `spare` more reserved and some left for trimming. */
static size_t room_for(Tuner *tuner, int spare)
{
    const History *history = &tuner->history;
    size_t flags =
        selection_size(&tuner->space, &history->candidates.items[history_best(history)].selection);
    schedule_search(tuner);
    int left = tuner_candidates_left(tuner);
    double trimming = floor(trimming_share * fmax(left + tuner->budget.builds - OPENING_BUILDS, 0));
    double room = left - spare - fmin((double)flags, trimming);
    return (size_t)fmax(0, fmin(room, (double)tuner_batch_size(tuner)));
}

static bool race(Tuner *tuner, const Selection *selections, size_t count, Error *error)
{
    size_t candidates[LARGEST_BATCH];
    schedule_race(tuner);
    if (!race_candidates(tuner, selections, count, candidates, error))
        return false;
    tuner_prune(tuner);
    tuner_show(tuner, "searching");
    return true;
}

static bool is_known(const Tuner *tuner, const Selection *selection)
{
    const History *history = &tuner->history;
    size_t known =
        history_find_candidate(history, selection_flags(tuner->arena, &tuner->space, selection));
    return known != NONE && (history_binary(history, known)->samples.count > 0 ||
                             history_binary(history, known)->state != TIMING_TIMED);
}

bool search_try(Tuner *tuner, const Selections *selections, Error *error)
{
    size_t next = 0;
    for (size_t room; next < selections->count && (room = room_for(tuner, 0)) > 0;) {
        Selection batch[LARGEST_BATCH];
        size_t count = 0;
        for (; next < selections->count && count < room; next++) {
            batch[count] = selections->items[next];
            batch[count].has[tuner_partial_choice(tuner)] = tuner->is_partial;
            bool is_new = !is_known(tuner, &batch[count]);
            for (size_t i = 0; i < count; i++)
                is_new = is_new && memcmp(&batch[i], &batch[count], sizeof *batch) != 0;
            count += is_new;
        }
        if (count > 0 && !race(tuner, batch, count, error))
            return false;
    }
    return true;
}

static Selection starting_point(const Tuner *tuner)
{
    Selection best = tuner->history.candidates.items[history_best(&tuner->history)].selection;
    best.has[tuner_partial_choice(tuner)] = tuner->is_partial;
    return best;
}

/* If builds and runs are so quick that updating the model is a real cost, it is updated less
 * often. */
static bool explore(Tuner *tuner, Effects *effects, int spare, Error *error)
{
    for (size_t step = 0, room; (room = room_for(tuner, spare)) > 0; step++) {
        bool has_spare_time = tuner_has_spare_time(tuner);
        Selection batch[LARGEST_BATCH], start = starting_point(tuner);
        if (has_spare_time || step % STEPS_BETWEEN_UPDATES == 0)
            effects_update(effects, &tuner->space, &tuner->history, tuner->domain,
                           has_spare_time ? EFFECT_DRAWS : FEWEST_DRAWS, &tuner->random);
        size_t count = propose_next(&tuner->space, &tuner->history, effects, &start, &tuner->random,
                                    batch, room);
        if (count == 0)
            break;
        if (!race(tuner, batch, count, error))
            return false;
    }
    return true;
}

/* What an alignment does depends on the code around it, so the model cannot learn it from other
 * builds. Each option's choices are tried on the best so far. */
static bool try_alignments(Tuner *tuner, Error *error)
{
    const FlagSpace *space = &tuner->space;
    Selections list = {0};
    for (size_t i = 0; i + 1 < space->count; i++) {
        Selection next = starting_point(tuner);
        if (strncmp(space->items[i].flags, "-falign-", strlen("-falign-")) != 0 ||
            !selection_admits(space, &next, i))
            continue;
        selection_set(space, &next, i);
        LIST_PUSH(tuner->arena, &list, next);
        if (space->items[i + 1].option == space->items[i].option)
            continue;
        if (!search_try(tuner, &list, error))
            return false;
        list.count = 0;
    }
    return true;
}

/* One may have been built beside the rebuilder's check, or by an interrupted session. */
static bool race_untimed(Tuner *tuner, Error *error)
{
    const History *history = &tuner->history;
    for (size_t i = 0; i < history->candidates.count; i++) {
        Candidate own = history->candidates.items[i];
        const TunedBinary *binary = history_binary(history, i);
        if (binary->is_stored && binary->samples.count == 0 && !own.is_excluded &&
            !race(tuner, &own.selection, 1, error))
            return false;
    }
    return true;
}

bool search_run(Tuner *tuner, Effects *effects, Error *error)
{
    if (!race_untimed(tuner, error))
        return false;
    schedule_search(tuner);
    int spare = (int)fmin(MOST_ALIGNMENTS,
                          aligning_share * (tuner_candidates_left(tuner) + tuner->budget.builds));
    if (!guesses_try(tuner, error) || !explore(tuner, effects, spare, error) ||
        !try_alignments(tuner, error) || !explore(tuner, effects, 0, error))
        return false;
    effects_update(effects, &tuner->space, &tuner->history, tuner->domain, EFFECT_DRAWS,
                   &tuner->random);
    schedule_search(tuner);
    return race_play_off(tuner, error);
}
