/* Changes are made greedily, one at a time, while they raise the expected improvement over the
 * model's draws. That favours flags that are likely to help, and flags about which little is known.
 * Keeping a flag has a small penalty, so those that do nothing drop out again. */
#include "tune/search/propose.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { MOST_ADDED = 10, TRIES = 200, BLAME_PASSES = 3 };
static const double add_penalty = 1e-4,
                    keep_penalty = 1.5e-4; /* times the number of flags in the set */
static const double blame_weight = 7;      /* how strongly a suspected flag is avoided */
static const double base_suspicion = 0.01;

typedef struct {
    const FlagSpace *space;
    const Effects *effects;
    Selection selection;
    double keep_penalty;
    int added;
    bool closed[SPACE_MOST_CHOICES];
    float gains[EFFECT_DRAWS]; /* over the best set, in each draw */
} ProposedSelection;

/* The blame for each failed build is shared among its choices, in proportion to their suspicion. */
static void share_blame(const History *history, size_t count, double *suspicion)
{
    double blame[SPACE_MOST_CHOICES] = {0};
    for (size_t i = 0; i < history->candidates.count; i++) {
        if (history_binary(history, i)->state == TIMING_TIMED ||
            history->candidates.items[i].is_excluded)
            continue;
        const bool *has = history->candidates.items[i].selection.has;
        double total = base_suspicion;
        for (size_t j = 0; j < count; j++)
            total += has[j] ? suspicion[j] : 0;
        for (size_t j = 0; j < count; j++)
            blame[j] += has[j] ? suspicion[j] / total : 0;
    }
    memcpy(suspicion, blame, sizeof blame);
}

/* A choice that was in a working build can be at fault only in combination with others. */
static void close_suspects(ProposedSelection *proposal, const History *history, Random *random)
{
    size_t count = proposal->space->count;
    double suspicion[SPACE_MOST_CHOICES] = {0};
    for (size_t j = 0; j < count; j++)
        suspicion[j] = 1;
    for (size_t i = 0; i < history->candidates.count; i++)
        for (size_t j = 0; j < count && tuned_binary_is_timed(history_binary(history, i)); j++)
            suspicion[j] =
                history->candidates.items[i].selection.has[j] ? base_suspicion : suspicion[j];
    for (int pass = 0; pass < BLAME_PASSES; pass++)
        share_blame(history, count, suspicion);
    for (size_t j = 0; j < count; j++)
        proposal->closed[j] =
            !proposal->selection.has[j] && random_unit(random) > exp(-blame_weight * suspicion[j]);
}

static Selection flipped(const FlagSpace *space, Selection selection, size_t choice)
{
    if (selection.has[choice])
        selection.has[choice] = false;
    else
        selection_set(space, &selection, choice);
    return selection;
}

/* The expected improvement with `choice` flipped, less the penalty; or unchanged, for NONE. A
 * smooth maximum accounts for the residual variance. */
static double expected_improvement(const ProposedSelection *proposal, size_t choice, float *gains)
{
    const FlagSpace *space = proposal->space;
    const Effects *effects = proposal->effects;
    double penalty = 0, sum = 0;
    for (int i = 0; i < effects->draw_count; i++)
        gains[i] = proposal->gains[i];
    for (size_t j = choice > MOST_CHOICES ? choice - MOST_CHOICES : 0;
         choice != NONE && j < space->count && j < choice + MOST_CHOICES; j++) {
        float sign = proposal->selection.has[j] ? -1.0F : j == choice;
        if (space->items[j].option != space->items[choice].option)
            continue;
        penalty += sign > 0 ? add_penalty : j == choice ? -proposal->keep_penalty : 0;
        for (int i = 0; i < effects->draw_count; i++)
            gains[i] += sign * effects->draws[j][i];
    }
    float softness = (float)pow(effects->residual_sd, 2);
    for (int i = 0; i < effects->draw_count; i++)
        sum += (gains[i] + sqrtf(gains[i] * gains[i] + softness)) / 2;
    return sum / effects->draw_count - penalty;
}

static bool can_flip(const ProposedSelection *proposal, size_t choice)
{
    return !proposal->closed[choice] && !proposal->space->items[choice].option->is_lever &&
           selection_admits(proposal->space, &proposal->selection, choice);
}

static bool improve(ProposedSelection *proposal)
{
    float gains[EFFECT_DRAWS];
    double most = expected_improvement(proposal, NONE, gains);
    size_t best = NONE;
    for (size_t j = 0; j < proposal->space->count; j++) {
        bool is_open =
            can_flip(proposal, j) && (proposal->selection.has[j] || proposal->added < MOST_ADDED);
        double own = is_open ? expected_improvement(proposal, j, gains) : -INFINITY;
        if (own > most) {
            most = own;
            best = j;
        }
    }
    if (best == NONE)
        return false;
    expected_improvement(proposal, best, proposal->gains);
    proposal->selection = flipped(proposal->space, proposal->selection, best);
    proposal->added += proposal->selection.has[best];
    proposal->closed[best] = true;
    return true;
}

static bool is_new(const FlagSpace *space, const History *history, const Selection *selection)
{
    Arena scratch = {0};
    bool fresh =
        history_find_candidate(history, selection_flags(&scratch, space, selection)) == NONE;
    arena_free(&scratch);
    return fresh;
}

static bool propose_one(ProposedSelection proposal, const History *history, Random *random,
                        Selection *batch, size_t index)
{
    const FlagSpace *space = proposal.space;
    close_suspects(&proposal, history, random);
    for (size_t i = 0; i < index; i++)
        for (size_t j = 0; j < space->count; j++)
            proposal.closed[j] |= batch[i].has[j] != proposal.selection.has[j];
    proposal.keep_penalty = keep_penalty * (double)selection_size(space, &proposal.selection);
    while (improve(&proposal))
        continue;
    for (int try = 0; try < TRIES; try++) {
        selection_tidy(space, &proposal.selection);
        batch[index] = proposal.selection;
        if (is_new(space, history, &batch[index]))
            return true;
        assert(space->count > 0);
        size_t choice = random_below(random, space->count);
        if (can_flip(&proposal, choice))
            proposal.selection = flipped(space, proposal.selection, choice);
    }
    return false;
}

size_t propose_next(const FlagSpace *space, const History *history, const Effects *effects,
                    const Selection *start, Random *random, Selection *batch, size_t most)
{
    size_t count = 0;
    while (count < most &&
           propose_one((ProposedSelection){space, effects, *start}, history, random, batch, count))
        count++;
    return count;
}
