/* An entry is its graphs and then its extra bytes. A graph is a run of arrays in this machine's own
 * layout, each after its size. A missing graph is one empty array. */
#include "features/line_graph_cache.h"

#include "base/files/stamp.h"

#include <string.h>

static void put(Buffer *out, const void *items, size_t size)
{
    buffer_append(out, &size, sizeof size);
    if (size > 0)
        buffer_append(out, items, size);
}

static void put_graph(Buffer *out, const LineGraph *line_graph)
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

/* The graph points into the bytes. False if they end too soon. */
static bool take_graph(Arena *arena, Bytes *rest, const LineGraph **line_graph)
{
    size_t size;
    uint32_t *offsets = take(rest, &size);
    *line_graph = NULL;
    if (size == 0)
        return rest->bytes != NULL;
    LineGraph *own = ARENA_NEW(arena, LineGraph, 1);
    *line_graph = own;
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

Sha256 line_graph_cache_key(const Buffer *identity)
{
    uint64_t build[] = {line_graph_fingerprint(), file_stamp("/proc/self/exe")};
    Buffer all = {0};
    buffer_put(&all, PERFCAST_VERSION);
    buffer_append(&all, build, sizeof build);
    buffer_append(&all, identity->bytes, identity->size);
    Sha256 key = hash_sha256(all.bytes, all.size);
    buffer_free(&all);
    return key;
}

bool line_graph_cache_find(Arena *arena, const DiskCache *cache, const Sha256 *key, size_t count,
                           LineGraphEntry *entry)
{
    *entry = (LineGraphEntry){ARENA_NEW(arena, const LineGraph *, count), count};
    bool ok = disk_cache_find(arena, cache, key, &entry->extra);
    for (size_t i = 0; ok && i < count; i++)
        ok = take_graph(arena, &entry->extra, &entry->graphs[i]);
    return ok;
}

void line_graph_cache_store(DiskCache *cache, const Sha256 *key, const LineGraphEntry *entry)
{
    Buffer out = {0};
    for (size_t i = 0; i < entry->count; i++)
        put_graph(&out, entry->graphs[i]);
    if (entry->extra.size > 0)
        buffer_append(&out, entry->extra.bytes, entry->extra.size);
    disk_cache_store(cache, key, out.bytes, out.size);
    buffer_free(&out);
}
