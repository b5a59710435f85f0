/* Building a program graph: copy the syntax tree, then add each kind of edge in its own pass. */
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

/* Copies the node under the cursor, unless it is punctuation or the parser made it up. Returns
 * whether its children are to follow. */
static bool copy_node(GraphBuilder *builder, const Syntax *syntax, const TSTreeCursor *cursor,
                      uint32_t parent)
{
    TSNode node = ts_tree_cursor_current_node(cursor);
    GrammarSymbol symbol = grammar_symbol(ts_node_symbol(node));
    if (symbol.role == ROLE_PUNCTUATION)
        return false;
    uint32_t start = ts_node_start_byte(node), length = ts_node_end_byte(node) - start;
    if (length == 0)
        return false;
    bool is_leaf = symbol.role == ROLE_QUOTED || ts_node_child_count(node) == 0;
    LIST_PUSH(
        builder->arena, &builder->graph->nodes,
        (GraphNode){
            .type = symbol.type,
            .line = syntax->lines[ts_node_start_point(node).row],
            .token = is_leaf ? arena_copy(builder->arena, syntax->text + start, length) : NULL,
        });
    LIST_PUSH(builder->scratch, &builder->tree,
              (TreeNode){
                  .role = symbol.role,
                  .field = grammar_field(ts_tree_cursor_current_field_id(cursor)),
                  .parent = parent,
                  .end = builder->tree.count + 1,
                  .variable = NONE,
                  .label = NONE,
              });
    return !is_leaf;
}

static bool copy_tree(GraphBuilder *builder, const Syntax *syntax, Error *error)
{
    TSTreeCursor cursor = ts_tree_cursor_new(syntax->definition);
    uint32_t parent = NONE;
    do {
        if (copy_node(builder, syntax, &cursor, parent) &&
            ts_tree_cursor_goto_first_child(&cursor)) {
            parent = builder->tree.count - 1;
            continue;
        }
        while (parent != NONE && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            ts_tree_cursor_goto_parent(&cursor);
            builder->tree.items[parent].end = builder->tree.count;
            parent = builder->tree.items[parent].parent;
        }
    } while (parent != NONE && builder->tree.count <= GRAPH_MAX_NODES);
    ts_tree_cursor_delete(&cursor);
    return builder->tree.count <= GRAPH_MAX_NODES ||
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

static bool run_passes(GraphBuilder *builder, const Syntax *syntax, Error *error)
{
    if (!copy_tree(builder, syntax, error))
        return false;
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
    Syntax syntax;
    bool ok = check_length(source_function(source, index), error) &&
              syntax_parse(&scratch, source, index, &syntax, error);
    if (ok) {
        ok = run_passes(&builder, &syntax, error);
        ts_tree_delete(syntax.tree);
    }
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
