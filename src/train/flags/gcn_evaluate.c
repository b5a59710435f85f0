#include "train/flags/gcn_evaluate.h"

#include "base/progress.h"
#include "train/flags/gcn_split.h"
#include "train/flags/speedup_metrics.h"

#include <math.h>
#include <string.h>

enum { ALL_FLAGS = PAPER_SETS - 1 };
#define BOTH_DOMAINS "both"

bool gcn_splitting_parse(const char *name, GcnSplitting *split)
{
    static const char *const names[SPLIT_COUNT] = {"families", "programs", "binaries", "graphs"};
    for (*split = 0; *split < SPLIT_COUNT; ++*split)
        if (strcmp(name, names[*split]) == 0)
            return true;
    return false;
}

bool gcn_train(Arena *arena, const FlagDataset *data, const GcnSettings *settings, int threads,
               PaperModel *model, Error *error)
{
    GcnTasks tasks;
    bool *all = memset(ARENA_NEW(arena, bool, data->programs.count), true, data->programs.count);
    if (!gcn_tasks_make(arena, data, settings, false, &tasks, error))
        return false;
    GcnSplit *split = gcn_split_create(arena, &tasks, settings);
    split->sides = (GcnSides){all, .held_part = NO_PART};
    if (!gcn_split_fit(arena, split, threads, error))
        return false;
    *model = gcn_split_model(split);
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
    const GcnProtocol *protocol;
    int threads;
    int *folds; /* of each program */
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

/* How well the labels from half of the runs predict those from the other half. */
static ClassScores score_halves(Arena *arena, const GcnExamples *examples, const bool *is_scored,
                                int classes)
{
    LIST(ClassPrediction) predictions = {0};
    for (size_t i = 0; i < examples->count; i++) {
        ClassPrediction prediction = {examples->items[i].even_label};
        prediction.probabilities[examples->items[i].odd_label] = 1;
        if (is_scored[i])
            LIST_PUSH(arena, &predictions, prediction);
    }
    return classifier_metrics(predictions.items, predictions.count, classes);
}

static void add_task_scores(const GcnEvaluation *evaluation, const GcnSplit *split,
                            DomainPair domains)
{
    for (int task = 0; task < GCN_TASKS; task++) {
        const GcnExamples *examples = &evaluation->tasks.examples[task];
        TaskScores scores = {name_of(domains.trained_on), name_of(domains.scored_on),
                             gcn_task_name(evaluation->arena, task)};
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++) {
            ClassPrediction *predictions = split->predictions[task][kind];
            scores.examples = 0;
            for (size_t i = 0; i < examples->count; i++)
                if (split->is_predicted[task][i])
                    predictions[scores.examples++] = predictions[i];
            if (scores.examples > 0)
                scores.of[kind] =
                    classifier_metrics(predictions, scores.examples, gcn_task_classes(task));
        }
        if (scores.examples == 0)
            continue;
        scores.halves = score_halves(evaluation->arena, examples, split->is_predicted[task],
                                     gcn_task_classes(task));
        LIST_PUSH(evaluation->arena, &evaluation->scores->tasks, scores);
    }
}

static bool splits_programs_apart(GcnSplitting split)
{
    return split == SPLIT_BINARIES || split == SPLIT_GRAPHS;
}

/* The fixed set always comes from the scored domain's other folds, which is the stronger baseline.
 */
static bool run_fold(const GcnEvaluation *evaluation, GcnSplit *split, DomainPair domains, int fold,
                     SpeedupScores *speedups, Error *error)
{
    const FlagDataset *data = evaluation->tasks.data;
    size_t count = data->programs.count;
    bool crosses = domains.trained_on != domains.scored_on;
    bool by_graph = splits_programs_apart(evaluation->protocol->split),
         both_sides = crosses || by_graph;
    bool *trains = ARENA_NEW(evaluation->arena, bool, count),
         *in_other_folds = ARENA_NEW(evaluation->arena, bool, count);
    bool *predicts = ARENA_NEW(evaluation->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        in_other_folds[i] = evaluation->folds[i] != fold;
        trains[i] = holds(domains.trained_on, &data->programs.items[i]) &&
                    (both_sides || in_other_folds[i]);
        predicts[i] = holds(domains.scored_on, &data->programs.items[i]) &&
                      (both_sides || !in_other_folds[i]);
    }
    split->sides = (GcnSides){trains, predicts, by_graph ? fold : NO_PART};
    if (!memchr(predicts, true, count))
        return true;
    progress_status("from %s to %s: fold %d", name_of(domains.trained_on),
                    name_of(domains.scored_on), fold + 1);
    if ((!crosses || fold == 0) &&
        !gcn_split_fit(evaluation->arena, split, evaluation->threads, error))
        return false;
    PaperModel model = gcn_split_model(split);
    for (Domain domain = 0; domain < DOMAIN_COUNT && !by_graph; domain++) {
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
    const GcnProtocol *protocol = evaluation->protocol;
    GcnSplit *split = gcn_split_create(evaluation->arena, &evaluation->tasks, evaluation->settings);
    int folds =
        protocol->split == SPLIT_PROGRAMS ? (int)evaluation->tasks.data->programs.count : GCN_FOLDS;
    SpeedupScores speedups[DOMAIN_COUNT] = {0};
    for (int fold = 0; fold < folds && fold < protocol->most_folds; fold++)
        if (!run_fold(evaluation, split, domains, fold, speedups, error))
            return false;
    add_task_scores(evaluation, split, domains);
    add_domains(evaluation->arena, speedups, name_of(domains.trained_on), evaluation->scores);
    return true;
}

bool gcn_evaluate(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                  const GcnProtocol *protocol, int threads, FlagScores *scores, Error *error)
{
    static const DomainPair all[] = {
        {DOMAIN_KERNELS, DOMAIN_KERNELS},      {DOMAIN_APPLICATIONS, DOMAIN_APPLICATIONS},
        {DOMAIN_KERNELS, DOMAIN_APPLICATIONS}, {DOMAIN_APPLICATIONS, DOMAIN_KERNELS},
        {DOMAIN_COUNT, DOMAIN_COUNT},
    };
    GcnEvaluation evaluation = {arena,    {0},     settings,
                                protocol, threads, flag_dataset_folds(arena, data, GCN_FOLDS),
                                scores};
    const char *only = protocol->domain;
    bool ok = gcn_tasks_make(arena, data, settings, protocol->split == SPLIT_GRAPHS,
                             &evaluation.tasks, error);
    bool has[DOMAIN_COUNT + 1] = {0};
    for (size_t i = 0; i < data->programs.count; i++) {
        Domain domain = data->programs.items[i].domain;
        if (protocol->split == SPLIT_PROGRAMS)
            evaluation.folds[i] = (int)i;
        has[domain] = !only || strcmp(only, domain_name(domain)) == 0;
    }
    has[DOMAIN_COUNT] = has[DOMAIN_KERNELS] && has[DOMAIN_APPLICATIONS];
    for (size_t i = 0; ok && i < COUNT_OF(all); i++)
        if (has[all[i].trained_on] && has[all[i].scored_on] &&
            (protocol->split == SPLIT_FAMILIES || all[i].trained_on == all[i].scored_on))
            ok = run_domains(&evaluation, all[i], error);
    progress_clear();
    return ok && (scores->tasks.count > 0 || error_set(error, "the data holds no %s", only));
}
