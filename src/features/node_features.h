/* Features of a node's surroundings that a few steps of message passing cannot reach: how deep in
 * loops it is, whether a name changes from one iteration to the next, how its loop moves through
 * memory, how large the function is. They go beyond the paper, and are embedded beside a node's
 * type and sub-tokens. What each means for the shares is learned. */
#pragma once

#include "source/graph/graph.h"

#define NODE_FEATURE_KINDS(X)                                                                      \
    X(DEPTH_0)                                                                                     \
    X(DEPTH_1)                                                                                     \
    X(DEPTH_2)                                                                                     \
    X(DEPTH_3_UP)                                                                                  \
    X(INNERMOST)       /* its loop holds no other */                                               \
    X(STEPPED)         /* a name that its loop changes by ++, += and the like */                   \
    X(ASSIGNED)        /* a name that its loop only assigns */                                     \
    X(CHANGED_OUTSIDE) /* a name that only a loop further out changes */                           \
    X(BRIEF)           /* its loop counts up to a small number; it then has no access pattern */   \
    X(WALKS)           /* its loop has a[i], for a stepped i */                                    \
    X(STRIDES)         /* a[i][j] or a[i * n] */                                                   \
    X(GATHERS)         /* a[b[i]] */                                                               \
    X(CHASES)          /* p = p->next or k = a[k] */                                               \
    X(SIZE_UNDER_16)   /* the function's nodes; each further size is twice the last */             \
    X(SIZE_UNDER_32)                                                                               \
    X(SIZE_UNDER_64)                                                                               \
    X(SIZE_UNDER_128)                                                                              \
    X(SIZE_UNDER_256)                                                                              \
    X(SIZE_UNDER_512)                                                                              \
    X(SIZE_UNDER_1024)                                                                             \
    X(SIZE_LARGER)

typedef enum {
#define X(name) NODE_FEATURE_##name,
    NODE_FEATURE_KINDS(X)
#undef X
        NODE_FEATURE_COUNT
} NodeFeature;

/* A bit for each NodeFeature. */
typedef uint32_t NodeFeatureSet;

/* The features of each node of `graph`, in `arena`. */
const NodeFeatureSet *node_features_find(Arena *arena, const Graph *graph);
