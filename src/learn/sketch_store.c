/* A digest of the key and of the rest comes first. Then each sketch is a run of arrays, in this
 * machine's own layout, each after its size. */
#include "learn/sketch_store.h"

#include "base/file.h"
#include "base/hash.h"

#include <string.h>

enum { LARGEST_STORE = 1 << 30 };

static uint64_t digest(const char *key, const char *bytes, size_t size)
{
    return hash_bytes(hash_bytes(HASH_START, key, strlen(key)), bytes, size);
}

static void put(Buffer *out, const void *items, size_t size)
{
    buffer_append(out, &size, sizeof size);
    if (size > 0)
        buffer_append(out, items, size);
}

static void put_sketch(Buffer *out, const Sketch *sketch)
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

bool sketches_save(const char *path, const char *key, const Examples *examples, Level level,
                   Error *error)
{
    Buffer out = {0};
    uint64_t check = 0;
    buffer_append(&out, &check, sizeof check);
    for (size_t i = 0; i < examples->count; i++)
        put_sketch(&out, examples->items[i]->sketches[level]);
    check = digest(key, out.bytes + sizeof check, out.size - sizeof check);
    memcpy(out.bytes, &check, sizeof check);
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    return ok;
}

static void *take(char **at, size_t *size)
{
    memcpy(size, *at, sizeof *size);
    *at += sizeof *size + *size;
    return *at - *size;
}

static const Sketch *take_sketch(Arena *arena, char **at)
{
    size_t size;
    Sketch *sketch = ARENA_NEW(arena, Sketch, 1);
    sketch->offsets = take(at, &size);
    sketch->count = (uint32_t)(size / sizeof(uint32_t));
    if (sketch->count == 0)
        return NULL;
    sketch->symbol_starts = take(at, &size);
    sketch->symbols = take(at, &size);
    sketch->features = take(at, &size);
    sketch->context = take(at, &size);
    for (SketchEdge kind = 0; kind < SKETCH_EDGE_COUNT; kind++) {
        sketch->links[kind].items = take(at, &size);
        sketch->links[kind].count = size / sizeof(Link);
    }
    return sketch;
}

bool sketches_load(Arena *arena, const char *path, const char *key, const Examples *examples,
                   Level level)
{
    Bytes file;
    Error ignored;
    uint64_t check;
    if (!file_read(arena, path, LARGEST_STORE, &file, &ignored) || file.size < sizeof check)
        return false;
    char *at = file.bytes + sizeof check;
    memcpy(&check, file.bytes, sizeof check);
    if (check != digest(key, at, file.size - sizeof check))
        return false;
    for (size_t i = 0; i < examples->count; i++)
        examples->items[i]->sketches[level] = take_sketch(arena, &at);
    return true;
}
