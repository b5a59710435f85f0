/* A function's text, in C or any language with braces, from the line that debug information gives
 * for its name. Nothing is parsed, so where it ends is a good guess. `lines` are a whole file's. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* The lines of the braces around its body. Both are 0 if there are none. */
typedef struct {
    int opening, closing;
} ExcerptExtent;

ExcerptExtent excerpt_extent(const StringList *lines, int first);

/* Of `count` lines, less their white space. It is never 0, unless the file lacks those lines.
 * Results store it, so its definition never changes. */
uint64_t excerpt_hash(const StringList *lines, int first, int count);

/* A hash of a function's words and signs, and of where among them `line` starts. Comments and white
 * space do not change it. It is 0 if the line has none of them. Results store it too. */
uint64_t excerpt_anchor(const StringList *lines, int first, int line);
/* The line that has this anchor now; or 0. */
int excerpt_find_anchor(const StringList *lines, int first, uint64_t anchor);

/* The hashes of a text's small pieces, sorted. */
typedef LIST(uint64_t) Snippets;
/* A function's pairs of neighbouring words and signs. */
Snippets excerpt_pairs(Arena *arena, const StringList *lines, int first);
/* A whole file's lines that have a word, less their white space. */
Snippets excerpt_lines(Arena *arena, const char *text);
/* From 0 for two that share none, to 1 for two that share all. */
double excerpt_likeness(const Snippets *a, const Snippets *b);
