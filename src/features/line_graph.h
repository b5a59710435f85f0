/* The input of a forecast from compiled code: a graph with a node for each source line of a
 * function that has code. A node has the line's symbols from the program graph, the mix of the
 * instructions emitted for it in every inlined copy, and their cost in a what-if replay. */
#pragma once

#include "features/function_context.h"
#include "nn/messages.h"
#include "source/graph/graph.h"

#define LINE_EDGE_KINDS(X) X(SOURCE_DATA) X(SOURCE_CONTROL) X(MACHINE_DATA) X(MACHINE_CONTROL)

typedef enum {
#define X(name) LINE_EDGE_##name,
    LINE_EDGE_KINDS(X)
#undef X
        LINE_EDGE_COUNT
} LineEdgeKind;

/* A line's features: its size, its weight and its part of the function; its instruction mix; its
 * replay features. */
enum { LINE_FEATURES = 3 + MIX_SIZE + REPLAY_FEATURE_COUNT };

typedef struct {
    uint32_t count;          /* of lines that have code; at least 1 */
    uint32_t *offsets;       /* [count], from the line of the function's name */
    uint32_t *symbol_starts; /* [count + 1], into `symbols` */
    uint32_t *symbols;       /* the structural symbols of each line, from encode_node */
    float *features;         /* [count,LINE_FEATURES]; NAN where unknown */
    float *context;          /* [CONTEXT_SIZE], likewise */
    LIST(Link) links[LINE_EDGE_COUNT];
} LineGraph;

/* It lives in `arena`, as long as `compiled` does, and one thread uses it. `program_bytes` is as
 * database_bytes gives it, or 0 if unknown. */
typedef struct LineGraphBuilder LineGraphBuilder;
LineGraphBuilder *line_graph_builder_open(Arena *arena, const CompiledCode *compiled,
                                          double program_bytes);

/* The line graph lives in `arena`. NULL if the compiler emitted nothing for the function. */
const LineGraph *line_graph_build(Arena *arena, LineGraphBuilder *builder,
                                  const SourceFunction *function, const Graph *graph);

/* Changes whenever the meaning of a line graph's parts does. */
uint64_t line_graph_fingerprint(void);
