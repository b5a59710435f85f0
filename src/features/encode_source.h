/* Turns a program graph into the input of the source networks. */
#pragma once

#include "features/node_features.h"
#include "nn/ggnn.h"
#include "source/bpe/vocabulary.h"

/* Per token. A long string literal would otherwise outweigh its neighbours. */
enum { MOST_SUB_TOKENS = 8 };

/* The bins of a share's histogram. They are evenly spaced in the share's square root, since many
 * shares are nearly 0. */
enum { BIN_COUNT = 16 };

/* The hyperparameters that decide a network's shape and input. */
typedef struct {
    int width, layers, steps;
    bool paper_embedding; /* no node features, and a token is only its sub-tokens */
    unsigned left_out;    /* a bit for each ablated EdgeKind; for line graphs, InputGroup */
} Architecture;

/* The network has a head for each Level, and a class for each Share. */
GgnnShape encode_shape(const Architecture *architecture, const Vocabulary *vocabulary);

/* The input lives in `arena`. `scratch` is for what is not needed afterwards. A node's group is how
 * far its line is below `line`, that of the function's name. */
GgnnInput encode_graph(Arena *arena, Arena *scratch, const Graph *graph, int line,
                       const Architecture *architecture, const Vocabulary *vocabulary);

/* Changes whenever the meaning of a symbol, a relation or an output does. */
uint64_t encode_fingerprint(void);

/* ---- Shared with line graphs ---- */

/* A structural symbol is a node type or a NodeFeature, as opposed to a sub-token. */
enum { MOST_STRUCTURAL_SYMBOLS = 1 + NODE_FEATURE_COUNT };
/* How many structural symbols there are. */
size_t encode_structural_symbols(void);
/* Writes the structural symbols of `node`, and returns how many. */
size_t encode_node(uint32_t symbols[MOST_STRUCTURAL_SYMBOLS], const GraphNode *node,
                   NodeFeatureSet features);
/* Makes a relation and its reverse. */
void encode_links(Arena *arena, Arena *scratch, const Link *links, size_t count, size_t node_count,
                  Relation both[2]);
/* The shape without its symbols, relations and numeric inputs, which the caller adds. */
GgnnShape encode_common_shape(const Architecture *architecture);
