/* Predicted facts, followed through a program's calls: how hot each function is likely to be, and
 * what runs around it. It lives in an arena and is read-only, so threads may share it. */
#pragma once

#include "features/program/program_graph.h"

/* Counts and sizes are logarithms. The names go into line_graph_fingerprint. */
#define PROGRAM_SCALAR_KINDS(X)                                                                    \
    X(IS_WHOLE)                                                                                    \
    X(HAS_MAIN)                                                                                    \
    X(CODE_BYTES)                                                                                  \
    X(HOT_BYTES)                                                                                   \
    X(DATA_BYTES)                                                                                  \
    X(IS_REACHED)                                                                                  \
    X(IS_ADDRESS_TAKEN)                                                                            \
    X(CALL_SITES)                                                                                  \
    X(CALLS)                                                                                       \
    X(NEAR_CALLS)                                                                                  \
    X(PART)                                                                                        \
    X(NEAR_PART)                                                                                   \
    X(HOST_RANK)                                                                                   \
    X(HEAT_RANK)                                                                                   \
    X(HEAT_PART)                                                                                   \
    X(CALLERS_HEAT)                                                                                \
    X(ANCESTORS_HEAT)                                                                              \
    X(CALLEES_HEAT)                                                                                \
    X(FILE_HEAT)                                                                                   \
    X(REACH_BYTES)                                                                                 \
    X(CALLERS_REACH_BYTES)                                                                         \
    X(LOOP_BYTES)                                                                                  \
    X(CALLERS_RUNS)

typedef enum {
#define X(name) PROGRAM_##name,
    PROGRAM_SCALAR_KINDS(X)
#undef X
        PROGRAM_SCALAR_COUNT
} ProgramScalar;

/* Each has the traits of its code, weighted by its likely time. */
#define SURROUNDING_KINDS(X) X(callers) X(callees) X(file) X(program)

enum {
#define X(name) SURROUNDING_##name,
    SURROUNDING_KINDS(X)
#undef X
        SURROUNDING_COUNT,
    PROGRAM_FEATURE_COUNT = PROGRAM_SCALAR_COUNT + SURROUNDING_COUNT * TRAIT_COUNT
};

typedef struct ProgramFlow ProgramFlow;

/* The summaries must outlast it. `is_whole` if they are of every file of the build. */
const ProgramFlow *program_flow_solve(Arena *arena, const UnitSummary *units, size_t count,
                                      bool is_whole);
const ProgramGraph *program_flow_graph(const ProgramFlow *flow);

/* Some code in one of a file's functions, such as a copy of an inlined one. */
typedef struct {
    uint32_t host;
    float instructions; /* that it is expected to run in one call of the host */
} HostedCode;

/* Writes PROGRAM_FEATURE_COUNT numbers about the `count` pieces of one function of the source. They
 * are NAN where unknown. */
void program_flow_describe(float *out, const ProgramFlow *flow, size_t unit, const HostedCode *code,
                           size_t count);
const char *program_feature_name(Arena *arena, size_t index);
