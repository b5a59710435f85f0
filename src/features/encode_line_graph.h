/* A sketch as the network's input. */
#pragma once

#include "features/encode_source.h"
#include "features/line_graph.h"

enum { NUMBER_COUNT = LINE_FEATURES + CONTEXT_SIZE };

/* Brings a line's features, and then the context, to a mean of 0 and a deviation of 1. A scale of 0
 * hides a number from the network. */
typedef struct {
    float means[NUMBER_COUNT], scales[NUMBER_COUNT];
} Scaling;

/* What a network may be kept from seeing, to learn what it is worth. */
#define BLIND_KINDS(X)                                                                             \
    X(SOURCE, "source") X(MACHINE, "machine") X(REPLAY, "replay") X(CONTEXT, "context")

typedef enum {
#define X(constant, name) BLIND_##constant,
    BLIND_KINDS(X)
#undef X
        BLIND_COUNT
} Blind;

/* `blind` has a bit for each Blind. */
void scaling_fit(Scaling *scaling, const Sketch *const *sketches, size_t count, unsigned blind);

GgnnShape encode_sketch_shape(const Architecture *architecture);
/* The input lives in `arena`, and points into the sketch. */
GgnnInput encode_sketch(Arena *arena, Arena *scratch, const Sketch *sketch,
                        const Architecture *architecture, const Scaling *scaling);
