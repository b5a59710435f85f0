/* An entry is its graphs and then its extra bytes. A graph is a run of sized arrays, and a
 * missing one is one empty array. */
#include "features/line_graph_cache.h"

#include "base/files/stamp.h"
#include "features/sized_arrays.h"

#include <string.h>

static void put_graph(Buffer *out, const LineGraph *line_graph)
{
    size_t count = line_graph ? line_graph->count : 0;
    sized_array_put(out, line_graph ? line_graph->offsets : NULL, count * sizeof(uint32_t));
    if (!line_graph)
        return;
    sized_array_put(out, line_graph->symbol_starts, (count + 1) * sizeof(uint32_t));
    sized_array_put(out, line_graph->symbols, line_graph->symbol_starts[count] * sizeof(uint32_t));
    sized_array_put(out, line_graph->features, count * LINE_FEATURES * sizeof(float));
    sized_array_put(out, line_graph->context, GRAPH_FEATURES * sizeof(float));
    for (LineEdgeKind kind = 0; kind < LINE_EDGE_COUNT; kind++)
        SIZED_LIST_PUT(out, &line_graph->links[kind]);
    SIZED_LIST_PUT(out, &line_graph->pieces);
}

/* The graph points into the bytes. False if they end too soon. */
static bool take_graph(Arena *arena, Bytes *rest, const LineGraph **line_graph)
{
    size_t size;
    uint32_t *offsets = sized_array_take(rest, &size);
    *line_graph = NULL;
    if (size == 0)
        return rest->bytes != NULL;
    LineGraph *own = ARENA_NEW(arena, LineGraph, 1);
    *line_graph = own;
    *own = (LineGraph){(uint32_t)(size / sizeof *offsets), offsets};
    own->symbol_starts = sized_array_take(rest, &size);
    own->symbols = sized_array_take(rest, &size);
    own->features = sized_array_take(rest, &size);
    own->context = sized_array_take(rest, &size);
    for (LineEdgeKind kind = 0; kind < LINE_EDGE_COUNT; kind++)
        SIZED_LIST_TAKE(rest, &own->links[kind]);
    SIZED_LIST_TAKE(rest, &own->pieces);
    return rest->bytes != NULL;
}

Sha256 line_graph_cache_key(LineGraphNeeds needs, const Buffer *identity)
{
    uint64_t build[] = {file_stamp("/proc/self/exe"), fact_networks_digest(needs.facts),
                        needs.reads_source, needs.reads_replay};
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
