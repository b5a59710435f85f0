#include "train/forecast/plan.h"

#include "train/forecast/embeddings.h"
#include "train/forecast/raw_predictions.h"

#include <string.h>

const BasisSettings *plan_settings(const TrainRequest *request, Basis basis)
{
    return basis == BASIS_SOURCE ? &request->settings.source : &request->settings.compiled;
}

/* A token counts once for each program that has it, so the vocabulary favours words that a new
 * program is likely to use too. */
static const Vocabulary *learn_vocabulary(Arena *arena, const Examples *examples, int size)
{
    Arena scratch = {0};
    StringList texts = {0};
    Map seen = {0};
    for (size_t i = 0; i < examples->count; i++) {
        const Example *example = examples->items[i];
        if (i > 0 && example->recipe != examples->items[i - 1]->recipe)
            seen = (Map){0};
        for (size_t n = 0;
             !example_is_idle(example) && example->graph && n < example->graph->nodes.count; n++) {
            const char *token = example->graph->nodes.items[n].token;
            if (token &&
                *map_slot(&scratch, &seen, token, strlen(token), texts.count) == texts.count)
                LIST_PUSH(&scratch, &texts, token);
        }
    }
    const Vocabulary *vocabulary = vocabulary_train(arena, texts.items, texts.count, (size_t)size);
    arena_free(&scratch);
    return vocabulary;
}

static InputScaling fit_scaling(Arena *arena, const Examples *examples, const Model *model)
{
    LIST(const LineGraph *) line_graphs = {0};
    for (size_t i = 0; i < examples->count; i++)
        for (Level level = 0; level < LEVEL_COUNT; level++)
            if (example_has_label(examples->items[i], level) &&
                examples->items[i]->line_graphs[level])
                LIST_PUSH(arena, &line_graphs, examples->items[i]->line_graphs[level]);
    return input_scaling_fit(arena, model->facts.members > 0, line_graphs.items, line_graphs.count,
                             model->bases[BASIS_COMPILED].architecture.left_out);
}

static bool has_real_labels(const Examples *examples, Basis basis, Level level)
{
    for (size_t i = 0; i < examples->count; i++) {
        const Example *example = examples->items[i];
        if (!example->recipe->ours && example_has_label(example, level) &&
            (basis == BASIS_SOURCE ? example->graph != NULL : example->line_graphs[level] != NULL))
            return true;
    }
    return false;
}

static bool start_weights(Arena *arena, Ensemble *ensemble, int seed, const char *embeddings,
                          Error *error)
{
    const GgnnShape *shape = &ensemble->shape;
    size_t width = shape->readout.width;
    Random random = {(uint64_t)seed};
    ensemble->weights = ARENA_NEW(arena, float, ensemble_size(ensemble));
    for (int member = 0; member < ensemble->members; member++) {
        float *weights = ensemble_member(ensemble, member);
        ggnn_initialize(shape, weights, &random);
        if (embeddings &&
            !embeddings_load(embeddings, weights + shape->structural_symbols * width,
                             shape->symbols - shape->structural_symbols, width, error))
            return false;
    }
    return true;
}

bool plan_basis(Arena *arena, const TrainRequest *request, const Dataset *dataset, Basis basis,
                Model *model, Error *error)
{
    const BasisSettings *settings = plan_settings(request, basis);
    Examples training = dataset_side(arena, dataset, SIDE_TRAIN),
             validation = dataset_side(arena, dataset, SIDE_VALIDATION);
    Ensemble *ensemble = &model->bases[basis];
    *ensemble = (Ensemble){settings->architecture};
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        bool is_known =
            has_real_labels(&training, basis, level) && has_real_labels(&validation, basis, level);
        ensemble->levels[level].error = is_known ? 0 : -1;
        ensemble->members =
            is_known || basis == BASIS_SOURCE ? settings->members : ensemble->members;
    }
    if (basis == BASIS_SOURCE) {
        model->vocabulary =
            request->vocabulary
                ? vocabulary_open(arena, request->vocabulary, error)
                : learn_vocabulary(arena, &training, request->settings.vocabulary_size);
        if (!model->vocabulary)
            return false;
        ensemble->shape = encode_shape(&ensemble->architecture, model->vocabulary);
    } else {
        model->scaling = fit_scaling(arena, &training, model);
        ensemble->shape = encode_line_graph_shape(&ensemble->architecture, &model->scaling);
    }
    return start_weights(arena, ensemble, request->settings.fit.seed,
                         basis == BASIS_SOURCE ? request->embeddings : NULL, error);
}

static double weight_of(const TrainSettings *settings, const Example *example, Basis basis)
{
    if (basis == BASIS_SOURCE &&
        (!example->graph || example->graph->nodes.count > (size_t)settings->max_nodes))
        return 0;
    if (example_is_idle(example) && random_unit(&(Random){example->hash + 1}) >= settings->idle)
        return 0;
    bool is_stalled = shares_are_stalled(&example->shares[LEVEL_O2]);
    return (example->recipe->ours ? settings->own_weight : 1) *
           (is_stalled ? settings->stalled_weight : 1);
}

/* Blends the teacher's prediction into the label, or uses it alone where there is no label. The
 * cost and the lines always come from the label. */
static void add_distilled(Arena *arena, TrainingSamples *samples, const TrainRequest *request,
                          const Model *model, const RawPrediction *raw, double weight)
{
    const Example *example = raw->example;
    Arena scratch = {0};
    Prediction predictions[LEVEL_COUNT];
    const Prediction *targets[LEVEL_COUNT];
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        Prediction label = example_target(&scratch, example, level);
        Prediction teacher = raw_prediction_blend(&scratch, raw, raw_prediction_basis(raw, level),
                                                  level, request->teacher->source_part);
        bool has_label = example_has_label(example, level);
        predictions[level] = label;
        prediction_blend(&scratch, &predictions[level], &teacher,
                         has_label ? request->settings.teacher_weight : 1);
        predictions[level].cost = label.cost;
        predictions[level].line_count = label.line_count;
        predictions[level].lines = label.lines;
        targets[level] =
            model_knows(request->teacher, BASIS_SOURCE, level) ? &predictions[level] : NULL;
    }
    training_samples_add(arena, samples, model, BASIS_SOURCE, example, targets, weight);
    arena_free(&scratch);
}

TrainingJob plan_job(Arena *arena, const TrainRequest *request, const Dataset *dataset, Basis basis,
                     const Model *model)
{
    const TrainSettings *settings = &request->settings;
    TrainingJob job = {&model->bases[basis].shape, .noise = plan_settings(request, basis)->noise,
                       .loss_weights = settings->loss_weights, .threads = request->threads};
    Arena scratch = {0};
    Examples training = dataset_side(&scratch, dataset, SIDE_TRAIN),
             validation = dataset_side(&scratch, dataset, SIDE_VALIDATION);
    RawPredictions raw_predictions = {0};
    if (request->teacher && basis == BASIS_SOURCE)
        raw_predictions_compute(&scratch, request->teacher, PRECISION_FULL, &training,
                                request->threads, &raw_predictions);
    for (size_t i = 0; i < training.count; i++) {
        double weight = weight_of(settings, training.items[i], basis);
        if (weight > 0 && raw_predictions.count > 0)
            add_distilled(arena, &job.samples, request, model, &raw_predictions.items[i], weight);
        else if (weight > 0)
            training_samples_add_labelled(arena, &job.samples, model, basis, training.items[i],
                                          weight);
    }
    for (size_t i = 0; i < validation.count; i++)
        if (!example_is_idle(validation.items[i]))
            training_samples_add_labelled(arena, &job.validation, model, basis, validation.items[i],
                                          1);
    arena_free(&scratch);
    return job;
}
