/* Turns a line graph into the input of the compiled-code networks. */
#pragma once

#include "features/encode_source.h"
#include "features/line_graph.h"

enum { SCALED_INPUT_COUNT = LINE_FEATURES + CONTEXT_SIZE };

/* Standardizes a line's features, and then the context, to a mean of 0 and a standard deviation
 * of 1. A scale of 0 hides an input from the network. */
typedef struct {
    float means[SCALED_INPUT_COUNT], scales[SCALED_INPUT_COUNT];
} InputScaling;

/* The groups of inputs that an ablation can leave out, with `train --without`. */
#define INPUT_GROUPS(X)                                                                            \
    X(SOURCE, "source") X(MACHINE, "machine") X(REPLAY, "replay") X(CONTEXT, "context")

typedef enum {
#define X(constant, name) INPUT_GROUP_##constant,
    INPUT_GROUPS(X)
#undef X
        INPUT_GROUP_COUNT
} InputGroup;

/* `left_out` has a bit for each InputGroup. */
void input_scaling_fit(InputScaling *scaling, const LineGraph *const *line_graphs, size_t count,
                       unsigned left_out);

GgnnShape encode_line_graph_shape(const Architecture *architecture);
/* The input lives in `arena`, and points into the line graph. */
GgnnInput encode_line_graph(Arena *arena, Arena *scratch, const LineGraph *line_graph,
                            const Architecture *architecture, const InputScaling *scaling);
