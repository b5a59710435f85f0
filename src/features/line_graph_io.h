/* Line graphs as bytes, in this machine's own layout. Whoever stores them keeps a checksum. */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "features/line_graph.h"

/* Appends `line_graph`, which may be NULL. */
void line_graph_write(Buffer *out, const LineGraph *line_graph);
/* Takes the next from `rest`, which must be aligned for a float. The line graph, or NULL, lives in
 * `arena` and points into those bytes. False if they end too soon. */
bool line_graph_read(Arena *arena, Bytes *rest, LineGraph **line_graph);
