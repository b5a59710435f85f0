/* An entry is a file named by its key: the contents, the key, and a checksum of both. Its time of
 * change is that of its last use. */
#include "base/files/disk_cache.h"

#include "base/buffer.h"
#include "base/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIZE_SETTING "PERFCAST_CACHE_MB"
/* The number is the version of the entries' layout. */
#define FOLDER "compiled-1"

enum { USUAL_MB = 256, MOST_MB = 1 << 20, TRAILER = 2 * SHA256_HEX_LENGTH, DISK_BLOCK = 4096 };

struct DiskCache {
    const char *folder;
    size_t limit; /* in bytes */
    atomic_bool has_grown;
};

DiskCache *disk_cache_open_in(Arena *arena, const char *folder, size_t limit)
{
    DiskCache *cache = ARENA_NEW(arena, DiskCache, 1);
    *cache = (DiskCache){arena_format(arena, "%s/" FOLDER, folder), limit};
    return cache;
}

bool disk_cache_open(Arena *arena, DiskCache **cache, Error *error)
{
    *cache = NULL;
    long megabytes;
    if (!environment_number(SIZE_SETTING, USUAL_MB, 0, MOST_MB, &megabytes, error))
        return false;
    size_t limit = (size_t)megabytes << 20;
    if (limit > 0)
        *cache = disk_cache_open_in(arena, folder_user_cache(arena), limit);
    return true;
}

static const char *entry_path(Arena *arena, const DiskCache *cache, const char *name)
{
    return arena_format(arena, "%s/%s", cache->folder, name);
}

bool disk_cache_find(Arena *arena, const DiskCache *cache, const Sha256 *key, Bytes *contents)
{
    const char *path = entry_path(arena, cache, key->hex);
    Bytes file;
    if (!file_is_regular(path) || !file_read(arena, path, cache->limit, &file, &(Error){0}) ||
        file.size < TRAILER)
        return false;
    size_t summed = file.size - SHA256_HEX_LENGTH;
    *contents = (Bytes){file.bytes, file.size - TRAILER};
    if (memcmp(file.bytes + contents->size, key->hex, SHA256_HEX_LENGTH) != 0 ||
        strcmp(hash_sha256(file.bytes, summed).hex, file.bytes + summed) != 0)
        return false;
    utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

void disk_cache_store(DiskCache *cache, const Sha256 *key, const void *bytes, size_t size)
{
    Error ignored;
    if (size + TRAILER > cache->limit || !folder_create(cache->folder, &ignored))
        return;
    Buffer out = {0};
    buffer_append(&out, bytes, size);
    buffer_put(&out, key->hex);
    buffer_put(&out, hash_sha256(out.bytes, out.size).hex);
    Arena scratch = {0};
    const char *path = entry_path(&scratch, cache, key->hex);
    /* file_write would follow a link, and wait on a pipe. */
    if ((unlink(path) == 0 || errno == ENOENT) && file_write(path, out.bytes, out.size, &ignored))
        cache->has_grown = true;
    arena_free(&scratch);
    buffer_free(&out);
}

typedef struct {
    const char *path;
    size_t size;
    struct timespec used;
} CacheFile;

static int newest_first(const void *left, const void *right)
{
    struct timespec a = ((const CacheFile *)left)->used, b = ((const CacheFile *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

void disk_cache_close(DiskCache *cache)
{
    if (!cache || !cache->has_grown)
        return;
    Arena scratch = {0};
    StringList names = {0};
    folder_list(&scratch, cache->folder, &names, &(Error){0});
    CacheFile *entries = ARENA_NEW(&scratch, CacheFile, names.count);
    size_t count = 0, total = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = entry_path(&scratch, cache, names.items[i]);
        struct stat status;
        if (lstat(path, &status) == 0)
            entries[count++] = (CacheFile){path, (size_t)status.st_size, status.st_mtim};
    }
    qsort(entries, count, sizeof *entries, newest_first);
    for (const CacheFile *entry = entries; entry < entries + count; entry++) {
        total += (entry->size + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
        if (total > cache->limit)
            unlink(entry->path);
    }
    arena_free(&scratch);
}
