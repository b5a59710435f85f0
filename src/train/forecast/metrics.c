#include "train/forecast/metrics.h"

#include "base/statistics.h"
#include "train/forecast/ranking_metrics.h"

#include <math.h>
#include <stdlib.h>

enum { RESAMPLES = 4000 };
static const double least_error = 1e-9;

Baselines metrics_baselines(const Dataset *dataset, Level level)
{
    Baselines baselines = {0};
    double *values = heap_alloc(dataset->examples.count, sizeof *values);
    for (Share share = 0; share < SHARE_COUNT; share++) {
        size_t count = 0;
        for (size_t i = 0; i < dataset->examples.count; i++) {
            const Example *example = &dataset->examples.items[i];
            if (example->assigned_side == SIDE_TRAIN && !example->recipe->ours &&
                example_has_label(example, level))
                values[count++] = example->shares[level].of[share];
        }
        for (size_t i = 0; i < count; i++)
            baselines.mean.of[share] += values[i] / (double)count;
        baselines.median.of[share] = count > 0 ? quantile(values, count, 0.5) : 0;
    }
    free(values);
    return baselines;
}

static void add_to_group(ScoreGroup *group, const Shares *label, const Shares *const *guesses)
{
    size_t functions = ++group->functions;
    for (ScoredPredictor predictor = 0; predictor < PREDICTOR_COUNT; predictor++) {
        Metrics *metrics = &group->of[predictor];
        for (Share share = 0; share < SHARE_COUNT; share++) {
            double miss = fabs(guesses[predictor]->of[share] - label->of[share]);
            size_t values = (functions - 1) * SHARE_COUNT + share + 1;
            mean_include(&metrics->absolute_error, miss, values);
            mean_include(&metrics->within_5, miss <= 0.05, values);
            mean_include(&metrics->within_10, miss <= 0.10, values);
            mean_include(&metrics->error_by_share.of[share], miss, functions);
        }
    }
}

typedef struct {
    const ScoreGroup *programs;
    ScoredPredictor baseline;
} ErrorComparison;

static double resampled_ratio(const void *context, const size_t *picks, size_t count)
{
    const ErrorComparison *comparison = context;
    double model = 0, baseline = 0;
    for (size_t i = 0; i < count; i++) {
        const ScoreGroup *program = &comparison->programs[picks[i]];
        model += program->of[PREDICTOR_MODEL].absolute_error * (double)program->functions;
        baseline += program->of[comparison->baseline].absolute_error * (double)program->functions;
    }
    return model / fmax(baseline, least_error);
}

/* The model's error over a baseline's. The errors of one program's functions are correlated, so the
 * bootstrap draws whole programs. */
static Ratio error_ratio(const LevelScores *scores, ScoredPredictor baseline)
{
    double value = scores->all.of[PREDICTOR_MODEL].absolute_error /
                   fmax(scores->all.of[baseline].absolute_error, least_error);
    Estimate ratio =
        bootstrap(value, resampled_ratio, &(ErrorComparison){scores->programs.items, baseline},
                  scores->programs.count, RESAMPLES);
    return (Ratio){ratio.value, ratio.low, ratio.high};
}

static void add_confidence(LevelScores *scores, const Shares *label, const Confidence *confidence)
{
    Share labelled = shares_bottleneck(label, WORKLOAD_CLASS_ANY), leaning = confidence->leaning;
    scores->bottlenecks[labelled].labelled++;
    scores->bottlenecks[leaning].named += confidence->is_sure;
    scores->bottlenecks[leaning].both += confidence->is_sure && leaning == labelled;
    scores->unsure += !confidence->is_sure;
    for (Share share = 0; share < SHARE_COUNT; share++) {
        size_t count = (scores->all.functions - 1) * SHARE_COUNT + share + 1;
        double low = confidence->low[share], high = confidence->high[share];
        mean_include(&scores->coverage, low <= label->of[share] && label->of[share] <= high, count);
        mean_include(&scores->interval_width, high - low, count);
    }
    if (!shares_are_stalled(label))
        return;
    bool is_named = confidence->is_sure && leaning != SHARE_NONE;
    scores->stalls.labelled++;
    scores->stalls.named += is_named;
    scores->stalls.both +=
        is_named && leaning != SHARE_FRONT_END && label->of[leaning] > STALLED_ABOVE;
}

/* How far a label is from that of another input, and the forecast from both. */
static void add_inputs(InputScores *scores, const Example *example, Level level,
                       const Shares *forecast)
{
    const Label *const *labels = example->labels[level].items;
    size_t count = example->labels[level].count;
    double between = 0, error = 0;
    if (count < 2)
        return;
    for (size_t i = 0; i < count; i++) {
        error += shares_distance(forecast, &labels[i]->shares) / (double)count;
        for (size_t j = 0; j < count; j++)
            between += shares_distance(&labels[i]->shares, &labels[j]->shares) /
                       (double)(count * (count - 1));
    }
    scores->functions++;
    mean_include(&scores->between, between, scores->functions);
    mean_include(&scores->model, error, scores->functions);
}

static void add_prediction(Arena *scratch, LevelScores *scores, const Model *model,
                           const RawPrediction *raw, Level level, const Baselines *baselines)
{
    Basis basis = raw_prediction_basis(raw, level);
    Prediction prediction = raw_prediction_blend(scratch, raw, basis, level, model->source_part);
    Confidence confidence =
        prediction_confidence(&prediction, &model->bases[basis].levels[level], WORKLOAD_CLASS_ANY);
    Shares forecast = prediction_shares(&prediction);
    const Shares *label = &raw->example->shares[level];
    const Shares *guesses[] = {[PREDICTOR_MODEL] = &forecast,
                               [PREDICTOR_MEDIAN] = &baselines->median,
                               [PREDICTOR_MEAN] = &baselines->mean};
    add_to_group(&scores->all, label, guesses);
    add_to_group(&scores->programs.items[scores->programs.count - 1], label, guesses);
    if (shares_are_stalled(label))
        add_to_group(&scores->stalled, label, guesses);
    scores->compiled += basis == BASIS_COMPILED;
    add_confidence(scores, label, &confidence);
    add_inputs(&scores->inputs, raw->example, level, &forecast);
    ranking_metrics_lines(scratch, &scores->lines, raw, &prediction, level);
}

LevelScores metrics_level(Arena *arena, const Model *model, const RawPredictions *raw_predictions,
                          Level level, const Baselines *baselines)
{
    LevelScores scores = {0};
    Arena scratch = {0};
    for (size_t first = 0, end = 0; first < raw_predictions->count; first = end) {
        const Recipe *recipe = raw_predictions->items[first].example->recipe;
        LIST_PUSH(arena, &scores.programs, (ScoreGroup){recipe->name});
        for (;
             end < raw_predictions->count && raw_predictions->items[end].example->recipe == recipe;
             end++)
            if (raw_prediction_is_scored(&raw_predictions->items[end], level))
                add_prediction(&scratch, &scores, model, &raw_predictions->items[end], level,
                               baselines);
        if (scores.programs.items[scores.programs.count - 1].functions == 0)
            scores.programs.count--;
        else
            ranking_metrics_functions(&scratch, &scores.ranking, &raw_predictions->items[first],
                                      end - first, level, model->source_part);
        arena_reset(&scratch);
    }
    scores.to_mean = error_ratio(&scores, PREDICTOR_MEAN);
    scores.to_median = error_ratio(&scores, PREDICTOR_MEDIAN);
    arena_free(&scratch);
    return scores;
}
