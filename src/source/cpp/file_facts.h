/* What the system has said of each path, so that it is asked once. */
#pragma once

#include "base/map.h"

typedef struct {
    bool is_regular; /* the rest but for `resolved` holds only then */
    uint64_t identity[2], stamp;
    size_t size;
    bool is_resolved;
    const char *resolved;
} FileFact;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    Map places;
    LIST(FileFact *) all;
} FileFacts;

/* The answers of these two last until they are forgotten. */
const FileFact *file_facts_find(FileFacts *facts, const char *path);
/* As file_resolve. */
const char *file_facts_resolve(FileFacts *facts, const char *path);
void file_facts_forget(FileFacts *facts);
