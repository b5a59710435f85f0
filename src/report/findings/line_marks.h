/* Where the code is on each line of a file, and the fingerprint by which GitHub follows that line
 * from one commit to the next. */
#pragma once

#include "base/files/file.h"

#include <stdint.h>

typedef struct {
    int start_column, end_column; /* from 1, in UTF-16 units; the end is past the last non-blank */
    uint64_t hash;
    size_t occurrence; /* from 1, among the lines with this hash */
} LineMark;

typedef LIST(LineMark) LineMarks;

/* One for each line of `text`, and one for what follows the last line end. */
LineMarks line_marks(Arena *arena, Bytes text);
