/* A sketch as the network's input. */
#pragma once

#include "features/encode_source.h"
#include "features/line_graph.h"

enum { NUMBER_COUNT = LINE_FEATURES + CONTEXT_SIZE };

/* Brings a line's features, and then the context, to a mean of 0 and a deviation of 1. A scale of 0
 * hides a number from the network. */
typedef struct {
    float means[NUMBER_COUNT], scales[NUMBER_COUNT];
} InputScaling;

/* What a network may be kept from seeing, to learn what it is worth. */
#define INPUT_GROUPS(X)                                                                            \
    X(SOURCE, "source") X(MACHINE, "machine") X(REPLAY, "replay") X(CONTEXT, "context")

typedef enum {
#define X(constant, name) INPUT_GROUP_##constant,
    INPUT_GROUPS(X)
#undef X
        INPUT_GROUP_COUNT
} InputGroup;

/* `left_out` has a bit for each Blind. */
void input_scaling_fit(InputScaling *scaling, const LineGraph *const *line_graphs, size_t count,
                       unsigned left_out);

GgnnShape encode_line_graph_shape(const Architecture *architecture);
/* The input lives in `arena`, and points into the sketch. */
GgnnInput encode_line_graph(Arena *arena, Arena *scratch, const LineGraph *line_graph,
                            const Architecture *architecture, const InputScaling *scaling);
