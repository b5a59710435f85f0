/* The headers that have been read, so that each version of one is lexed once. */
#pragma once

#include "source/cpp/lexer.h"

enum { LARGEST_HEADER = 16 << 20, MOST_DIRECTIVE_TOKENS = 8 << 20 };

typedef struct {
    bool is_read; /* as text, and whole */
    TokenSpan directives;
    TokenSpan
        written; /* all tokens, if its code was asked for; the directives are numbered by it */
} HeaderText;

/* It lives in the arena of its words. Zeroed is empty, once it has those. */
typedef struct {
    Words *words;
    Map places;
    LIST(HeaderText) headers;
} HeaderCache;

/* That of the file at `path`, which has that file_stamp. */
HeaderText header_text(HeaderCache *cache, const char *path, uint64_t stamp, bool wants_code);
/* Copies of the directives among `tokens`, in `arena`. */
TokenSpan directives_among(Arena *arena, TokenSpan tokens);
/* The directives that `lexer` finds, in `arena`. */
TokenSpan lex_directives(Arena *arena, Lexer lexer);
