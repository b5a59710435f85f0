/* Turning bytes into text, and making other people's text safe to show. Any thread may call these.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/files/file.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TEXT_UTF8, /* anything else is an error */
    TEXT_BYTES /* as compilers and shells take it: bytes that are not UTF-8 stay as they are */
} TextKind;

/* Makes `text`, the contents of a file that errors call `name`, into text with no byte-order mark
 * and no NUL. What has a mark is converted to UTF-8, in `arena`. No encoding is ever guessed. */
bool text_decode(Arena *arena, const char *name, TextKind kind, Bytes *text, Error *error);
/* file_read, and then text_decode. */
bool text_read(Arena *arena, const char *path, size_t limit, TextKind kind, Bytes *text,
               Error *error);
/* Whether text_decode would have to convert these contents, as it does UTF-16. */
bool text_needs_conversion(Bytes contents);
/* Makes each line end in \n, in place. */
void text_unify_line_ends(char *text);

/* Appends `text` as valid UTF-8, with an escape such as \xE9 for each byte that is not. */
void text_put_valid(Buffer *buffer, const char *text);
/* Whether a character steers a terminal, reorders the text around it or hides in it. */
bool text_is_control(int32_t character);
/* text_put_valid, with an escape such as \x1B or \u202E for each control character too. */
void text_put_printable(Buffer *buffer, const char *text);
/* The same, but tabs and newlines stay. */
void text_put_printable_lines(Buffer *buffer, const char *text);
/* text_put_printable, as a string in `arena`. */
const char *text_printable(Arena *arena, const char *text);

/* The columns that printable text takes on a terminal, and the size in bytes of as much of it as
 * fits in `width` columns. */
int text_width(const char *text);
size_t text_prefix_size(const char *text, int width);

/* Whether one of `patterns`, which have white space between them, matches `name` as in a shell. */
bool text_matches(const char *name, const char *patterns);
