#include "train/forecast/ranking_metrics.h"

#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_LINES = 3, FEWEST_RANKED = 20 };
static const double least_lost = 0.1, top = 0.1;

/* Each line's part of all that is lost. Returns the total. */
static double spread_losses(const Prediction *prediction, size_t count, float *parts)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += prediction_lost(prediction, i);
    for (size_t i = 0; total > 0 && i < count; i++)
        parts[i] = (float)(prediction_lost(prediction, i) / total);
    return total;
}

static size_t greatest(const float *parts, size_t count)
{
    size_t found = 0;
    for (size_t i = 1; i < count; i++)
        found = parts[i] > parts[found] ? i : found;
    return found;
}

void ranking_metrics_lines(Arena *scratch, LineScores *scores, const RawPrediction *raw,
                           const Prediction *prediction, Level level)
{
    size_t count = raw->predictions[BASIS_SOURCE][level].line_count, lossy = 0;
    Prediction label = example_target(scratch, raw->example, level);
    float *lost = ARENA_NEW(scratch, float, count), *trained = ARENA_NEW(scratch, float, count);
    double total = spread_losses(&label, count, lost);
    for (size_t i = 0; i < count; i++)
        lossy += lost[i] > 0;
    if (count == 0 || total < least_lost || lossy < FEWEST_LINES)
        return;
    spread_losses(prediction, count, trained);
    const float *guesses[LOCATOR_COUNT] = {[LOCATOR_TRAINED] = trained,
                                           [LOCATOR_ATTENTION] = raw->attention,
                                           [LOCATOR_SIZE] = raw->nodes};
    scores->functions++;
    for (Locator locator = 0; locator < LOCATOR_COUNT; locator++) {
        double overlap = 0;
        for (size_t i = 0; i < count; i++)
            overlap += fminf(guesses[locator][i], lost[i]);
        mean_include(&scores->overlap[locator], overlap, scores->functions);
        mean_include(&scores->first[locator],
                     greatest(guesses[locator], count) == greatest(lost, count), scores->functions);
    }
}

typedef struct {
    double key, part;
    double functions; /* how many it stands for, since idle ones are sampled */
} RankedItem;

static int by_falling_key(const void *left, const void *right)
{
    const RankedItem *a = left, *b = right;
    return (a->key < b->key) - (a->key > b->key);
}

/* The fraction of the cost that is in the `top` fraction of the functions, ranked by key. */
static double found_at_top(RankedItem *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, by_falling_key);
    double room = 0, all = 0, found = 0;
    for (size_t i = 0; i < count; i++) {
        room += top * entries[i].functions;
        all += entries[i].part;
    }
    for (size_t i = 0; i < count && room > 0; room -= entries[i++].functions)
        found += entries[i].part * fmin(room, 1);
    return all > 0 ? found / all : 0;
}

void ranking_metrics_functions(Arena *scratch, RankScores *scores,
                               const RawPrediction *raw_predictions, size_t count, Level level,
                               double source_part)
{
    if (count < FEWEST_RANKED || raw_predictions->example->recipe->is_cxx)
        return;
    RankedItem *by_cost = ARENA_NEW(scratch, RankedItem, count),
               *by_size = ARENA_NEW(scratch, RankedItem, count);
    for (size_t i = 0; i < count; i++) {
        const Example *example = raw_predictions[i].example;
        Prediction prediction = raw_prediction_blend(
            scratch, &raw_predictions[i], raw_prediction_basis(&raw_predictions[i], level), level,
            source_part);
        by_cost[i] = by_size[i] = (RankedItem){prediction.cost, example->parts[level],
                                               example_is_idle(example) ? IDLE_ONE_IN : 1};
        by_size[i].key = (double)example->graph->nodes.count;
    }
    scores->programs++;
    mean_include(&scores->by_cost, found_at_top(by_cost, count), scores->programs);
    mean_include(&scores->by_size, found_at_top(by_size, count), scores->programs);
}
