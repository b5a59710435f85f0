/* A file's tokens, kept with its text, so that of the next version only the lines between the first
 * difference and the last are lexed. */
#pragma once

#include "source/cpp/lexer.h"

enum { MOST_TOKENS = 4 << 20 };

/* Zeroed is empty. Its tokens last as long as their words. */
typedef struct {
    Arena arena; /* of the text */
    SourceText text;
    TokenList tokens;  /* on the heap */
    uint32_t *offsets; /* of each in the text */
} Lexed;

/* Takes over `arena`, which `text` lives in. Past MOST_TOKENS it returns false, and is empty. */
bool lexed_update(Lexed *lexed, Words *words, Arena *arena, SourceText text);
void lexed_free(Lexed *lexed);
