/* The program graph of a function: its syntax tree, with edges for token order, data flow and
 * control flow. */
#pragma once

#include "source/source.h"

#define EDGE_KINDS(X)                                                                              \
    X(AST, "ast")                                                                                  \
    X(NEXT_TOKEN, "next-token")                                                                    \
    X(NEXT_USE, "next-use")                                                                        \
    X(COMPUTE_FROM, "compute-from")                                                                \
    X(MUST_EXECUTE, "must-execute")                                                                \
    X(MAY_EXECUTE, "may-execute")

typedef enum {
#define X(constant, name) EDGE_##constant,
    EDGE_KINDS(X)
#undef X
        EDGE_KIND_COUNT
} EdgeKind;

const char *edge_kind_name(EdgeKind kind);

typedef struct {
    uint32_t from, to;
} GraphEdge;

typedef struct {
    uint16_t type;     /* below graph_type_count() */
    int line;          /* in the user's file, from 1 */
    const char *token; /* the text of a leaf, in UTF-8; NULL for an inner node */
} GraphNode;

/* Nodes are in pre-order, so node 0 is the definition. Each edge stands once, in its forward
 * direction; the network adds the reverses. */
typedef struct {
    LIST(GraphNode) nodes;
    LIST(GraphEdge) edges[EDGE_KIND_COUNT];
} Graph;

enum {
    /* A function past any of these is refused. */
    GRAPH_MAX_LINES = 1000000,
    GRAPH_MAX_NODES = 200000,
    GRAPH_MAX_JUMPS = 1000000, /* computed gotos, times the labels that they may reach */
    /* These keep data flow in proportion to the function. The nearest edges are kept. */
    GRAPH_MAX_NEXT_USES = 16,    /* edges from one use */
    GRAPH_MAX_USE_SEARCH = 1024, /* branches followed from one use */
    GRAPH_MAX_SOURCES = 32,      /* variables that one store is computed from */
};

/* The grammar's node types, one for each distinct name. */
size_t graph_type_count(void);
const char *graph_type_name(uint16_t type);

/* Builds the graph of the source's function `index`. The graph lives in `arena`, keeps no pointer
 * into the source and is read-only, so threads may share it. For a function that is skipped or
 * cannot be handled it returns NULL, and the error's message gives the reason. */
const Graph *graph_build(Arena *arena, Source *source, size_t index, Error *error);

/* Lets threads build graphs of one source side by side, each with a parser of its own. Zeroed is
 * ready. Nothing else may use the source meanwhile, but to read it. */
typedef struct {
    struct TSParser *parser;
} GraphParser;

const Graph *graph_build_shared(Arena *arena, const Source *source, size_t index, GraphParser *own,
                                Error *error);
void graph_parser_close(GraphParser *own);
