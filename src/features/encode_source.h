/* A program graph as the network's input. */
#pragma once

#include "features/node_features.h"
#include "nn/ggnn.h"
#include "source/bpe/vocabulary.h"

/* Of one token. A long string literal would otherwise drown its neighbours. */
enum { MOST_SUB_TOKENS = 8 };

/* A share's histogram. Its bins are even in the share's root, since many shares are nearly 0. */
enum { BIN_COUNT = 16 };

/* The choices that a network's shape and input follow from. */
typedef struct {
    int width, layers, steps;
    bool paper_embedding; /* no hints, and a token is its sub-tokens alone, without its type */
    unsigned left_out;    /* a bit for each EdgeKind, or for a sketch each Blind, that it lacks */
} Architecture;

/* The network has a head for each Level, and a class for each Share. */
GgnnShape encode_shape(const Architecture *architecture, const Vocabulary *vocabulary);

/* The input lives in `arena`. `scratch` is for what is not needed afterwards. A node's group is how
 * far its line is below `line`, that of the function's name. */
GgnnInput encode_graph(Arena *arena, Arena *scratch, const Graph *graph, int line,
                       const Architecture *architecture, const Vocabulary *vocabulary);

/* Changes whenever the meaning of a symbol, a relation or an output does. */
uint64_t encode_fingerprint(void);

/* For sketches too: */
enum { MOST_STRUCTURAL_SYMBOLS = 1 + NODE_FEATURE_COUNT };
/* How many node types and hints there are. */
size_t encode_structural_symbols(void);
/* Writes those of `node`, and returns how many. */
size_t encode_node(uint32_t symbols[MOST_STRUCTURAL_SYMBOLS], const GraphNode *node,
                   NodeFeatureSet node_features);
/* Makes a relation and its reverse. */
void encode_links(Arena *arena, Arena *scratch, const Link *links, size_t count, size_t node_count,
                  Relation both[2]);
/* With no symbols, relations or numbers yet. */
GgnnShape encode_common_shape(const Architecture *architecture);
