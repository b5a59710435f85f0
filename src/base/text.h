/* UTF-8, and making other people's text safe to show. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* Decodes the character at the start of `bytes` and returns its length, or 0 if what is there is
 * not valid UTF-8. */
size_t text_decode_utf8(const char *bytes, size_t size, uint32_t *character);
void text_put_utf8(Buffer *buffer, uint32_t character);

/* Appends `text` as valid UTF-8, reading each stray byte as Latin-1. */
void text_put_valid(Buffer *buffer, const char *text);
/* The same, with '?' for each control character, so that it cannot steer a terminal. */
void text_put_printable(Buffer *buffer, const char *text);
/* The same as a string in `arena`. */
const char *text_printable(Arena *arena, const char *text);

/* The number of characters in UTF-8 text, and the size in bytes of at most its first `width`. */
int text_width(const char *text);
size_t text_prefix_size(const char *text, int width);

/* Whether one of `patterns`, which have white space between them, matches `name` as in a shell. */
bool text_matches(const char *name, const char *patterns);
