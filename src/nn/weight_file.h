/* The container of models and checkpoints: a JSON description and a block of floats, versioned and
 * checksummed. Format 1 is little-endian:
 *   8 bytes    PERFCAST
 *   4, 4, 8    the version, the size of the description, and the number of weights
 *   ...        the description, and then the weights as 32-bit floats
 *   64         the hexadecimal SHA-256 of all that comes before */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <jansson.h>

typedef struct {
    json_t *description; /* an object, whose "kind" says what the file is */
    float *values;
    size_t count;
} WeightFile;

bool weight_file_write(const char *path, const WeightFile *file, Error *error);
/* Refuses a file that is damaged or not of `kind`. The values are finite and live in `arena`; the
 * caller releases the description. */
bool weight_file_read(Arena *arena, const char *path, const char *kind, WeightFile *file,
                      Error *error);
