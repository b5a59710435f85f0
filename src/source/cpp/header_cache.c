#include "source/cpp/header_cache.h"

#include "base/files/file.h"
#include "source/cpp/relex.h"

static HeaderText keep(Arena *arena, TokenList tokens)
{
    const void *kept = arena_copy(arena, tokens.items, tokens.count * sizeof(Token));
    return (HeaderText){true, directives_find(arena, (TokenSpan){kept, tokens.count})};
}

static HeaderText lex_directives(Arena *scratch, Lexer lexer)
{
    TokenList tokens = {0};
    lexer.directives_only = true;
    for (Token token; tokens.count < MOST_DIRECTIVE_TOKENS && lexer_next(&lexer, &token);)
        LIST_PUSH(scratch, &tokens, token);
    return keep(lexer.words->arena, tokens);
}

static HeaderText lex_all(Arena *scratch, Lexer lexer)
{
    TokenList tokens = {0};
    for (Token token; lexer_next(&lexer, &token);) {
        if (tokens.count == MOST_TOKENS)
            return (HeaderText){0};
        token.index = tokens.count;
        LIST_PUSH(scratch, &tokens, token);
    }
    return keep(lexer.words->arena, tokens);
}

static HeaderText load(Words *words, const char *path, bool wants_code)
{
    Arena scratch = {0};
    Bytes bytes;
    SourceText text;
    HeaderText header = {0};
    if (file_read(&scratch, path, LARGEST_HEADER, &bytes, &(Error){0}) &&
        decode_source(&scratch, path, bytes.bytes, bytes.size, &text, &(Error){0}))
        header = (wants_code ? lex_all : lex_directives)(&scratch, lexer_start(words, text));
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

Directives header_builtin(HeaderCache *cache, const char *text)
{
    Arena *arena = cache->words->arena, scratch = {0};
    size_t place = *map_slot(arena, &cache->text_places, text, strlen(text), cache->headers.count);
    if (place == cache->headers.count)
        LIST_PUSH(arena, &cache->headers,
                  lex_directives(&scratch, lexer_start_text(cache->words, text)));
    arena_free(&scratch);
    return cache->headers.items[place].directives;
}
