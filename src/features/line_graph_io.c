/* A sketch is a run of arrays, each after its size. */
#include "features/line_graph_io.h"

#include <string.h>

static void put(Buffer *out, const void *items, size_t size)
{
    buffer_append(out, &size, sizeof size);
    if (size > 0)
        buffer_append(out, items, size);
}

void sketch_put(Buffer *out, const Sketch *sketch)
{
    size_t count = sketch ? sketch->count : 0;
    put(out, sketch ? sketch->offsets : NULL, count * sizeof(uint32_t));
    if (!sketch)
        return;
    put(out, sketch->symbol_starts, (count + 1) * sizeof(uint32_t));
    put(out, sketch->symbols, sketch->symbol_starts[count] * sizeof(uint32_t));
    put(out, sketch->features, count * LINE_FEATURES * sizeof(float));
    put(out, sketch->context, CONTEXT_SIZE * sizeof(float));
    for (SketchEdge kind = 0; kind < SKETCH_EDGE_COUNT; kind++)
        put(out, sketch->links[kind].items, sketch->links[kind].count * sizeof(Link));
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

bool sketch_take(Arena *arena, Bytes *rest, Sketch **sketch)
{
    size_t size;
    uint32_t *offsets = take(rest, &size);
    *sketch = NULL;
    if (size == 0)
        return rest->bytes != NULL;
    Sketch *own = *sketch = ARENA_NEW(arena, Sketch, 1);
    *own = (Sketch){(uint32_t)(size / sizeof *offsets), offsets};
    own->symbol_starts = take(rest, &size);
    own->symbols = take(rest, &size);
    own->features = take(rest, &size);
    own->context = take(rest, &size);
    for (SketchEdge kind = 0; kind < SKETCH_EDGE_COUNT; kind++) {
        own->links[kind].items = take(rest, &size);
        own->links[kind].count = size / sizeof(Link);
    }
    return rest->bytes != NULL;
}
