/* What an executable or shared library is, told without loading it. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t digest;      /* of its code and data, less its notes and debugging information */
    size_t code_size;     /* in bytes */
    const char *comments; /* a line for each tool that has left its name there */
} Identity;

/* The file's GNU build ID in hexadecimal, or else a digest as below, or else "". */
const char *identity_build_id(Arena *arena, int descriptor);
/* Returns false if `path` cannot be read, or is not such an ELF file. */
bool identity_read(Arena *arena, const char *path, Identity *identity);
