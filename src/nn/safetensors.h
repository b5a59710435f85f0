/* Reading one matrix from a file in Hugging Face's safetensors format. The file is not trusted. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    float *values; /* [rows,columns], all finite */
    size_t rows, columns;
} Matrix;

/* Reads the first tensor whose name matches `patterns`, as for text_matches, into `arena`. It may
 * be stored as F32, F16 or BF16. */
bool safetensors_read(Arena *arena, const char *path, const char *patterns, Matrix *matrix,
                      Error *error);
