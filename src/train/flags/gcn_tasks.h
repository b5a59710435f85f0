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
    int steps, epochs; /* an epoch is a pass over the oversampled examples; 0 to go by steps */
    int seed;
    double learning_rate, threshold;
} GcnSettings;

/* The paper's shape. */
GcnSettings gcn_settings_default(void);

enum { GCN_FOLDS = 5, NO_PART = -1 };

typedef struct {
    size_t program;
    int part;                     /* one of GCN_FOLDS, at random */
    const GcnGraph *graph, *flat; /* of the build without the task's flags */
    int label;
    int even_label, odd_label; /* by half of the runs */
} GcnExample;

/* The examples that a classifier learns from, and those that it predicts. */
typedef struct {
    const bool *trains, *predicts; /* by program; `predicts` is NULL when only training */
    int held_part; /* if not NO_PART, only this is predicted, and only the rest learned */
} GcnSides;

bool gcn_sides_train(const GcnSides *sides, const GcnExample *example);
bool gcn_sides_predict(const GcnSides *sides, const GcnExample *example);

typedef LIST(GcnExample) GcnExamples;

/* A program's builds, by combination. */
typedef struct {
    size_t sets[PAPER_SETS];                                /* SIZE_MAX if it has no times */
    const GcnGraph *graphs[PAPER_SETS], *flats[PAPER_SETS]; /* NULL then */
} GcnBuilds;

typedef struct {
    const FlagDataset *data;
    double threshold;
    GcnBuilds *builds; /* of each program */
    GcnExamples examples[GCN_TASKS];
} GcnTasks;

/* Combinations that give the same executables count as one example, unless `keeps_copies`. */
bool gcn_tasks_make(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                    bool keeps_copies, GcnTasks *tasks, Error *error);

int gcn_task_classes(int task);
const char *gcn_task_name(Arena *arena, int task);

/* With `flat` it learns only from the sums of the blocks' features. Runs on the caller's thread. */
bool gcn_task_fit(Arena *arena, const GcnTasks *tasks, int task, const GcnSides *sides, bool flat,
                  const GcnSettings *settings, Classifier *classifier, Error *error);
