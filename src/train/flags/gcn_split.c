/* Every task is fitted by itself, so they share the threads. */
#include "train/flags/gcn_split.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

/* ---- The baselines ---- */

static int nearest_label(const GcnExamples *examples, const GcnSides *sides,
                         const Normalizer *normalizer, const GcnGraph *flat)
{
    int label = 0;
    float least = INFINITY;
    for (size_t i = 0; i < examples->count; i++) {
        const GcnExample *other = &examples->items[i];
        float distance = 0;
        for (int j = 0; j < FEATURE_COUNT && gcn_sides_train(sides, other); j++) {
            float apart = (other->flat->features[j] - flat->features[j]) * normalizer->scales[j];
            distance += apart * apart;
        }
        if (gcn_sides_train(sides, other) && distance < least) {
            least = distance;
            label = other->label;
        }
    }
    return label;
}

static int commonest_label(const GcnExamples *examples, const GcnSides *sides)
{
    size_t counts[MOST_CLASSES] = {0};
    for (size_t i = 0; i < examples->count; i++)
        counts[examples->items[i].label] += gcn_sides_train(sides, &examples->items[i]);
    int best = 0;
    for (int label = 1; label < MOST_CLASSES; label++)
        best = counts[label] > counts[best] ? label : best;
    return best;
}

/* ---- One split ---- */

static void predict_all(const GcnSplit *split, size_t task, const Classifier *plain)
{
    const GcnExamples *examples = &split->tasks->examples[task];
    ClassPrediction *const *predictions = split->predictions[task];
    int commonest = commonest_label(examples, &split->sides);
    for (size_t i = 0; i < examples->count; i++) {
        const GcnExample *example = &examples->items[i];
        if (!gcn_sides_predict(&split->sides, example))
            continue;
        split->is_predicted[task][i] = true;
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++)
            predictions[kind][i] = (ClassPrediction){example->label};
        classifier_predict(&split->classifiers[task], example->graph,
                           predictions[CLASSIFIER_GRAPH][i].probabilities);
        classifier_predict(plain, example->flat, predictions[CLASSIFIER_PLAIN][i].probabilities);
        int nearest = nearest_label(examples, &split->sides, &plain->normalizer, example->flat);
        predictions[CLASSIFIER_NEAREST][i].probabilities[nearest] = 1;
        predictions[CLASSIFIER_MAJORITY][i].probabilities[commonest] = 1;
    }
}

/* Applications are not timed for every pair of flags. */
static bool has_training(const GcnSplit *split, size_t task)
{
    const GcnExamples *examples = &split->tasks->examples[task];
    for (size_t i = 0; i < examples->count; i++)
        if (gcn_sides_train(&split->sides, &examples->items[i]))
            return true;
    return false;
}

static void fit_task(void *context, size_t task, int worker)
{
    (void)worker;
    GcnSplit *split = context;
    Arena *arena = &split->arenas[task];
    Error *error = &split->errors[task];
    GcnSettings plain_settings = gcn_settings_default();
    plain_settings.steps = split->settings->steps;
    plain_settings.epochs = split->settings->epochs;
    if (task >= PAPER_FLAGS && !has_training(split, task))
        return;
    Classifier plain;
    split->failed[task] =
        !gcn_task_fit(arena, split->tasks, (int)task, &split->sides, false, split->settings,
                      &split->classifiers[task], error) ||
        (split->sides.predicts && !gcn_task_fit(arena, split->tasks, (int)task, &split->sides, true,
                                                &plain_settings, &plain, error));
    if (split->sides.predicts && !split->failed[task])
        predict_all(split, task, &plain);
}

bool gcn_split_fit(Arena *arena, GcnSplit *split, int threads, Error *error)
{
    size_t count = split->sides.predicts ? GCN_TASKS : PAPER_FLAGS;
    parallel_for(count, threads, fit_task, split);
    bool ok = true;
    for (size_t task = 0; task < count; task++) {
        arena_adopt(arena, &split->arenas[task]);
        if (ok && split->failed[task])
            *error = split->errors[task];
        ok = ok && !split->failed[task];
    }
    return ok;
}

PaperModel gcn_split_model(const GcnSplit *split)
{
    PaperModel model = {.compiler = split->tasks->data->compiler};
    memcpy(model.of_flag, split->classifiers, sizeof model.of_flag);
    return model;
}

GcnSplit *gcn_split_create(Arena *arena, const GcnTasks *tasks, const GcnSettings *settings)
{
    GcnSplit *split = ARENA_NEW(arena, GcnSplit, 1);
    *split = (GcnSplit){tasks, settings};
    for (int task = 0; task < GCN_TASKS; task++) {
        size_t count = tasks->examples[task].count;
        split->is_predicted[task] = ARENA_NEW(arena, bool, count);
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++)
            split->predictions[task][kind] = ARENA_NEW(arena, ClassPrediction, count);
    }
    return split;
}
