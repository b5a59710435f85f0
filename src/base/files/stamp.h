/* Noticing that a file has changed, without reading it. */
#pragma once

#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Differs for each file and each version of it. That of a missing file is 0. */
uint64_t file_stamp(const char *path);
uint64_t file_stamp_of(const struct stat *status);

typedef struct {
    const char *path;
    uint64_t stamp;
} Stamp;

/* Zeroed is empty. */
typedef struct {
    LIST(Stamp) list;
    Map paths;
} Stamps;

/* Notes how `path` is now, unless it is among them. */
void stamps_add(Arena *arena, Stamps *stamps, const char *path);
/* Whether every file is as it was. */
bool stamps_unchanged(const Stamps *stamps);
