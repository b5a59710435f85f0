/* What the reader hands to the graph builder. Private to src/source. */
#pragma once

#include "source/source.h"

#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_c(void);

/* One definition, rewritten so that the grammar accepts it, and parsed by itself. */
typedef struct {
    TSTree *tree;      /* the caller deletes it */
    TSNode definition; /* a function_definition; half-typed code may leave ERROR nodes inside */
    const char *text;  /* what the tree's byte offsets refer to: UTF-8, no comments or directives */
    const int *lines;  /* the user's line, from 1, for each row of `text` */
} Syntax;

/* Parses the source's function `index`. The text and the lines live in `arena`. For a function
 * that is skipped or cannot be parsed, the error's message gives the reason.
 *
 * The grammar has no computed goto, so two calls stand in for it: `goto *p;` is rewritten as
 * `__goto(p);` and `&&label` as `__label(label)`. */
bool syntax_parse(Arena *arena, Source *source, size_t index, Syntax *syntax, Error *error);
/* Its two halves. The first fills in only the text and the lines. */
bool syntax_write(Arena *arena, const Source *source, size_t index, Syntax *syntax, Error *error);
bool syntax_parse_written(Source *source, size_t index, Syntax *syntax, Error *error);
