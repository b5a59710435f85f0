#include "train/flags/gcn_tasks.h"

#include "base/map.h"
#include "base/progress.h"
#include "nn/fit.h"
#include "train/flags/classifier_metrics.h"

#include <limits.h>
#include <math.h>

enum { BATCH = 16, STAGES = 5 };

GcnSettings gcn_settings_default(void)
{
    return (GcnSettings){.layers = 10,
                         .width = 5,
                         .neighbours = GATHER_SUM,
                         .pooling = GATHER_SUM,
                         .steps = 500,
                         .seed = 1,
                         .learning_rate = 0.003,
                         .threshold = 0.02};
}

int gcn_task_classes(int task)
{
    return task < PAPER_FLAGS ? 2 : MOST_CLASSES;
}

const char *gcn_task_name(Arena *arena, int task)
{
    if (task < PAPER_FLAGS)
        return paper_flag(task);
    const int *pair = paper_pairs[task - PAPER_FLAGS];
    return arena_format(arena, "%s %s", paper_flag(pair[0]), paper_flag(pair[1]));
}

/* The flags that `label` adds. */
static unsigned added_by(int task, int label)
{
    if (task < PAPER_FLAGS)
        return (unsigned)label << task;
    const int *pair = paper_pairs[task - PAPER_FLAGS];
    return (unsigned)(label & 1) << pair[0] | (unsigned)(label >> 1) << pair[1];
}

/* ---- Examples ---- */

static bool read_builds(Arena *arena, const TimedProgram *program, GcnBuilds *builds, Error *error)
{
    GcnGraph *graphs = ARENA_NEW(arena, GcnGraph, (2 * program->sweep->binaries.count));
    for (unsigned combination = 0; combination < PAPER_SETS; combination++)
        builds->sets[combination] = SIZE_MAX;
    for (size_t set = 0; set < program->sets->count; set++) {
        unsigned combination;
        if (!paper_combination(program->sets->items[set], &combination) ||
            isnan(program_gain(program, set, RUNS_ALL)))
            continue;
        GcnGraph *graph = &graphs[2 * program->sweep->binary_of_set[set]];
        if (graph->nodes == 0) {
            if (!paper_graph_read(arena, program->paths[set], graph, error))
                return false;
            graph[1] = paper_flatten(arena, graph);
        }
        builds->sets[combination] = set;
        builds->graphs[combination] = graph;
        builds->flats[combination] = graph + 1;
    }
    return true;
}

bool gcn_sides_train(const GcnSides *sides, const GcnExample *example)
{
    return sides->trains[example->program] && example->part != sides->held_part;
}

bool gcn_sides_predict(const GcnSides *sides, const GcnExample *example)
{
    return sides->predicts[example->program] &&
           (sides->held_part == NO_PART || example->part == sides->held_part);
}

/* A later class becomes the label only if it beats the best earlier one by more than the threshold.
 */
static int label_of(const GcnTasks *tasks, size_t number, int task, unsigned without, Runs runs)
{
    double to_beat = -INFINITY;
    int best = 0;
    for (int label = 0; label < gcn_task_classes(task); label++) {
        double gain =
            program_gain(&tasks->data->programs.items[number],
                         tasks->builds[number].sets[without | added_by(task, label)], runs);
        if (gain > to_beat) {
            best = label;
            to_beat = gain + log1p(tasks->threshold);
        }
    }
    return best;
}

static void add_examples(Arena *arena, GcnTasks *tasks, size_t number, int task, bool keeps_copies,
                         Random *random)
{
    const GcnBuilds *builds = &tasks->builds[number];
    int classes = gcn_task_classes(task);
    Arena scratch = {0};
    Map seen = {0};
    for (unsigned without = 0; without < PAPER_SETS; without++) {
        const GcnGraph *graphs[MOST_CLASSES] = {0};
        bool usable = (without & added_by(task, classes - 1)) == 0;
        for (int label = 0; label < classes; label++)
            usable = usable && (graphs[label] = builds->graphs[without | added_by(task, label)]);
        if (!usable || (!keeps_copies &&
                        *map_slot(&scratch, &seen, graphs, sizeof graphs, without) != without))
            continue;
        LIST_PUSH(arena, &tasks->examples[task],
                  (GcnExample){number, (int)random_below(random, GCN_FOLDS), graphs[0],
                               builds->flats[without],
                               label_of(tasks, number, task, without, RUNS_ALL),
                               label_of(tasks, number, task, without, RUNS_EVEN),
                               label_of(tasks, number, task, without, RUNS_ODD)});
    }
    arena_free(&scratch);
}

bool gcn_tasks_make(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                    bool keeps_copies, GcnTasks *tasks, Error *error)
{
    Random random = random_stream((uint64_t)settings->seed, GCN_TASKS);
    *tasks =
        (GcnTasks){data, settings->threshold, ARENA_NEW(arena, GcnBuilds, data->programs.count)};
    for (size_t i = 0; i < data->programs.count; i++) {
        progress_status("%s: graphs", data->programs.items[i].name);
        if (!read_builds(arena, &data->programs.items[i], &tasks->builds[i], error))
            return false;
        for (int task = 0; task < GCN_TASKS; task++)
            add_examples(arena, tasks, i, task, keeps_copies, &random);
    }
    return true;
}

/* ---- Fitting ---- */

typedef struct {
    const GcnGraph *graph;
    int label;
} Draw;

typedef LIST(Draw) DrawList;

typedef struct {
    const Classifier *classifier;
    DrawList draws;
} ClassifierTraining;

/* Each graph counts alike, however large it is. */
static Normalizer find_normalizer(const DrawList *draws)
{
    double sums[FEATURE_COUNT] = {0}, squares[FEATURE_COUNT] = {0}, nodes = 0;
    enum { MOST_GRAPHS = 400 };
    size_t count = draws->count < MOST_GRAPHS ? draws->count : MOST_GRAPHS;
    for (const Draw *draw = draws->items; draw < draws->items + count; draw++) {
        const GcnGraph *graph = draw->graph;
        double share = 1 / (double)(graph->nodes * count);
        nodes += (double)graph->nodes / (double)count;
        for (size_t i = 0; i < graph->nodes * FEATURE_COUNT; i++) {
            sums[i % FEATURE_COUNT] += share * graph->features[i];
            squares[i % FEATURE_COUNT] += share * graph->features[i] * graph->features[i];
        }
    }
    Normalizer normalizer = {.sum_scale = (float)(1 / fmax(nodes, 1))};
    for (int i = 0; i < FEATURE_COUNT; i++) {
        normalizer.means[i] = (float)sums[i];
        normalizer.scales[i] = (float)(1 / sqrt(fmax(squares[i] - sums[i] * sums[i], 1e-2)));
    }
    return normalizer;
}

/* Oversampling: the classes that occur take turns, and each gives an example at random. */
static DrawList draw_examples(Arena *scratch, const GcnExamples *examples, const GcnSides *sides,
                              bool flat, const GcnSettings *settings, Random *random)
{
    DrawList of_class[MOST_CLASSES] = {0}, draws = {0};
    size_t usable = 0;
    for (size_t i = 0; i < examples->count; i++) {
        const GcnExample *example = &examples->items[i];
        if (gcn_sides_train(sides, example)) {
            LIST_PUSH(scratch, &of_class[example->label],
                      (Draw){flat ? example->flat : example->graph, example->label});
            usable++;
        }
    }
    size_t largest = 0, occurring = 0;
    for (int label = 0; label < MOST_CLASSES; label++) {
        largest = of_class[label].count > largest ? of_class[label].count : largest;
        occurring += of_class[label].count > 0;
    }
    size_t count = settings->epochs ? (size_t)settings->epochs * largest * occurring
                                    : (size_t)settings->steps * BATCH;
    for (size_t turn = 0; usable > 0 && draws.count < count; turn++) {
        const DrawList *class = &of_class[turn % MOST_CLASSES];
        if (class->count > 0)
            LIST_PUSH(scratch, &draws, class->items[random_below(random, class->count)]);
    }
    return draws;
}

static size_t cost_of(void *context, size_t example)
{
    return ((const ClassifierTraining *)context)->draws.items[example].graph->nodes;
}

static float learn(void *context, Arena *scratch, const float *weights, float *gradients,
                   size_t example, float scale, Random *random)
{
    (void)random;
    const ClassifierTraining *training = context;
    const Draw *draw = &training->draws.items[example];
    GcnGraph graph = normalizer_apply(scratch, &training->classifier->normalizer, draw->graph);
    return gcn_learn(scratch, &training->classifier->shape, weights, gradients, &graph, draw->label,
                     scale);
}

bool gcn_task_fit(Arena *arena, const GcnTasks *tasks, int task, const GcnSides *sides, bool flat,
                  const GcnSettings *settings, Classifier *classifier, Error *error)
{
    Arena scratch = {0};
    Random random = random_stream((uint64_t)settings->seed, (uint64_t)task);
    ClassifierTraining training = {classifier, draw_examples(&scratch, &tasks->examples[task],
                                                             sides, flat, settings, &random)};
    *classifier = (Classifier){{FEATURE_COUNT, settings->layers, settings->width,
                                gcn_task_classes(task), settings->neighbours, settings->pooling},
                               find_normalizer(&training.draws)};
    FitTask fit = {gcn_weight_count(&classifier->shape),
                   training.draws.count,
                   &training,
                   cost_of,
                   learn,
                   .threads = 1};
    FitSettings fit_settings = {.epochs = 1,
                                .batch = BATCH,
                                .accumulation = 1,
                                .patience = INT_MAX,
                                .seed = settings->seed,
                                .learning_rate = settings->learning_rate,
                                .stages = STAGES};
    classifier->weights = ARENA_NEW(arena, float, fit.weight_count);
    gcn_initialize(classifier->weights, &classifier->shape, &random);
    FitStatus status;
    bool ok = training.draws.count > 0
                  ? fit_run(&fit, &fit_settings, classifier->weights, &status, error)
                  : error_set(error, "too few programs to learn about %s from",
                              gcn_task_name(&scratch, task));
    arena_free(&scratch);
    return ok;
}
