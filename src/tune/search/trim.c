/* The flags whose modelled effect is negligible are dropped as one group, which is halved if that
 * costs time. Each other flag is dropped alone. All losses are measured against the set that the
 * search found, so small ones cannot add up. */
#include "tune/search/trim.h"

#include "tune/search/race.h"

#include <math.h>

enum { CLOSE_ROUNDS = 3 };
static const double least_effect = 0.006, tolerance = 0.005;

typedef struct {
    Tuner *tuner;
    TrimResult *trimmed;
    size_t found; /* the candidate that losses are counted from */
} Trimmer;

static Selection winning(const Trimmer *trimmer)
{
    return trimmer->tuner->history.candidates.items[trimmer->trimmed->winner].selection;
}

/* Makes the groups: first the negligible flags, and then each other flag by falling effect. */
static void divide(Trimmer *trimmer, const Effects *effects)
{
    Arena *arena = trimmer->tuner->arena;
    Selection left = winning(trimmer);
    TrimResult *trimmed = trimmer->trimmed;
    LIST_PUSH(arena, &trimmed->groups, (FlagGroup){.without = NONE});
    for (;;) {
        size_t best = NONE;
        for (size_t j = LEVEL_CHOICE + 1; j < tuner_partial_choice(trimmer->tuner); j++)
            if (left.has[j] &&
                (best == NONE || effects_mean(effects, j) > effects_mean(effects, best)))
                best = j;
        if (best == NONE)
            return;
        left.has[best] = false;
        bool is_negligible = effects_mean(effects, best) < least_effect &&
                             !trimmer->tuner->space.items[best].option->is_lever;
        if (!is_negligible)
            LIST_PUSH(arena, &trimmed->groups, (FlagGroup){.without = NONE});
        FlagGroup *group = &trimmed->groups.items[is_negligible ? 0 : trimmed->groups.count - 1];
        LIST_PUSH(arena, &group->choices, best);
    }
}

/* A flag may have been dropped along with one that it depends on. */
static void forget_dropped(Trimmer *trimmer)
{
    Selection kept = winning(trimmer);
    TrimResult *trimmed = trimmer->trimmed;
    for (size_t i = 0; i < trimmed->groups.count; i++) {
        FlagGroup *group = &trimmed->groups.items[i];
        size_t count = 0;
        for (size_t j = 0; j < group->choices.count; j++)
            if (kept.has[group->choices.items[j]])
                group->choices.items[count++] = group->choices.items[j];
        group->choices.count = count;
    }
}

static double loss_of(const Trimmer *trimmer, size_t candidate)
{
    const History *history = &trimmer->tuner->history;
    const TunedBinary *own = history_binary(history, candidate);
    return tuned_binary_is_timed(own) ? own->score - history_binary(history, trimmer->found)->score
                                      : INFINITY;
}

static bool try_without(Trimmer *trimmer, size_t index, Error *error)
{
    Tuner *tuner = trimmer->tuner;
    FlagGroup *group = &trimmer->trimmed->groups.items[index];
    Selection rest = winning(trimmer);
    for (size_t i = 0; i < group->choices.count; i++)
        rest.has[group->choices.items[i]] = false;
    selection_tidy(&tuner->space, &rest);
    size_t known = history_find_candidate(&tuner->history,
                                          selection_flags(tuner->arena, &tuner->space, &rest));
    bool is_at_hand = known != NONE && history_binary(&tuner->history, known)->is_stored;
    size_t pair[] = {NONE, trimmer->found};
    if (group->choices.count == 0 || (!is_at_hand && tuner_candidates_left(tuner) == 0))
        return true;
    if (!race_candidates(tuner, &rest, 1, &pair[0], error))
        return false;
    if (pair[0] == NONE)
        return true;
    const TunedBinary *own = history_binary(&tuner->history, pair[0]);
    if (own != history_binary(&tuner->history, pair[1]) &&
        fabs(loss_of(trimmer, pair[0]) - tolerance) <
            3 * tuned_binary_error(&tuner->history, own) &&
        !race_rounds(tuner, pair, COUNT_OF(pair), CLOSE_ROUNDS, error))
        return false;
    group->with = trimmer->trimmed->winner;
    group->without = pair[0];
    if (loss_of(trimmer, pair[0]) <= tolerance) {
        trimmer->trimmed->winner = pair[0];
        trimmer->found = loss_of(trimmer, pair[0]) < 0 ? pair[0] : trimmer->found;
        forget_dropped(trimmer);
    }
    tuner_show(tuner, "cutting the flags down");
    return true;
}

/* Halves the largest group, and tries without each half, starting with the weaker one. */
static bool split_largest(Trimmer *trimmer, bool *split, Error *error)
{
    TrimResult *trimmed = trimmer->trimmed;
    size_t largest = 0;
    for (size_t i = 0; i < trimmed->groups.count; i++)
        if (trimmed->groups.items[i].choices.count > trimmed->groups.items[largest].choices.count)
            largest = i;
    FlagGroup *whole = &trimmed->groups.items[largest];
    *split = whole->choices.count > 1 && tuner_candidates_left(trimmer->tuner) >= 2;
    if (!*split)
        return true;
    size_t kept = whole->choices.count / 2;
    FlagGroup half = {{whole->choices.items + kept, whole->choices.count - kept}, .without = NONE};
    *whole = (FlagGroup){{whole->choices.items, kept}, .without = NONE};
    LIST_PUSH(trimmer->tuner->arena, &trimmed->groups, half);
    return try_without(trimmer, trimmed->groups.count - 1, error) &&
           try_without(trimmer, largest, error);
}

/* A flag's effect may change when another is dropped, so this repeats until nothing changes. */
bool trim_best(Tuner *tuner, const Effects *effects, TrimResult *trimmed, Error *error)
{
    *trimmed = (TrimResult){history_best(&tuner->history)};
    Trimmer trimmer = {tuner, trimmed, trimmed->winner};
    divide(&trimmer, effects);
    for (size_t before = NONE; before != trimmed->winner;) {
        before = trimmed->winner;
        for (size_t i = 0; i < trimmed->groups.count; i++)
            if (!try_without(&trimmer, i, error))
                return false;
        for (bool split = true; split;)
            if (!split_largest(&trimmer, &split, error))
                return false;
    }
    return true;
}
