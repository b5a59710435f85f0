/* The directives of the headers that have been read, so that each version of one is lexed once. */
#pragma once

#include "source/lexer.h"

enum { LARGEST_HEADER = 16 << 20, MOST_DIRECTIVE_TOKENS = 8 << 20 };

/* It lives in the arena of its words. Zeroed is empty, once it has those. */
typedef struct {
    Words *words;
    Map places;
    LIST(TokenSpan) headers;
} HeaderCache;

/* Those of the file at `path`, which has that file_stamp. None if it cannot be read as text. */
TokenSpan header_directives(HeaderCache *cache, const char *path, uint64_t stamp);
/* The directives that `lexer` finds, in `arena`. */
TokenSpan lex_directives(Arena *arena, Lexer lexer);
