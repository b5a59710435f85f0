/* The three folders that collecting, training and scoring work in. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *corpus; /* recipes, and our own programs */
    const char *data;   /* labels */
    const char *work;   /* downloads, sources and builds */
} Folders;

/* ./corpus, ./data, and the user's cache. */
Folders folders_default(Arena *arena);
/* Where the label files are. */
const char *folders_labels(Arena *arena, const Folders *folders);
