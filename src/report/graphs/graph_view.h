/* A function's program graph, for Graphviz, for other programs and for people. Each appends to
 * `out`. `graph` is that of `function`, and `file` is the name to show. */
#pragma once

#include "base/buffer.h"
#include "source/graph/graph.h"

/* `attention` is the network's, for each node. */
void graph_view_dot(Buffer *out, const SourceFunction *function, const Graph *graph,
                    const float *attention);
void graph_view_json(Buffer *out, const char *file, const SourceFunction *function,
                     const Graph *graph, const float *attention);
/* An edge a line. */
void graph_view_text(Buffer *out, const char *file, const SourceFunction *function,
                     const Graph *graph);
