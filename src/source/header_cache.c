#include "source/header_cache.h"

#include "base/file.h"

TokenSpan lex_directives(Arena *arena, Lexer lexer)
{
    TokenList tokens = {0};
    lexer.directives_only = true;
    for (Token token; tokens.count < MOST_DIRECTIVE_TOKENS && lexer_next(&lexer, &token);)
        LIST_PUSH(arena, &tokens, token);
    return TOKEN_SPAN(tokens);
}

static TokenSpan load(Words *words, const char *path)
{
    Arena scratch = {0};
    Bytes bytes;
    SourceText text;
    TokenSpan tokens = {0};
    if (file_read(&scratch, path, LARGEST_HEADER, &bytes, &(Error){0}) &&
        decode_source(&scratch, path, bytes.bytes, bytes.size, &text, &(Error){0}))
        tokens = lex_directives(&scratch, lexer_start(words, text));
    tokens.items = (Token *)arena_copy(words->arena, tokens.items, tokens.count * sizeof(Token));
    arena_free(&scratch);
    return tokens;
}

TokenSpan header_directives(HeaderCache *cache, const char *path, uint64_t stamp)
{
    Arena *arena = cache->words->arena;
    size_t place = *map_slot(arena, &cache->places, &stamp, sizeof stamp, cache->headers.count);
    if (place == cache->headers.count)
        LIST_PUSH(arena, &cache->headers, load(cache->words, path));
    return cache->headers.items[place];
}
