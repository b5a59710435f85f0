#include "source/cpp/header_cache.h"

#include "base/files/file.h"
#include "source/cpp/relex.h"

TokenSpan lex_directives(Arena *arena, Lexer lexer)
{
    TokenList tokens = {0};
    lexer.directives_only = true;
    for (Token token; tokens.count < MOST_DIRECTIVE_TOKENS && lexer_next(&lexer, &token);)
        LIST_PUSH(arena, &tokens, token);
    return TOKEN_SPAN(tokens);
}

TokenSpan directives_among(Arena *arena, TokenSpan tokens)
{
    TokenList directives = {0};
    bool in_directive = false;
    for (const Token *token = tokens.items; token < tokens.items + tokens.count; token++) {
        in_directive = token->starts_line ? token_symbol(token) == '#' : in_directive;
        if (in_directive)
            LIST_PUSH(arena, &directives, *token);
    }
    return TOKEN_SPAN(directives);
}

static HeaderText lex_all(Arena *arena, Lexer lexer)
{
    TokenList tokens = {0};
    for (Token token; lexer_next(&lexer, &token);) {
        if (tokens.count == MOST_TOKENS)
            return (HeaderText){0};
        token.index = tokens.count;
        LIST_PUSH(arena, &tokens, token);
    }
    return (HeaderText){true, directives_among(arena, TOKEN_SPAN(tokens)), TOKEN_SPAN(tokens)};
}

static void keep(Arena *arena, TokenSpan *tokens)
{
    tokens->items = (Token *)arena_copy(arena, tokens->items, tokens->count * sizeof(Token));
}

static HeaderText load(Words *words, const char *path, bool wants_code)
{
    Arena scratch = {0};
    Bytes bytes;
    SourceText text;
    HeaderText header = {0};
    if (file_read(&scratch, path, LARGEST_HEADER, &bytes, &(Error){0}) &&
        decode_source(&scratch, path, bytes.bytes, bytes.size, &text, &(Error){0})) {
        Lexer lexer = lexer_start(words, text);
        header = wants_code ? lex_all(&scratch, lexer)
                            : (HeaderText){true, lex_directives(&scratch, lexer)};
    }
    keep(words->arena, &header.directives);
    keep(words->arena, &header.written);
    arena_free(&scratch);
    return header;
}

HeaderText header_text(HeaderCache *cache, const char *path, uint64_t stamp, bool wants_code)
{
    Arena *arena = cache->words->arena;
    uint64_t key[] = {stamp, wants_code};
    size_t place = *map_slot(arena, &cache->places, key, sizeof key, cache->headers.count);
    if (place == cache->headers.count)
        LIST_PUSH(arena, &cache->headers, load(cache->words, path, wants_code));
    return cache->headers.items[place];
}
