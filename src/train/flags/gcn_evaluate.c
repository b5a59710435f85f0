/* An evaluation is a list of splits, each of which trains on some programs and predicts others.
 * Every task of a split is fitted by itself, so they share the threads. */
#include "train/flags/gcn_evaluate.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "train/flags/classifier_metrics.h"
#include "train/flags/speedup_metrics.h"

#include <math.h>
#include <string.h>

enum { FOLDS = 5, ALL_FLAGS = PAPER_SETS - 1 };
#define BOTH_DOMAINS "both"

typedef struct {
    const GcnTasks *tasks;
    const GcnSettings *settings;
    const bool *trains;   /* by program */
    const bool *predicts; /* by program; NULL when only training */
    Classifier classifiers[GCN_TASKS];
    ClassPrediction *predictions[GCN_TASKS][CLASSIFIER_COUNT]; /* by example */
    Arena arenas[GCN_TASKS];
    bool failed[GCN_TASKS];
    Error errors[GCN_TASKS];
} GcnSplit;

/* ---- The baselines ---- */

static int nearest_label(const GcnExamples *examples, const bool *trains,
                         const Normalizer *normalizer, const GcnGraph *flat)
{
    int label = 0;
    float least = INFINITY;
    for (size_t i = 0; i < examples->count; i++) {
        const GcnExample *other = &examples->items[i];
        float distance = 0;
        for (int j = 0; j < FEATURE_COUNT && trains[other->program]; j++) {
            float apart = (other->flat->features[j] - flat->features[j]) * normalizer->scales[j];
            distance += apart * apart;
        }
        if (trains[other->program] && distance < least) {
            least = distance;
            label = other->label;
        }
    }
    return label;
}

static int commonest_label(const GcnExamples *examples, const bool *trains)
{
    size_t counts[MOST_CLASSES] = {0};
    for (size_t i = 0; i < examples->count; i++)
        counts[examples->items[i].label] += trains[examples->items[i].program];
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
    int commonest = commonest_label(examples, split->trains);
    for (size_t i = 0; i < examples->count; i++) {
        const GcnExample *example = &examples->items[i];
        if (!split->predicts[example->program])
            continue;
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++)
            predictions[kind][i] = (ClassPrediction){example->label};
        classifier_predict(&split->classifiers[task], example->graph,
                           predictions[CLASSIFIER_GRAPH][i].probabilities);
        classifier_predict(plain, example->flat, predictions[CLASSIFIER_PLAIN][i].probabilities);
        int nearest = nearest_label(examples, split->trains, &plain->normalizer, example->flat);
        predictions[CLASSIFIER_NEAREST][i].probabilities[nearest] = 1;
        predictions[CLASSIFIER_MAJORITY][i].probabilities[commonest] = 1;
    }
}

static void fit_task(void *context, size_t task, int worker)
{
    (void)worker;
    GcnSplit *split = context;
    Arena *arena = &split->arenas[task];
    Error *error = &split->errors[task];
    GcnSettings plain_settings = gcn_settings_default();
    plain_settings.steps = split->settings->steps;
    Classifier plain;
    split->failed[task] =
        !gcn_task_fit(arena, split->tasks, (int)task, split->trains, false, split->settings,
                      &split->classifiers[task], error) ||
        (split->predicts && !gcn_task_fit(arena, split->tasks, (int)task, split->trains, true,
                                          &plain_settings, &plain, error));
    if (split->predicts && !split->failed[task])
        predict_all(split, task, &plain);
}

static bool fit_split(Arena *arena, GcnSplit *split, int threads, Error *error)
{
    size_t count = split->predicts ? GCN_TASKS : PAPER_FLAGS;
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

static PaperModel model_of(const GcnSplit *split)
{
    PaperModel model = {.compiler = split->tasks->data->compiler};
    memcpy(model.of_flag, split->classifiers, sizeof model.of_flag);
    return model;
}

bool gcn_train(Arena *arena, const FlagDataset *data, const GcnSettings *settings, int threads,
               PaperModel *model, Error *error)
{
    GcnTasks tasks;
    bool *all = memset(ARENA_NEW(arena, bool, data->programs.count), true, data->programs.count);
    GcnSplit *split = ARENA_NEW(arena, GcnSplit, 1);
    *split = (GcnSplit){&tasks, settings, all};
    if (!gcn_tasks_make(arena, data, settings->threshold, &tasks, error) ||
        !fit_split(arena, split, threads, error))
        return false;
    *model = model_of(split);
    return true;
}

/* ---- Speed-ups ---- */

/* Of equally near combinations, the one that keeps most of the wanted flags. */
static const GcnGraph *nearest_build(void *context, unsigned *combination, Error *error)
{
    const GcnBuilds *builds = context;
    const GcnGraph *graph = NULL;
    unsigned wanted = *combination;
    int least = 0;
    for (unsigned other = 0; other < PAPER_SETS; other++) {
        int distance = 2 * PAPER_FLAGS * __builtin_popcount(other ^ wanted) +
                       __builtin_popcount(wanted & ~other);
        if (builds->graphs[other] && (!graph || distance < least)) {
            graph = builds->graphs[other];
            least = distance;
            *combination = other;
        }
    }
    if (!graph)
        error_set(error, "a program has no times for any combination of the paper's flags");
    return graph;
}

static bool add_speedups(Arena *arena, const GcnTasks *tasks, size_t number,
                         const PaperModel *model, const char *fixed_set, SpeedupScores *scores,
                         Error *error)
{
    GcnBuilds *builds = &tasks->builds[number];
    unsigned combination;
    if (!paper_choose(model, ALL_FLAGS, nearest_build, builds, &combination, error))
        return false;
    nearest_build(builds, &combination, error);
    LIST_PUSH(arena, &scores->programs,
              speedup_metrics_program(&tasks->data->programs.items[number],
                                      paper_set(arena, combination), fixed_set, NEEDS_UNSAFE_MATH));
    return true;
}

/* ---- The evaluation ---- */

typedef struct {
    Arena *arena;
    GcnTasks tasks;
    const GcnSettings *settings;
    int threads;
    const int *folds;
    FlagScores *scores;
} GcnEvaluation;

/* DOMAIN_COUNT stands for both. */
typedef struct {
    Domain trained_on, scored_on;
} DomainPair;

static const char *name_of(Domain domain)
{
    return domain == DOMAIN_COUNT ? BOTH_DOMAINS : domain_name(domain);
}

static bool holds(Domain domain, const TimedProgram *program)
{
    return domain == DOMAIN_COUNT || program->domain == domain;
}

static void add_task_scores(const GcnEvaluation *evaluation, const GcnSplit *split,
                            DomainPair domains)
{
    const TimedProgram *programs = evaluation->tasks.data->programs.items;
    for (int task = 0; task < GCN_TASKS; task++) {
        const GcnExamples *examples = &evaluation->tasks.examples[task];
        TaskScores scores = {name_of(domains.trained_on), name_of(domains.scored_on),
                             gcn_task_name(evaluation->arena, task)};
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++) {
            ClassPrediction *predictions = split->predictions[task][kind];
            scores.examples = 0;
            for (size_t i = 0; i < examples->count; i++)
                if (holds(domains.scored_on, &programs[examples->items[i].program]))
                    predictions[scores.examples++] = predictions[i];
            if (scores.examples > 0)
                scores.of[kind] =
                    classifier_metrics(predictions, scores.examples, gcn_task_classes(task));
        }
        if (scores.examples > 0)
            LIST_PUSH(evaluation->arena, &evaluation->scores->tasks, scores);
    }
}

/* The fixed set always comes from the scored domain's other folds, which is the stronger baseline.
 */
static bool run_fold(const GcnEvaluation *evaluation, GcnSplit *split, DomainPair domains, int fold,
                     SpeedupScores *speedups, Error *error)
{
    const FlagDataset *data = evaluation->tasks.data;
    size_t count = data->programs.count;
    bool crosses = domains.trained_on != domains.scored_on;
    bool *trains = ARENA_NEW(evaluation->arena, bool, count),
         *in_other_folds = ARENA_NEW(evaluation->arena, bool, count);
    bool *predicts = ARENA_NEW(evaluation->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        in_other_folds[i] = evaluation->folds[i] != fold;
        trains[i] =
            holds(domains.trained_on, &data->programs.items[i]) && (crosses || in_other_folds[i]);
        predicts[i] =
            holds(domains.scored_on, &data->programs.items[i]) && (crosses || !in_other_folds[i]);
    }
    split->trains = trains;
    split->predicts = predicts;
    progress_status("from %s to %s: fold %d", name_of(domains.trained_on),
                    name_of(domains.scored_on), fold + 1);
    if ((!crosses || fold == 0) && !fit_split(evaluation->arena, split, evaluation->threads, error))
        return false;
    PaperModel model = model_of(split);
    for (Domain domain = 0; domain < DOMAIN_COUNT; domain++) {
        const char *fixed_set = best_fixed_set(data, in_other_folds, domain, NEEDS_UNSAFE_MATH);
        for (size_t i = 0; i < count; i++)
            if (predicts[i] && !in_other_folds[i] && data->programs.items[i].domain == domain &&
                !add_speedups(evaluation->arena, &evaluation->tasks, i, &model, fixed_set,
                              &speedups[domain], error))
                return false;
    }
    return true;
}

static void add_domains(Arena *arena, SpeedupScores *speedups, const char *trained_on,
                        FlagScores *scores)
{
    for (Domain domain = 0; domain < DOMAIN_COUNT; domain++) {
        if (speedups[domain].programs.count == 0)
            continue;
        speedups[domain].trained_on = trained_on;
        speedups[domain].scored_on = domain_name(domain);
        speedups[domain].flags = "the paper's eight";
        speedup_metrics_summarize(&speedups[domain]);
        LIST_PUSH(arena, &scores->speedups, speedups[domain]);
    }
}

static bool run_domains(const GcnEvaluation *evaluation, DomainPair domains, Error *error)
{
    GcnSplit *split = ARENA_NEW(evaluation->arena, GcnSplit, 1);
    *split = (GcnSplit){&evaluation->tasks, evaluation->settings};
    for (int task = 0; task < GCN_TASKS; task++)
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++)
            split->predictions[task][kind] = ARENA_NEW(evaluation->arena, ClassPrediction,
                                                       evaluation->tasks.examples[task].count);
    SpeedupScores speedups[DOMAIN_COUNT] = {0};
    for (int fold = 0; fold < FOLDS; fold++)
        if (!run_fold(evaluation, split, domains, fold, speedups, error))
            return false;
    add_task_scores(evaluation, split, domains);
    add_domains(evaluation->arena, speedups, name_of(domains.trained_on), evaluation->scores);
    return true;
}

bool gcn_evaluate(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                  const char *only, int threads, FlagScores *scores, Error *error)
{
    static const DomainPair all[] = {
        {DOMAIN_KERNELS, DOMAIN_KERNELS},      {DOMAIN_APPLICATIONS, DOMAIN_APPLICATIONS},
        {DOMAIN_KERNELS, DOMAIN_APPLICATIONS}, {DOMAIN_APPLICATIONS, DOMAIN_KERNELS},
        {DOMAIN_COUNT, DOMAIN_COUNT},
    };
    GcnEvaluation evaluation = {
        arena, {0}, settings, threads, flag_dataset_folds(arena, data, FOLDS), scores};
    bool ok = gcn_tasks_make(arena, data, settings->threshold, &evaluation.tasks, error);
    bool has[DOMAIN_COUNT + 1] = {0};
    for (size_t i = 0; i < data->programs.count; i++) {
        Domain domain = data->programs.items[i].domain;
        has[domain] = !only || strcmp(only, domain_name(domain)) == 0;
    }
    has[DOMAIN_COUNT] = has[DOMAIN_KERNELS] && has[DOMAIN_APPLICATIONS];
    for (size_t i = 0; ok && i < COUNT_OF(all); i++)
        if (has[all[i].trained_on] && has[all[i].scored_on])
            ok = run_domains(&evaluation, all[i], error);
    progress_clear();
    return ok && (scores->tasks.count > 0 || error_set(error, "the data holds no %s", only));
}
