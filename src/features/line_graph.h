/* The input of a forecast from compiled code: a graph with a node for each source line of a
 * function that has code. A node has the line's symbols from the program graph, the mix of the
 * instructions emitted for it in every inlined copy, their cost in a what-if replay, and their
 * predicted facts. The inputs that rest on those facts come last, and a model with no fact networks
 * has all but those. */
#pragma once

#include "features/fact_networks.h"
#include "features/function_context.h"
#include "features/program/program_flow.h"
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
 * replay features; its facts. After the function's context come its own facts, its host's facts
 * and heat, and its place in the program. */
enum {
    FACTLESS_LINE_FEATURES = 3 + MIX_SIZE + REPLAY_FEATURE_COUNT,
    LINE_FEATURES = FACTLESS_LINE_FEATURES + FACT_FEATURE_COUNT,
    PROGRAM_FEATURES_AT = CONTEXT_SIZE + 2 * FACT_FEATURE_COUNT + 1,
    GRAPH_FEATURES = PROGRAM_FEATURES_AT + PROGRAM_FEATURE_COUNT,
};

typedef struct {
    uint32_t count;          /* of lines that have code; at least 1 */
    uint32_t *offsets;       /* [count], from the line of the function's name */
    uint32_t *symbol_starts; /* [count + 1], into `symbols` */
    uint32_t *symbols;       /* the structural symbols of each line, from encode_node */
    float *features;         /* [count,LINE_FEATURES]; NAN where unknown */
    float *context;          /* [GRAPH_FEATURES], likewise */
    LIST(Link) links[LINE_EDGE_COUNT];
    LIST(HostedCode) pieces; /* where its code is, if it has facts */
} LineGraph;

/* What a model reads in line graphs. The rest is not computed. */
typedef struct {
    const FactNetworks *facts; /* which may have no members */
    bool reads_source, reads_replay;
} LineGraphNeeds;

/* It lives in `arena`, as long as `compiled` does, and one thread uses it. `program_bytes` is as
 * database_bytes gives it, or 0 if unknown. */
typedef struct LineGraphBuilder LineGraphBuilder;
LineGraphBuilder *line_graph_builder_open(Arena *arena, const CompiledCode *compiled,
                                          LineGraphNeeds needs, double program_bytes);
const PlacedInstructions *line_graph_builder_instructions(const LineGraphBuilder *builder);
/* In `arena`. The builder must have facts. */
UnitSummary line_graph_builder_summary(Arena *arena, const LineGraphBuilder *builder);

/* The line graph lives in `arena`, and takes its file for all of the program. NULL if the compiler
 * emitted nothing for the function. `graph` may be NULL. */
const LineGraph *line_graph_build(Arena *arena, LineGraphBuilder *builder,
                                  const SourceFunction *function, const Graph *graph);

/* The same for one of the builder's owners, of which there need be no source. */
const LineGraph *line_graph_build_for(Arena *arena, LineGraphBuilder *builder,
                                      const OwnerFunction *owner);
/* Puts in its context that its file is number `unit` of that program. */
void line_graph_place(const LineGraph *line_graph, const ProgramFlow *program, size_t unit);

const char *line_graph_feature_name(Arena *arena, size_t index);
/* Changes whenever the meaning of a line graph's parts does. */
uint64_t line_graph_fingerprint(bool has_facts);
