/* Graph-level features of a compiled function: its own code, its host (the emitted function that
 * holds that code, which differs if it is inlined), its callers and callees in the file, the file,
 * and the program. */
#pragma once

#include "features/replay_features.h"

/* Counts and sizes are logarithms. The names go into line_graph_fingerprint. */
#define CONTEXT_SCALAR_KINDS(X)                                                                    \
    X(INSTRUCTIONS)                                                                                \
    X(RUNS)                                                                                        \
    X(PART_OF_FILE)                                                                                \
    X(COPIES)                                                                                      \
    X(IS_INLINED)                                                                                  \
    X(IS_EXPORTED)                                                                                 \
    X(PARAMETERS)                                                                                  \
    X(LARGEST_POINTEE)                                                                             \
    X(HAS_LINKED_STRUCT)                                                                           \
    X(HAS_FLOAT_ARRAY)                                                                             \
    X(LARGEST_VARIABLE)                                                                            \
    X(PART_OF_HOST)                                                                                \
    X(HOST_SIZE)                                                                                   \
    X(HOST_LOOPS)                                                                                  \
    X(HOST_RECURSES)                                                                               \
    X(CALLERS)                                                                                     \
    X(CALLERS_SIZE)                                                                                \
    X(CALLERS_LOOP_DEPTH)                                                                          \
    X(CALLERS_LOOP_SIZE)                                                                           \
    X(REACHED_SIZE)                                                                                \
    X(REACHED_OUTSIDE)                                                                             \
    X(REPLAYED_INSTRUCTIONS)                                                                       \
    X(FILE_SIZE)                                                                                   \
    X(FILE_FUNCTIONS)                                                                              \
    X(FILE_LINKS)                                                                                  \
    X(FILE_DATA)                                                                                   \
    X(PROGRAM_SIZE)

typedef enum {
#define X(name) CONTEXT_##name,
    CONTEXT_SCALAR_KINDS(X)
#undef X
        CONTEXT_SCALAR_COUNT
} ContextScalar;

/* Each has a coarse instruction mix. `plain` is the function's own code, not weighted by how often
 * it runs. */
#define NEIGHBOUR_KINDS(X) X(plain) X(host) X(callers) X(callees) X(file)

enum {
#define X(name) NEIGHBOUR_##name,
    NEIGHBOUR_KINDS(X)
#undef X
        NEIGHBOUR_COUNT,
    CONTEXT_SIZE = CONTEXT_SCALAR_COUNT + MIX_SIZE + NEIGHBOUR_COUNT * COARSE_PROPERTIES +
                   2 * REPLAY_FEATURE_COUNT
};

typedef struct {
    const PlacedInstructions *instructions;
    const OwnerFunction *owner;
    uint32_t host; /* the emitted function that holds most of its code */
    const ReplayFeatures *replay;
    double program_bytes; /* of all its C files; 0 if unknown */
} ContextInputs;

/* Writes CONTEXT_SIZE numbers, which are NAN where unknown. */
void context_describe(Arena *scratch, float *out, const ContextInputs *inputs);
/* The feature at CONTEXT_PROGRAM_SIZE, which is the only one that depends on other files. */
float context_program_size(double program_bytes);
const char *context_name(Arena *arena, size_t index);
