/* What the passes of graph_build share. Private to src/source.
 *
 * Every pass is a loop over the array of the syntax tree, so no depth of nesting uses stack. */
#pragma once

#include "source/parse/tree.h"

#include <string.h>

/* A variable, a label, or another name that hides a variable. */
typedef struct {
    bool is_variable;
    uint32_t lifetime;  /* the node that a variable lives inside */
    uint32_t statement; /* where a label stands, or NONE */
    bool address_taken; /* of a label */
} GraphSymbol;

/* A moment of a run: just before a node is evaluated, or just after. */
typedef uint32_t Point;

static inline Point point_before(uint32_t node)
{
    return 2 * node;
}

static inline Point point_after(uint32_t node)
{
    return 2 * node + 1;
}

static inline uint32_t point_node(Point point)
{
    return point / 2;
}

/* Point `p` may be followed by `targets[first[p]]` up to `targets[first[p + 1]]`, not included. A
 * target of NONE leaves the function. */
typedef struct {
    uint32_t *first;
    Point *targets;
} Successors;

typedef struct {
    Arena *arena;   /* for the graph */
    Arena *scratch; /* for everything else */
    Graph *graph;
    LIST(TreeNode) tree; /* beside the graph's nodes */
    LIST(GraphSymbol) symbols;
    Successors successors;
    const bool *is_step; /* for each point, whether the graph shows it */
} GraphBuilder;

static inline size_t point_count(const GraphBuilder *builder)
{
    return 2 * builder->tree.count;
}

#define FOR_EACH_CHILD(builder, child, node)                                                       \
    for (uint32_t child = (node) + 1; (child) < (builder)->tree.items[node].end;                   \
         (child) = (builder)->tree.items[child].end)

/* These four accept NONE, for what broken code lacks. */
static inline GrammarRole tree_role(const GraphBuilder *builder, uint32_t node)
{
    return node == NONE ? ROLE_OTHER : builder->tree.items[node].role;
}

static inline uint32_t tree_child(const GraphBuilder *builder, uint32_t node, GrammarField field)
{
    if (node == NONE)
        return NONE;
    FOR_EACH_CHILD(builder, child, node)
    if (builder->tree.items[child].field == field)
        return child;
    return NONE;
}

static inline uint32_t tree_first_child(const GraphBuilder *builder, uint32_t node)
{
    return node != NONE && node + 1 < builder->tree.items[node].end ? node + 1 : NONE;
}

static inline bool tree_token_is(const GraphBuilder *builder, uint32_t node, const char *text)
{
    const char *token = node == NONE ? NULL : builder->graph->nodes.items[node].token;
    return token && strcmp(token, text) == 0;
}

static inline GrammarRole tree_operator(const GraphBuilder *builder, uint32_t node)
{
    return tree_role(builder, tree_child(builder, node, FIELD_OPERATOR));
}

static inline bool tree_calls(const GraphBuilder *builder, uint32_t node, const char *function)
{
    return tree_role(builder, node) == ROLE_CALL &&
           tree_token_is(builder, tree_child(builder, node, FIELD_FUNCTION), function);
}

static inline void builder_link(GraphBuilder *builder, EdgeKind kind, uint32_t from, uint32_t to)
{
    LIST_PUSH(builder->arena, &builder->graph->edges[kind], (GraphEdge){from, to});
}

/* The identifier that `declarator` declares, or NONE. */
uint32_t tree_declared_name(const GraphBuilder *builder, uint32_t declarator);

/* The passes, in order. */
void builder_resolve_names(GraphBuilder *builder);
/* Fills `successors` and `is_step`. Fails past GRAPH_MAX_JUMPS. */
bool builder_trace_flow(GraphBuilder *builder, Error *error);
void builder_link_steps(GraphBuilder *builder);
void builder_link_next_uses(GraphBuilder *builder);
void builder_link_computations(GraphBuilder *builder);
