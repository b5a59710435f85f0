/* Every network is trained a little further, at a low learning rate. Cross-validation tells whether
 * that helps, and calibrates the result. */
#include "train/forecast/fine_tune.h"

#include "base/progress.h"
#include "base/statistics.h"
#include "records/json.h"
#include "train/forecast/calibrate.h"
#include "train/forecast/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FOLD = ADAPT_FOLDS, FEWEST_TO_CALIBRATE = 40 };

/* More epochs at a higher rate did no better on four validation projects. */
static const FitSettings fit_settings = {.epochs = 6,
                                         .batch = 8,
                                         .accumulation = 1,
                                         .patience = 1000,
                                         .seed = 1,
                                         .learning_rate = 0.001};

void fine_tune_choose(Dataset *dataset, Level level)
{
    size_t count = dataset->examples.count;
    if (count <= MOST_TO_ADAPT)
        return;
    double *parts = heap_alloc(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = dataset->examples.items[i].parts[level];
    double least = quantile(parts, count, 1 - (double)MOST_TO_ADAPT / (double)count);
    for (size_t i = 0, kept = 0; i < count; i++)
        if (dataset->examples.items[i].parts[level] < least || ++kept > MOST_TO_ADAPT)
            dataset->examples.items[i].side = SIDE_NONE;
    free(parts);
}

typedef struct {
    const Model *base;
    Level level;
    int threads;
    Examples labelled; /* sorted by hash, and assigned to the folds in turn */
    Examples idle;
} FineTuning;

static int by_hash(const void *left, const void *right)
{
    const Example *a = *(Example *const *)left, *b = *(Example *const *)right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static void add_sample(Arena *arena, const FineTuning *tuning, Basis basis, const Example *example,
                       TrainingJob *job)
{
    Prediction label = example_target(arena, example, tuning->level);
    const Prediction *targets[LEVEL_COUNT] = {0};
    targets[tuning->level] = &label;
    if (basis == BASIS_COMPILED ||
        example->graph->nodes.count <= (size_t)train_defaults().max_nodes)
        training_samples_add(arena, &job->samples, tuning->base, basis, example, targets, 1);
}

static bool fit_basis(Arena *arena, const FineTuning *tuning, size_t fold, Basis basis,
                      Ensemble *ensemble, Error *error)
{
    TrainSettings defaults = train_defaults();
    TrainingJob job = {&ensemble->shape,
                       .noise =
                           basis == BASIS_SOURCE ? defaults.source.noise : defaults.compiled.noise,
                       .loss_weights = defaults.loss_weights, .threads = tuning->threads};
    Arena scratch = {0};
    for (size_t i = 0; i < tuning->labelled.count; i++)
        if (i % ADAPT_FOLDS != fold)
            add_sample(&scratch, tuning, basis, tuning->labelled.items[i], &job);
    for (size_t i = 0; i < tuning->idle.count && i < tuning->labelled.count / 4; i++)
        add_sample(&scratch, tuning, basis, tuning->idle.items[i], &job);
    size_t size = ensemble_size(ensemble);
    ensemble->weights =
        memcpy(ARENA_NEW(arena, float, size), ensemble->weights, size * sizeof(float));
    FitTask task = training_job_task(&job);
    bool ok = true;
    for (int member = 0; ok && job.samples.count > 0 && member < ensemble->members; member++)
        ok = fit_run(&task, &fit_settings, ensemble_member(ensemble, member), &(FitStatus){0},
                     error);
    arena_free(&scratch);
    return ok;
}

static bool fit_without(Arena *arena, const FineTuning *tuning, size_t fold, Model *model,
                        Error *error)
{
    *model = *tuning->base;
    progress_status("adapting: fit %zu of %d", fold + 1, ADAPT_FOLDS + 1);
    for (Basis basis = 0; basis < BASIS_COUNT && model->bases[basis].members > 0; basis++) {
        if (!fit_basis(arena, tuning, fold, basis, &model->bases[basis], error))
            return false;
        for (Level level = 0; level < LEVEL_COUNT; level++)
            if (level != tuning->level)
                model->bases[basis].levels[level].error = -1;
    }
    return true;
}

static double error_of(Arena *arena, const FineTuning *tuning, const RawPrediction *raw)
{
    Level level = tuning->level;
    Prediction prediction = raw_prediction_blend(arena, raw, raw_prediction_basis(raw, level),
                                                 level, tuning->base->source_part);
    Shares shares = prediction_shares(&prediction);
    return shares_distance(&shares, &raw->example->shares[level]);
}

static double median_error(Arena *arena, const FineTuning *tuning)
{
    const Examples *all = &tuning->labelled;
    double *values = ARENA_NEW(arena, double, all->count), error = 0;
    for (size_t fold = 0; fold < ADAPT_FOLDS; fold++)
        for (Share share = 0; share < SHARE_COUNT; share++) {
            size_t count = 0;
            for (size_t i = 0; i < all->count; i++)
                if (i % ADAPT_FOLDS != fold)
                    values[count++] = all->items[i]->shares[tuning->level].of[share];
            double median = quantile(values, count, 0.5);
            for (size_t i = fold; i < all->count; i += ADAPT_FOLDS)
                error += fabs(all->items[i]->shares[tuning->level].of[share] - median);
        }
    return error / SHARE_COUNT / (double)all->count;
}

static ForecastGain find_gain(Arena *arena, const FineTuning *tuning, const RawPredictions *before,
                              const RawPredictions *after)
{
    ForecastGain gain = {before->count, .median = median_error(arena, tuning)};
    double square = 0;
    for (size_t i = 0; i < before->count; i++) {
        double was = error_of(arena, tuning, &before->items[i]),
               is = error_of(arena, tuning, &after->items[i]);
        mean_include(&gain.before, was, i + 1);
        mean_include(&gain.after, is, i + 1);
        mean_include(&square, (was - is) * (was - is), i + 1);
        gain.compiled += raw_prediction_basis(&before->items[i], tuning->level) == BASIS_COMPILED;
    }
    double mean = gain.before - gain.after;
    gain.standard_error = sqrt(fmax(square - mean * mean, 0) / (double)(before->count - 1));
    gain.helps = mean > gain.standard_error;
    return gain;
}

static bool cross_validate(Arena *arena, const FineTuning *tuning, RawPredictions *before,
                           RawPredictions *after, Error *error)
{
    for (size_t fold = 0; fold < ADAPT_FOLDS; fold++) {
        Model model;
        Examples held = {0};
        for (size_t i = fold; i < tuning->labelled.count; i += ADAPT_FOLDS)
            LIST_PUSH(arena, &held, tuning->labelled.items[i]);
        if (!fit_without(arena, tuning, fold, &model, error))
            return false;
        raw_predictions_compute(arena, tuning->base, PRECISION_FULL, &held, tuning->threads,
                                before);
        raw_predictions_compute(arena, &model, PRECISION_FULL, &held, tuning->threads, after);
    }
    return true;
}

static const char *make_record(Arena *arena, const Dataset *dataset, const ForecastGain *gain)
{
    json_t *record = json_pack("{s{ss} s{sI so so} ss}", "data", "label_origin",
                               origin_name(dataset->origin), "adapted", "functions",
                               (json_int_t)gain->functions, "before", json_fraction(gain->before),
                               "after", json_fraction(gain->after), "perfcast", PERFCAST_VERSION);
    const char *text = json_string_in(arena, record);
    json_decref(record);
    return text;
}

bool fine_tune_forecast(Arena *arena, const Model *base, const Dataset *dataset, Level level,
                        int threads, Model *adapted, ForecastGain *gain, Error *error)
{
    FineTuning tuning = {base, level, threads};
    Examples all = dataset_side(arena, dataset, SIDE_TRAIN);
    for (size_t i = 0; i < all.count; i++)
        LIST_PUSH(arena, example_is_idle(all.items[i]) ? &tuning.idle : &tuning.labelled,
                  all.items[i]);
    if (tuning.labelled.count < FEWEST_TO_ADAPT) {
        error_set(error, "only %zu function(s) ran long enough to learn from, and it takes %d",
                  tuning.labelled.count, FEWEST_TO_ADAPT);
        return error_hint(error, "measure more of the program, and give each run with --from");
    }
    qsort(tuning.labelled.items, tuning.labelled.count, sizeof(Example *), by_hash);
    RawPredictions before = {0}, after = {0};
    if (!model_check_level(base, level, error) ||
        !cross_validate(arena, &tuning, &before, &after, error))
        return false;
    *gain = find_gain(arena, &tuning, &before, &after);
    if (!gain->helps)
        return true;
    if (!fit_without(arena, &tuning, NO_FOLD, adapted, error))
        return false;
    progress_clear();
    if (gain->functions >= FEWEST_TO_CALIBRATE)
        calibrate_levels(adapted, &after);
    if (gain->compiled == 0)
        adapted->bases[BASIS_COMPILED].members = 0;
    adapted->cpu = dataset->cpu;
    adapted->record = make_record(arena, dataset, gain);
    return true;
}
