/* The input of the fact networks: a graph of one function's machine code.
 *
 * A node is a strand: some instructions in a row, which end with an access to data or with their
 * block. So it has at most one access and one branch to have facts about. Edges follow the flow of
 * control and of data, and join each loop's header to its strands. */
#pragma once

#include "features/encode_source.h"
#include "features/instructions.h"
#include "records/shares.h"

/* What a network says of each strand. The first LOGISTIC_MARKS are logits, and the rest are
 * logarithms. */
#define FACT_MARKS(X)                                                                              \
    X(TAKEN, "taken")                                                                              \
    X(MISPREDICTS, "mispredicts")                                                                  \
    X(L1_MISSES, "l1_misses")                                                                      \
    X(L2_MISSES, "l2_misses")                                                                      \
    X(L3_MISSES, "l3_misses")                                                                      \
    X(TRIPS, "trips")                                                                              \
    X(RUNS, "runs")

typedef enum {
#define X(constant, key) MARK_##constant,
    FACT_MARKS(X)
#undef X
        MARK_COUNT,
    LOGISTIC_MARKS = MARK_TRIPS
} FactMark;

/* Added to a strand's runs in a call, so that one which never runs has a logarithm. */
#define LEAST_MARKED_RUNS 0.01

typedef struct {
    uint32_t first, count; /* among the file's instructions */
    bool ends_in_branch;   /* a conditional one */
    bool can_mispredict;   /* that, or an indirect one */
    bool ends_in_access;
    bool heads_loop;
} Strand;

typedef struct {
    const Strand *strands; /* one a node */
    GgnnInput input;       /* with no nodes if the function has no code */
} FactGraph;

GgnnShape fact_graph_shape(const Architecture *architecture);
/* It lives in `arena`. `scratch` is for what is not needed afterwards. */
FactGraph fact_graph_build(Arena *arena, Arena *scratch, const PlacedInstructions *instructions,
                           uint32_t host);
/* Changes whenever the meaning of its parts does. */
uint64_t fact_graph_fingerprint(void);
