/* Building a program graph: parse the function, then add each kind of edge in its own pass. */
#include "source/graph/builder.h"
#include "source/reader.h"
#include "source/syntax.h"

#include <assert.h>

const char *edge_kind_name(EdgeKind kind)
{
    static const char *const names[] = {
#define X(constant, name) name,
        EDGE_KINDS(X)
#undef X
    };
    assert(kind < EDGE_KIND_COUNT);
    return names[kind];
}

static bool parse(GraphBuilder *builder, Source *source, size_t index, Error *error)
{
    Syntax syntax;
    SyntaxTree tree;
    if (!syntax_write(builder->scratch, source, index, &syntax, error))
        return false;
    if (!tree_parse_directly(builder->arena, builder->scratch, &syntax, &tree)) {
        if (!syntax_parse_written(source, index, &syntax, error))
            return false;
        tree = tree_copy(builder->arena, builder->scratch, &syntax);
        ts_tree_delete(syntax.tree);
    }
    builder->graph->nodes.items = tree.nodes;
    builder->tree.items = tree.places;
    builder->graph->nodes.count = builder->graph->nodes.capacity = tree.count;
    builder->tree.count = builder->tree.capacity = tree.count;
    return tree.count <= GRAPH_MAX_NODES ||
           error_set(error, "its graph has more than %d nodes", GRAPH_MAX_NODES);
}

static void link_syntax(GraphBuilder *builder)
{
    uint32_t last_token = NONE;
    for (uint32_t node = 1; node < builder->tree.count; node++) {
        builder_link(builder, EDGE_AST, builder->tree.items[node].parent, node);
        if (!builder->graph->nodes.items[node].token)
            continue;
        if (last_token != NONE)
            builder_link(builder, EDGE_NEXT_TOKEN, last_token, node);
        last_token = node;
    }
}

static bool run_passes(GraphBuilder *builder, Error *error)
{
    link_syntax(builder);
    builder_resolve_names(builder);
    if (!builder_trace_flow(builder, error)) /* needs the labels */
        return false;
    builder_link_steps(builder);
    builder_link_next_uses(builder);
    builder_link_computations(builder);
    return true;
}

/* A forecast has an answer for every line, blank or not. */
static bool check_length(const SourceFunction *function, Error *error)
{
    return function->skipped || function->end_line - function->line < GRAPH_MAX_LINES ||
           error_set(error, "too large: over %d lines", GRAPH_MAX_LINES);
}

const Graph *graph_build(Arena *arena, Source *source, size_t index, Error *error)
{
    Arena scratch = {0};
    GraphBuilder builder = {
        .arena = arena, .scratch = &scratch, .graph = ARENA_NEW(arena, Graph, 1)};
    bool ok = check_length(source_function(source, index), error) &&
              parse(&builder, source, index, error) && run_passes(&builder, error);
    arena_free(&scratch);
    return ok ? builder.graph : NULL;
}

/* The parser is all that graph_build changes in a source. */
const Graph *graph_build_shared(Arena *arena, const Source *source, size_t index, GraphParser *own,
                                Error *error)
{
    Source view = *source;
    view.parser = own->parser;
    const Graph *graph = graph_build(arena, &view, index, error);
    own->parser = view.parser;
    return graph;
}

void graph_parser_close(GraphParser *own)
{
    if (own->parser)
        ts_parser_delete(own->parser);
    own->parser = NULL;
}
