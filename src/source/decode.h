/* From the bytes of a file to the one kind of text that the lexer reads. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/files/file.h"

typedef struct {
    const char *text; /* with a NUL after it; lines end in \n, and continued ones are joined */
    size_t size;
    LIST(size_t) joins; /* the offsets at which a backslash and a line end were taken out */
} SourceText;

/* text_decode for C. Bytes that are not UTF-8 stay as they are, and a NUL in a comment or at the
 * end of the file is a blank, as it is for a compiler. */
bool decode_c(Arena *arena, const char *path, Bytes *text, Error *error);

/* decode_c, and then the joining of lines. */
bool decode_source(Arena *arena, const char *path, const char *bytes, size_t size,
                   SourceText *decoded, Error *error);
