/* A program graph as DOT, JSON or a list of edges. All three number the nodes alike. */
#include "report/graphs/graph_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/graphs/dot.h"

#include <float.h>

enum { GRAPH_SCHEMA = 1 };

/* Only the tree places the nodes; the other edges are drawn over it. */
static const char *const edge_styles[EDGE_KIND_COUNT] = {
    [EDGE_AST] = "color=black",
    [EDGE_NEXT_TOKEN] = "color=forestgreen, style=dotted, constraint=false",
    [EDGE_NEXT_USE] = "color=darkorange, style=dashed, constraint=false",
    [EDGE_COMPUTE_FROM] = "color=purple, style=dashed, constraint=false",
    [EDGE_MUST_EXECUTE] = "color=blue, style=bold, constraint=false",
    [EDGE_MAY_EXECUTE] = "color=red, style=bold, constraint=false",
};

static const char *node_label(const GraphNode *node)
{
    return node->token ? node->token : graph_type_name(node->type);
}

/* A node is the more orange, the nearer its attention is to the greatest. */
void graph_view_dot(Buffer *out, const SourceFunction *function, const Graph *graph,
                    const float *attention)
{
    float most = FLT_MIN;
    for (size_t i = 0; i < graph->nodes.count; i++)
        most = attention[i] > most ? attention[i] : most;
    buffer_put(out, "digraph ");
    dot_put_string(out, function->name);
    buffer_put(out, " {\n");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        buffer_format(out, "  n%zu [label=", i);
        dot_put_string(out, node_label(node));
        buffer_format(out,
                      "%s, style=filled, fillcolor=\"0.06 %.2f 1\", tooltip=\"line %d, %.1f%% of "
                      "the attention\"];\n",
                      node->token ? ", shape=box" : "", 0.8 * attention[i] / most, node->line,
                      100 * attention[i]);
    }
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++) {
        buffer_format(out, "  subgraph \"%s\" {\n    edge [tooltip=\"%s\", %s];\n",
                      edge_kind_name(kind), edge_kind_name(kind), edge_styles[kind]);
        for (size_t i = 0; i < graph->edges[kind].count; i++)
            buffer_format(out, "    n%u -> n%u;\n", graph->edges[kind].items[i].from,
                          graph->edges[kind].items[i].to);
        buffer_put(out, "  }\n");
    }
    buffer_put(out, "}\n");
}

static json_t *json_nodes(const Graph *graph, const float *attention)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        json_array_append_new(nodes,
                              json_pack("{s:i, s:s, s:i, s:o, s:f}", "id", (int)i, "type",
                                        graph_type_name(node->type), "line", node->line, "token",
                                        json_text(node->token), "attention", attention[i]));
    }
    return nodes;
}

static json_t *json_edges(const Graph *graph)
{
    json_t *edges = json_array();
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < graph->edges[kind].count; i++) {
            GraphEdge edge = graph->edges[kind].items[i];
            json_array_append_new(edges, json_pack("{s:s, s:i, s:i}", "kind", edge_kind_name(kind),
                                                   "from", (int)edge.from, "to", (int)edge.to));
        }
    }
    return edges;
}

void graph_view_json(Buffer *out, const char *file, const SourceFunction *function,
                     const Graph *graph, const float *attention)
{
    json_t *root = json_pack("{s:i, s:o, s:o, s:i, s:i, s:o, s:o}", "schema", GRAPH_SCHEMA, "file",
                             json_text(file), "name", json_text(function->name), "line",
                             function->line, "end_line", function->end_line, "nodes",
                             json_nodes(graph, attention), "edges", json_edges(graph));
    json_put_document(out, root);
}

static void put_text_node(Buffer *out, const Graph *graph, uint32_t index)
{
    const GraphNode *node = &graph->nodes.items[index];
    const char *quote = node->token ? "`" : "";
    buffer_format(out, "n%u %s", index, quote);
    dot_put_short(out, node_label(node));
    buffer_format(out, "%s (line %d)", quote, node->line);
}

void graph_view_text(Buffer *out, const char *file, const SourceFunction *function,
                     const Graph *graph)
{
    text_put_printable(out, file);
    buffer_format(out, ":%d: ", function->line);
    text_put_printable(out, function->name);
    buffer_format(out, " has %zu nodes\n", graph->nodes.count);
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++) {
        buffer_format(out, "\n%s (%zu)\n", edge_kind_name(kind), graph->edges[kind].count);
        for (size_t i = 0; i < graph->edges[kind].count; i++) {
            buffer_put(out, "  ");
            put_text_node(out, graph, graph->edges[kind].items[i].from);
            buffer_put(out, " -> ");
            put_text_node(out, graph, graph->edges[kind].items[i].to);
            buffer_put_char(out, '\n');
        }
    }
}
