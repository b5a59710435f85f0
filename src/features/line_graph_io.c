/* A line graph is a run of arrays, each after its size. */
#include "features/line_graph_io.h"

#include <string.h>

static void put(Buffer *out, const void *items, size_t size)
{
    buffer_append(out, &size, sizeof size);
    if (size > 0)
        buffer_append(out, items, size);
}

void line_graph_write(Buffer *out, const LineGraph *line_graph)
{
    size_t count = line_graph ? line_graph->count : 0;
    put(out, line_graph ? line_graph->offsets : NULL, count * sizeof(uint32_t));
    if (!line_graph)
        return;
    put(out, line_graph->symbol_starts, (count + 1) * sizeof(uint32_t));
    put(out, line_graph->symbols, line_graph->symbol_starts[count] * sizeof(uint32_t));
    put(out, line_graph->features, count * LINE_FEATURES * sizeof(float));
    put(out, line_graph->context, CONTEXT_SIZE * sizeof(float));
    for (LineEdgeKind kind = 0; kind < LINE_EDGE_COUNT; kind++)
        put(out, line_graph->links[kind].items, line_graph->links[kind].count * sizeof(Link));
}

/* Once the bytes have run out, `rest` stays NULL. */
static void *take(Bytes *rest, size_t *size)
{
    if (rest->size >= sizeof *size)
        memcpy(size, rest->bytes, sizeof *size);
    if (rest->size < sizeof *size || *size > rest->size - sizeof *size) {
        *size = 0;
        *rest = (Bytes){0};
        return NULL;
    }
    char *items = rest->bytes + sizeof *size;
    *rest = (Bytes){items + *size, rest->size - sizeof *size - *size};
    return items;
}

bool line_graph_read(Arena *arena, Bytes *rest, LineGraph **line_graph)
{
    size_t size;
    uint32_t *offsets = take(rest, &size);
    *line_graph = NULL;
    if (size == 0)
        return rest->bytes != NULL;
    LineGraph *own = *line_graph = ARENA_NEW(arena, LineGraph, 1);
    *own = (LineGraph){(uint32_t)(size / sizeof *offsets), offsets};
    own->symbol_starts = take(rest, &size);
    own->symbols = take(rest, &size);
    own->features = take(rest, &size);
    own->context = take(rest, &size);
    for (LineEdgeKind kind = 0; kind < LINE_EDGE_COUNT; kind++) {
        own->links[kind].items = take(rest, &size);
        own->links[kind].count = size / sizeof(Link);
    }
    return rest->bytes != NULL;
}
