#include "base/files/stamp.h"

#include "base/hash.h"

#include <string.h>

uint64_t file_stamp_of(const struct stat *status)
{
    int64_t facts[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                       status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                       status->st_ctim.tv_nsec};
    return hash_bytes(HASH_START, facts, sizeof facts);
}

uint64_t file_stamp(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_stamp_of(&status) : 0;
}

void stamps_add(Arena *arena, Stamps *stamps, const char *path)
{
    if (++*map_slot(arena, &stamps->paths, path, strlen(path), 0) == 1)
        LIST_PUSH(arena, &stamps->list, (Stamp){arena_string(arena, path), file_stamp(path)});
}

bool stamps_unchanged(const Stamps *stamps)
{
    for (size_t i = 0; i < stamps->list.count; i++)
        if (file_stamp(stamps->list.items[i].path) != stamps->list.items[i].stamp)
            return false;
    return true;
}
