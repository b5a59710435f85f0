/* A C file as the lines that its author sees, and its comments. They live in an arena. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *text; /* less the marks that open and close it */
    int line, end_line;
    bool follows_code; /* on its first line */
} Comment;

typedef struct {
    StringList lines; /* without their ends; the first is line 1 */
    LIST(Comment) comments;
} SourceLines;

/* Takes any encoding that source_parse does. False if the bytes are no text. */
bool source_lines_read(Arena *arena, const char *bytes, size_t size, SourceLines *lines);
