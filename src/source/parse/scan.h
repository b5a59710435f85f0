/* The direct parser's tokens, from the text that the rewriter has laid out. */
#pragma once

#include "source/parse/kinds.h"
#include "source/syntax.h"

typedef struct {
    SyntaxKind kind;
    int line;
    const char *text;
    uint32_t after; /* for an opening bracket, the token after its partner */
} SyntaxToken;

enum { SCAN_LOOKAHEAD = 4 };

/* The tokens are in `scratch`, and their texts in `arena`. SCAN_LOOKAHEAD more, of KIND_END, follow
 * the `count` of them. NULL if one is foreign, or the brackets do not pair. */
const SyntaxToken *scan_tokens(Arena *arena, Arena *scratch, const Syntax *syntax, uint32_t *count);
