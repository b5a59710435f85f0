/* A digest of the key and of the rest comes first. Then come the sketches. */
#include "train/forecast/sketch_store.h"

#include "base/file.h"
#include "base/hash.h"
#include "features/line_graph_io.h"

#include <string.h>

enum { LARGEST_STORE = 1 << 30 };

static uint64_t digest(const char *key, const char *bytes, size_t size)
{
    return hash_bytes(hash_bytes(HASH_START, key, strlen(key)), bytes, size);
}

bool line_graphs_save(const char *path, const char *key, const Examples *examples, Level level,
                      Error *error)
{
    Buffer out = {0};
    uint64_t check = 0;
    buffer_append(&out, &check, sizeof check);
    for (size_t i = 0; i < examples->count; i++)
        line_graph_write(&out, examples->items[i]->line_graphs[level]);
    check = digest(key, out.bytes + sizeof check, out.size - sizeof check);
    memcpy(out.bytes, &check, sizeof check);
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    return ok;
}

bool line_graphs_load(Arena *arena, const char *path, const char *key, const Examples *examples,
                      Level level)
{
    Bytes file;
    Error ignored;
    uint64_t check;
    if (!file_read(arena, path, LARGEST_STORE, &file, &ignored) || file.size < sizeof check)
        return false;
    Bytes rest = {file.bytes + sizeof check, file.size - sizeof check};
    memcpy(&check, file.bytes, sizeof check);
    bool ok = check == digest(key, rest.bytes, rest.size);
    for (size_t i = 0; ok && i < examples->count; i++) {
        LineGraph *line_graph;
        ok = line_graph_read(arena, &rest, &line_graph);
        examples->items[i]->line_graphs[level] = ok ? line_graph : NULL;
    }
    return ok;
}
