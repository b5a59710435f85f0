/* Text in memory, as a file in memory that both we and a compiler can open. */
#pragma once

#include "base/error.h"
#include "records/result.h"

typedef struct {
    int descriptor;
    char path[64];    /* under /proc */
    const char *name; /* of the file that it stands for; borrowed */
} MemoryFile;

/* On success, the caller closes it. */
bool memory_file_open(const char *name, const char *text, size_t size, MemoryFile *file,
                      Error *error);
void memory_file_close(const MemoryFile *file);

/* Where its quoted headers are, in `arena`. */
const char *memory_file_folder(Arena *arena, const MemoryFile *file);
/* Puts its name, in `arena`, in place of its path throughout a result and its warnings. */
void memory_file_rename(Arena *arena, const MemoryFile *file, Result *result, StringList *warnings);
