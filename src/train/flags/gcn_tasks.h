/* The paper's tasks as examples, and fitting a classifier to them.
 *
 * A one-flag task asks whether adding the flag makes a build faster by more than the noise. A
 * two-flag task asks which is fastest: neither, the first, the second or both. */
#pragma once

#include "flags/paper.h"
#include "train/flags/dataset.h"

enum { PAPER_TASKS = PAPER_FLAGS + PAPER_PAIRS }; /* the one-flag tasks come first */

typedef struct {
    int layers, width;
    Gather neighbours, pooling;
    int steps, seed;
    double learning_rate, threshold;
} PaperSettings;

/* The paper's shape. */
PaperSettings paper_settings_default(void);

typedef struct {
    size_t program;
    const GcnGraph *graph, *flat; /* of the build without the task's flags */
    int label;
} PaperExample;

typedef LIST(PaperExample) PaperExamples;

/* A program's builds, by combination. */
typedef struct {
    size_t sets[PAPER_SETS];                                /* SIZE_MAX if it has no times */
    const GcnGraph *graphs[PAPER_SETS], *flats[PAPER_SETS]; /* NULL then */
} PaperBuilds;

typedef struct {
    const FlagData *data;
    PaperBuilds *builds; /* of each program */
    PaperExamples examples[PAPER_TASKS];
} PaperTasks;

/* Combinations that give the same executables count as one example. */
bool paper_tasks_make(Arena *arena, const FlagData *data, double threshold, PaperTasks *tasks,
                      Error *error);

int paper_task_classes(int task);
const char *paper_task_name(Arena *arena, int task);

/* Learns from the examples of the programs that `trains` marks, and with `flat` from their sums
 * alone. Runs on the caller's thread. */
bool paper_fit(Arena *arena, const PaperTasks *tasks, int task, const bool *trains, bool flat,
               const PaperSettings *settings, Classifier *classifier, Error *error);
