/* What a set of flags does to a program, told from its build beside the build at -O2. */
#pragma once

#include "flags/loop_survey.h"

/* X(constant). A gain is the logarithm of the baseline's cost over the candidate's, for the same
 * work. The others lie near 0 to 1. */
#define LOOP_INPUTS(X)                                                                             \
    X(CYCLE_GAIN)   /* in the replay */                                                            \
    X(CACHED_GAIN)  /* with a charge for each line, as from the second-level cache */              \
    X(HOSTILE_GAIN) /* with more for lines, and some for scatter, branches and calls */            \
    X(WIDENING)     /* how many more iterations a round holds */                                   \
    X(INSTRUCTION_GAIN)                                                                            \
    X(VECTORIZING) /* the change in the share of vector instructions */                            \
    X(GROWTH)      /* of a round's code, and that times each of the next four */                   \
    X(STRIDED_GROWTH)                                                                              \
    X(STREAMING_GROWTH)                                                                            \
    X(BRANCHING_GROWTH)                                                                            \
    X(BRIEF_GROWTH)                                                                                \
    X(STRIDED)   /* it uses little of each line */                                                 \
    X(STREAMING) /* it takes many lines a cycle */                                                 \
    X(BRANCHING)                                                                                   \
    X(BRIEF) /* a round of the candidate is much of a whole trip */                                \
    X(VECTORS)                                                                                     \
    X(SCATTERED)                                                                                   \
    X(NEW_BRANCHES)                                                                                \
    X(CALLING)                                                                                     \
    X(UNCOUNTED)                                                                                   \
    X(LOST)   /* no loop of the candidate is like it */                                            \
    X(PEELED) /* the same, for one of a few trips */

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
    double widening; /* as a factor */
    double before,
        after; /* simulated cycles for the work of a baseline round; `after` is 0 if lost */
} LoopChange;

typedef struct {
    const char *set;
    LIST(LoopChange) loops;
    float rest; /* the share of time that those leave */
    float inputs[BUILD_INPUT_COUNT];
    bool is_same; /* as the baseline, to the byte */
} BuildFeatures;

/* The result lives in `arena`, and keeps no pointer into the surveys. */
BuildFeatures build_features_compare(Arena *arena, LoopSurvey *baseline, LoopSurvey *candidate,
                                     const char *set);
