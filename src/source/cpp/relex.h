/* A file's tokens, kept with its text, so that of the next version only the lines between the first
 * difference and the last are lexed. */
#pragma once

#include "source/cpp/lexer.h"

enum { MOST_TOKENS = 4 << 20 };

/* The tokens from `start` to `old_end` have given way to those from `start` to `new_end`. The next
 * one starts a line, if there is one. */
typedef struct {
    uint32_t start, old_end, new_end;
    int old_line;       /* that next token's, or INT_MAX */
    int added_lines;    /* before it */
    bool has_directive; /* among the old tokens or the new, whole or in part */
} LexedChange;

/* Zeroed is empty. Its tokens last as long as their words. */
typedef struct {
    Arena arena; /* of the text */
    SourceText text;
    TokenList tokens;   /* on the heap */
    uint32_t *offsets;  /* of each in the text */
    LexedChange change; /* from the version before */
} Lexed;

/* Takes over `arena`, which `text` lives in. Past MOST_TOKENS it returns false, and is empty. */
bool lexed_update(Lexed *lexed, Words *words, Arena *arena, SourceText text);
void lexed_free(Lexed *lexed);
