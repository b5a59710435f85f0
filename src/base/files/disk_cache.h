/* Things that can always be made again, kept between runs in a folder. Whatever goes
 * wrong with it is only a miss. Threads and processes may share one. */
#pragma once

#include "base/files/file.h"
#include "base/hash.h"

typedef struct DiskCache DiskCache;

/* A cache in `folder`. It lives in `arena`, and only disk_cache_close holds it to `limit` bytes. */
DiskCache *disk_cache_open_in(Arena *arena, const char *folder, size_t limit);
/* The one in the user's cache folder, of $PERFCAST_CACHE_MB megabytes. `*cache` is NULL if that is
 * 0, or if the user has no such folder. Fails only if that setting is not a number. */
bool disk_cache_open(Arena *arena, DiskCache **cache, Error *error);
/* Deletes what was used longest ago, if it has grown too large. Takes NULL too. */
void disk_cache_close(DiskCache *cache);

/* The contents are in `arena`, aligned for any type. */
bool disk_cache_find(Arena *arena, const DiskCache *cache, const Sha256 *key, Bytes *contents);
void disk_cache_store(DiskCache *cache, const Sha256 *key, const void *bytes, size_t size);
