/* The advisor's inputs: what a set of flags does to a program, compared with its build at -O2. */
#pragma once

#include "flags/loop_survey.h"

/* The names are stored in tuning datasets. A gain is the logarithm of the baseline's cost over the
 * candidate's, for the same work. The other inputs lie roughly between 0 and 1. */
#define LOOP_INPUTS(X)                                                                             \
    X(CYCLE_GAIN)   /* in the best case */                                                         \
    X(CACHED_GAIN)  /* with an L2 hit for each new cache line */                                   \
    X(HOSTILE_GAIN) /* in the worst case for lines, scatter, branches and calls */                 \
    X(WIDENING)     /* how many times more work an iteration does */                               \
    X(INSTRUCTION_GAIN)                                                                            \
    X(VECTORIZING) /* the change in the share of vector instructions */                            \
    X(GROWTH)      /* of the loop body. Each X_GROWTH is this times X. */                          \
    X(STRIDED_GROWTH)                                                                              \
    X(STREAMING_GROWTH)                                                                            \
    X(BRANCHING_GROWTH)                                                                            \
    X(BRIEF_GROWTH)                                                                                \
    X(STRIDED)   /* it uses little of each cache line */                                           \
    X(STREAMING) /* it touches many lines per cycle */                                             \
    X(BRANCHING)                                                                                   \
    X(BRIEF) /* one new iteration covers much of the trip count */                                 \
    X(VECTORS)                                                                                     \
    X(SCATTERED)                                                                                   \
    X(NEW_BRANCHES)                                                                                \
    X(CALLING)                                                                                     \
    X(UNCOUNTED)                                                                                   \
    X(LOST)   /* the candidate has no matching loop */                                             \
    X(PEELED) /* the same, for a loop with a small trip count */

#define BUILD_INPUTS(X)                                                                            \
    X(O3)                                                                                          \
    X(LTO)                                                                                         \
    X(UNROLL)                                                                                      \
    X(ALIGN)                                                                                       \
    X(NATIVE)                                                                                      \
    X(UNSAFE)

typedef enum {
#define X(constant) LOOP_##constant,
    LOOP_INPUTS(X)
#undef X
        LOOP_INPUT_COUNT
} LoopInput;

typedef enum {
#define X(constant) BUILD_##constant,
    BUILD_INPUTS(X)
#undef X
        BUILD_INPUT_COUNT
} BuildInput;

typedef struct {
    const char *function;
    SourceLine place;
    float share; /* of the baseline's time, as estimated */
    float inputs[LOOP_INPUT_COUNT];
    double widening;      /* as a factor */
    double before, after; /* 0 if the loop is lost */
} LoopChange;

typedef struct {
    const char *set;
    LIST(LoopChange) loops;
    float rest; /* the share of time outside those loops */
    float inputs[BUILD_INPUT_COUNT];
    bool is_same; /* its code and data are identical to the baseline's */
} BuildFeatures;

/* The result lives in `arena`, and keeps no pointer into the surveys. */
BuildFeatures build_features_compare(Arena *arena, LoopSurvey *baseline, LoopSurvey *candidate,
                                     const char *set);
