/* The text of an open file, and the protocol's positions in it. Lines count from 0 here, and end in
 * \n, \r\n or \r. */
#pragma once

#include "base/files/file.h"

#include <jansson.h>

/* Zeroed is empty. */
typedef struct {
    char *bytes; /* valid UTF-8 */
    size_t size, capacity;
    bool counts_bytes; /* in positions; otherwise UTF-16 units */
    /* Where the lines after the first start, as far as that has been asked since the last edit: */
    size_t *starts, known, room;
} Contents;

/* A part of a line, by its offsets in the text. */
typedef struct {
    size_t line, start, end;
} TextRange;

void contents_set(Contents *contents, const char *bytes, size_t size);
/* Carries out a change that has a range. Fails, and changes nothing, if it does not fit. */
bool contents_change(Contents *contents, const json_t *change, Error *error);
void contents_free(Contents *contents);

/* The text for the C reader: the same lines and offsets, with no NUL and no lone \r. */
Bytes contents_plain(Arena *arena, const Contents *contents);

/* The line without its end. Past the last one it is empty, at the end of the text. */
TextRange contents_line(Contents *contents, size_t line);
/* The same, less the white space around it. */
TextRange contents_code(Contents *contents, size_t line);
/* Where `word` stands by itself on that line; or else contents_code. */
TextRange contents_find(Contents *contents, size_t line, const char *word);

/* Reads a Position as an empty span. One past its line's end is at that end. */
bool contents_locate(Contents *contents, const json_t *position, TextRange *place);
/* A Range, which the caller releases. */
json_t *contents_range(Contents *contents, TextRange span);
