/* Turns a line graph into the input of the compiled-code networks. */
#pragma once

#include "features/encode_source.h"
#include "features/line_graph.h"

/* Standardizes a line's features, and then the context, to a mean of 0 and a standard deviation
 * of 1. A scale of 0 hides an input from the network. */
typedef struct {
    size_t features, context; /* how many of each the network has */
    float *means, *scales;    /* [features + context] */
} InputScaling;

/* With no numbers yet. */
InputScaling input_scaling_shape(bool has_facts);

/* The groups of inputs that an ablation can leave out, with `train --without`. */
#define INPUT_GROUPS(X)                                                                            \
    X(SOURCE, "source")                                                                            \
    X(MACHINE, "machine")                                                                          \
    X(REPLAY, "replay") X(CONTEXT, "context") X(FACTS, "facts") X(PROGRAM, "program")

typedef enum {
#define X(constant, name) INPUT_GROUP_##constant,
    INPUT_GROUPS(X)
#undef X
        INPUT_GROUP_COUNT
} InputGroup;

/* `left_out` has a bit for each InputGroup. */
InputScaling input_scaling_fit(Arena *arena, bool has_facts, const LineGraph *const *line_graphs,
                               size_t count, unsigned left_out);

GgnnShape encode_line_graph_shape(const Architecture *architecture, const InputScaling *scaling);
/* The input lives in `arena`, and points into the line graph. */
GgnnInput encode_line_graph(Arena *arena, Arena *scratch, const LineGraph *line_graph,
                            const Architecture *architecture, const InputScaling *scaling);
