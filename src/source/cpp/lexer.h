/* Text to preprocessing tokens. Any text gives tokens: what fits no rule is WORD_STRAY. */
#pragma once

#include "source/cpp/token.h"
#include "source/decode.h"

typedef struct {
    Words *words;
    SourceText source;
    bool directives_only;   /* passes over the other lines, as for a header */
    const char *at, *start; /* the latter of the last token */
    size_t joins_passed;
    int line;
    bool in_line, in_directive;
} Lexer;

Lexer lexer_start(Words *words, SourceText source);
/* The same for text of our own, which needs no decoding. */
Lexer lexer_start_text(Words *words, const char *text);
/* False at the end of the text. */
bool lexer_next(Lexer *lexer, Token *token);
