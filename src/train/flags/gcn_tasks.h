/* The paper's tasks as examples, and fitting a classifier to them.
 *
 * A one-flag task asks whether adding the flag makes a build faster by more than the noise. A
 * two-flag task asks which is fastest: neither, the first, the second or both. */
#pragma once

#include "flags/paper.h"
#include "train/flags/dataset.h"

enum { GCN_TASKS = PAPER_FLAGS + PAPER_PAIRS }; /* the one-flag tasks come first */

typedef struct {
    int layers, width;
    Gather neighbours, pooling;
    int steps, seed;
    double learning_rate, threshold;
} GcnSettings;

/* The paper's shape. */
GcnSettings gcn_settings_default(void);

typedef struct {
    size_t program;
    const GcnGraph *graph, *flat; /* of the build without the task's flags */
    int label;
} GcnExample;

typedef LIST(GcnExample) GcnExamples;

/* A program's builds, by combination. */
typedef struct {
    size_t sets[PAPER_SETS];                                /* SIZE_MAX if it has no times */
    const GcnGraph *graphs[PAPER_SETS], *flats[PAPER_SETS]; /* NULL then */
} GcnBuilds;

typedef struct {
    const FlagDataset *data;
    GcnBuilds *builds; /* of each program */
    GcnExamples examples[GCN_TASKS];
} GcnTasks;

/* Combinations that give the same executables count as one example. */
bool gcn_tasks_make(Arena *arena, const FlagDataset *data, double threshold, GcnTasks *tasks,
                    Error *error);

int gcn_task_classes(int task);
const char *gcn_task_name(Arena *arena, int task);

/* Learns from the examples of the programs that `trains` marks, and with `flat` only from the sums
 * of their blocks' features. Runs on the caller's thread. */
bool gcn_task_fit(Arena *arena, const GcnTasks *tasks, int task, const bool *trains, bool flat,
                  const GcnSettings *settings, Classifier *classifier, Error *error);
