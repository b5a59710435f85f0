#include "train/forecast/evaluate.h"

#include "base/progress.h"
#include "train/facts/fact_job.h"
#include "train/forecast/export.h"
#include "train/forecast/metrics.h"
#include "train/forecast/record.h"

#include <string.h>

RawPredictions evaluate_predictions(Arena *arena, const Model *model, Precision precision,
                                    const Dataset *dataset, Side side, bool in_cxx, int threads)
{
    Examples all = dataset_side(arena, dataset, side), real = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i]->recipe->ours && all.items[i]->recipe->is_cxx == in_cxx)
            LIST_PUSH(arena, &real, all.items[i]);
    RawPredictions raw_predictions = {0};
    raw_predictions_compute(arena, model, precision, &real, threads, &raw_predictions);
    return raw_predictions;
}

/* A side of the random split has only a part of each program, so there is nothing to rank. */
Scores evaluate_scores(Arena *arena, const Model *model, const Dataset *dataset, Split split,
                       Side side, const RawPredictions *raw_predictions)
{
    Scores scores = {split_name(split), side_name(side), dataset->cpu, dataset->origin};
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        Baselines baselines = metrics_baselines(dataset, level);
        if (model_knows(model, BASIS_SOURCE, level))
            scores.levels[level] = metrics_level(arena, model, raw_predictions, level, &baselines);
        if (split == SPLIT_RANDOM)
            scores.levels[level].ranking = (RankScores){0};
    }
    return scores;
}

/* The baselines are fitted to the training side. Without one, they are fitted to the scored labels.
 */
static void stand_in_for_training(Dataset *dataset, Side side)
{
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (split_count(dataset, SIDE_TRAIN, level) > 0 || split_count(dataset, side, level) == 0)
            continue;
        progress_note(
            "nothing is on the training side at -%s, so the median and the mean are those "
            "of the scored labels",
            level_name(level));
        for (size_t i = 0; i < dataset->examples.count; i++) {
            Example *example = &dataset->examples.items[i];
            if (example->side == side && example_has_label(example, level))
                example->assigned_side = SIDE_TRAIN;
        }
    }
}

static bool check_cpu(const Model *model, const Dataset *dataset, Error *error)
{
    if (strcmp(dataset->cpu, model->cpu) == 0)
        return true;
    if (dataset->origin == ORIGIN_SIMULATED)
        return error_set(error, "the labels are for %s, but the model is for %s", dataset->cpu,
                         model->cpu);
    progress_note("the model learned from %s, and is scored on %s", model->cpu, dataset->cpu);
    return true;
}

static bool score_facts(Arena *arena, const Model *model, const EvaluateRequest *request,
                        const Dataset *dataset, Scores *scores, Error *error)
{
    RecipeRefs recipes = {0};
    FactSamples samples;
    if (model->facts.members == 0)
        return error_set(error, "the model has no fact networks");
    if (strcmp(scores->split, split_name(SPLIT_PROJECT)) != 0)
        return error_set(error, "facts are scored only under the split by project");
    for (const Recipe *recipe = dataset->recipes.items;
         recipe < dataset->recipes.items + dataset->recipes.count; recipe++)
        if (recipe_side(recipe) == request->side && !recipe->ours &&
            dataset_has_code(dataset, recipe))
            LIST_PUSH(arena, &recipes, recipe);
    if (!fact_samples_read(arena, &request->folders, &recipes, request->threads, &samples, error))
        return false;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        FactSampleRefs chosen = {0};
        for (size_t i = 0; i < samples.count; i++)
            if (samples.items[i].level == level)
                LIST_PUSH(arena, &chosen, &samples.items[i]);
        scores->levels[level].facts = fact_scores(&model->facts, &chosen, request->threads);
    }
    return true;
}

bool evaluate_model(Arena *arena, const Model *asked, const EvaluateRequest *request,
                    Scores *scores, Error *error)
{
    Model settled = *asked, *model = &settled;
    model->source_part = request->is_linked ? 0 : model->source_part;
    Dataset dataset;
    Split split;
    Side side = request->side;
    if (!dataset_load(arena, &request->folders, &dataset, error) ||
        !check_cpu(model, &dataset, error) || !record_split(model, &split, error) ||
        !split_apply(&dataset, split, error) ||
        (split == SPLIT_PROJECT && !record_check_side(model, &dataset, side, error)) ||
        !dataset_read_sources(arena, &dataset, side, side, request->folders.work, request->threads,
                              error) ||
        !split_check_side(&dataset, side, error))
        return false;
    LineGraphPlan plan = {model_needs(model), split == SPLIT_RANDOM, request->files_alone};
    plan.needs.reads_source &= !request->is_linked;
    if (!request->source_only && model->bases[BASIS_COMPILED].members > 0 &&
        !dataset_build_line_graphs(arena, &dataset, &plan, &request->folders, request->threads,
                                   error))
        return false;
    stand_in_for_training(&dataset, side);
    Precision precision = request->is_packed ? PRECISION_PACKED : PRECISION_FULL;
    RawPredictions raw_predictions = evaluate_predictions(arena, model, precision, &dataset, side,
                                                          request->in_cxx, request->threads);
    *scores = evaluate_scores(arena, model, &dataset, split, side, &raw_predictions);
    if (request->scores_facts && !score_facts(arena, model, request, &dataset, scores, error))
        return false;
    return !request->export || export_predictions(request->export, model, &raw_predictions, error);
}
