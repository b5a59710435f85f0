/* The line graphs of one file's functions, kept in a DiskCache for `predict` and for training. */
#pragma once

#include "base/buffer.h"
#include "base/files/disk_cache.h"
#include "features/line_graph.h"

typedef struct {
    const LineGraph **graphs; /* [count]; NULL for a function that has none */
    size_t count;
    Bytes extra; /* whatever else the caller keeps with them */
} LineGraphEntry;

/* `identity` must cover the code, the compiler and its arguments, and which functions the entry is
 * of. The key adds `needs`, and this build of perfcast, since any change to it may change the
 * features. */
Sha256 line_graph_cache_key(LineGraphNeeds needs, const Buffer *identity);

/* Reads an entry of `count` graphs into `arena`. False if there is no intact one. */
bool line_graph_cache_find(Arena *arena, const DiskCache *cache, const Sha256 *key, size_t count,
                           LineGraphEntry *entry);
void line_graph_cache_store(DiskCache *cache, const Sha256 *key, const LineGraphEntry *entry);
