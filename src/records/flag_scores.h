/* How well a way of choosing flags does on programs that it did not learn from. An estimate's
 * 95% interval comes from resampling families of programs. */
#pragma once

#include "base/arena.h"
#include "base/statistics.h"

#include <jansson.h>

#define CHOOSERS(X)                                                                                \
    X(MODEL, "model")                                                                              \
    X(FIXED, "best_fixed") /* the set that was best on the training side of the same domain */     \
    X(O3, "O3")                                                                                    \
    X(ALL_EIGHT, "all_eight")                                                                      \
    X(BEST, "best_for_each") /* chosen on half of a program's runs, and scored on the others */

typedef enum {
#define X(constant, key) CHOOSER_##constant,
    CHOOSERS(X)
#undef X
        CHOOSER_COUNT
} Chooser;

/* Speed-ups are over -O2, as factors, and NAN where there are no times. */
typedef struct {
    const char *name, *family;
    const char *set, *fixed_set;
    double speedups[CHOOSER_COUNT];
    Estimate expected;       /* by the model, if it says; else NAN */
    double slowest, fastest; /* of all the sets that could be chosen */
    size_t rejected;         /* 1 if the model's set had no times, and so counts as -O2 */
} ProgramSpeedups;

typedef struct {
    const char *trained_on, *scored_on, *flags;
    LIST(ProgramSpeedups) programs;
    Estimate speedups[CHOOSER_COUNT]; /* geometric means */
    size_t slowed[CHOOSER_COUNT];     /* programs that are more than 5% slower than at -O2 */
    Estimate over_fixed, over_all_eight;
    Estimate gap_closed;   /* the share of the way from the best fixed set to the best for each */
    size_t moved, covered; /* programs that the model gave an interval, and that lie in it */
    size_t rejected;
} SpeedupScores;

#define CLASSIFIERS(X)                                                                             \
    X(GRAPH, "graph_network")                                                                      \
    X(PLAIN, "plain_network")                                                                      \
    X(NEAREST, "nearest_neighbour")                                                                \
    X(MAJORITY, "majority")

typedef enum {
#define X(constant, key) CLASSIFIER_##constant,
    CLASSIFIERS(X)
#undef X
        CLASSIFIER_COUNT
} ClassifierKind;

enum { RECALL_STEPS = 10 };

/* F1 and the precisions are means over the classes that add a flag, where they occur. */
typedef struct {
    double accuracy, f1, average_precision;
    double precisions[RECALL_STEPS]; /* the best at a recall of at least 0.1, 0.2 and so on */
} ClassScores;

typedef struct {
    const char *trained_on, *scored_on;
    const char *flags; /* one, or two with a space between */
    size_t examples;
    ClassScores of[CLASSIFIER_COUNT];
    ClassScores halves; /* of the labels from half of the runs, against those from the other half */
} TaskScores;

typedef struct {
    const char *side, *cpu, *compiler;
    const char *split; /* what stayed on one side */
    LIST(TaskScores) tasks;
    LIST(SpeedupScores) speedups;
} FlagScores;

/* The caller releases these. */
json_t *flag_scores_to_json(const FlagScores *scores);
json_t *estimate_to_json(Estimate estimate);
