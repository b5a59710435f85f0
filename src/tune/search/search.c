#include "tune/search/search.h"

#include "base/progress.h"
#include "tune/search/propose.h"
#include "tune/search/race.h"

#include <math.h>
#include <string.h>

enum { FEWEST_DRAWS = 16, STEPS_BETWEEN_UPDATES = 4, MOST_ALIGNMENTS = 8 };
static const double aligning_share = 0.17, trimming_share = 0.25; /* of the candidates, at most */

/* Whether there is time for another candidate, with `spare` more reserved, before trimming. */
static bool has_room(const Tuner *tuner, int spare)
{
    const History *history = &tuner->history;
    size_t flags =
        selection_size(&tuner->space, &history->candidates.items[history_best(history)].selection);
    int room = tuner_candidates_left(tuner);
    return room - spare >
           fmin((double)flags, floor(trimming_share * (room + tuner->budget.builds)));
}

static bool try(Tuner *tuner, const Selection *selection, Error *error)
{
    size_t candidate;
    if (!race_candidate(tuner, selection, &candidate, error))
        return false;
    tuner_prune(tuner);
    tuner_show(tuner, "searching");
    return true;
}

/* A set from an earlier session is not built again, unless it was never timed. */
static bool try_guess(Tuner *tuner, const char *set, Error *error)
{
    const History *history = &tuner->history;
    Selection selection = selection_parse(&tuner->space, set);
    size_t known =
        history_find_candidate(history, selection_flags(tuner->arena, &tuner->space, &selection));
    return !has_room(tuner, 0) ||
           (known != NONE && history_binary(history, known)->samples.count > 0) ||
           try(tuner, &selection, error);
}

static bool try_best_with(Tuner *tuner, const char *flags, Error *error)
{
    const char *best = tuner->history.candidates.items[history_best(&tuner->history)].flags;
    return try_guess(tuner, arena_format(tuner->arena, "%s %s", best, flags), error);
}

/* The advisor's candidates can be timed here, so its network need not predict them. */
static bool try_guesses(Tuner *tuner, Error *error)
{
    unsigned allowed = tuner->request->allowed, mode = allowed & (ADVISOR_MODES - 1);
    bool ok = try_guess(tuner, tuner->request->advisor->fixed_sets[mode][tuner->domain], error);
    for (size_t i = CANDIDATES; ok && i-- > 0;)
        ok = try_guess(tuner, space_candidate(mode, i), error);
    if (ok && allowed & NEEDS_NATIVE)
        ok = try_best_with(tuner, NATIVE_FLAGS, error);
    if (ok && allowed & NEEDS_PROFILE)
        ok = try_best_with(tuner, PROFILE_FLAG, error);
    return ok;
}

/* If builds and runs are so quick that updating the model is a real cost, it is updated less
 * often. */
static bool explore(Tuner *tuner, Effects *effects, int spare, Error *error)
{
    for (int step = 0; has_room(tuner, spare); step++) {
        bool has_spare_time = tuner_has_spare_time(tuner);
        Selection next;
        if (has_spare_time || step % STEPS_BETWEEN_UPDATES == 0)
            effects_update(effects, &tuner->space, &tuner->history, tuner->domain,
                           has_spare_time ? EFFECT_DRAWS : FEWEST_DRAWS, &tuner->random);
        if (!propose_next(&tuner->space, &tuner->history, effects, &tuner->random, &next))
            break;
        if (!try(tuner, &next, error))
            return false;
    }
    return true;
}

/* What an alignment does depends on the code around it, so the model cannot learn it from other
 * builds. Each is tried on the best so far. */
static bool try_alignments(Tuner *tuner, Error *error)
{
    const FlagSpace *space = &tuner->space;
    for (size_t i = 0; i < space->count; i++) {
        Selection next = tuner->history.candidates.items[history_best(&tuner->history)].selection;
        if (strncmp(space->items[i].flags, "-falign-", strlen("-falign-")) != 0 || next.has[i])
            continue;
        selection_set(space, &next, i);
        if (!try_guess(tuner, selection_flags(tuner->arena, space, &next), error))
            return false;
    }
    return true;
}

bool search_run(Tuner *tuner, Effects *effects, Error *error)
{
    int spare = (int)fmin(MOST_ALIGNMENTS,
                          aligning_share * (tuner_candidates_left(tuner) + tuner->budget.builds));
    if (!try_guesses(tuner, error) || !explore(tuner, effects, spare, error) ||
        !try_alignments(tuner, error) || !explore(tuner, effects, 0, error))
        return false;
    effects_update(effects, &tuner->space, &tuner->history, tuner->domain, EFFECT_DRAWS,
                   &tuner->random);
    return race_play_off(tuner, error);
}
