/* At the first token of a line the lexer has no state but its line, so it can start at one, and
 * stop at one that the old text had too. */
#include "source/cpp/relex.h"

#include "source/cpp/directives.h"

#include <limits.h>
#include <stdlib.h>

enum { BLOCK = 256 };

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The bytes at the start that are the same, with the same continuations among them. */
static size_t same_start(const SourceText *a, const SourceText *b)
{
    size_t most = lesser(a->size, b->size), same = 0, i = 0;
    while (i < a->joins.count && i < b->joins.count && a->joins.items[i] == b->joins.items[i])
        i++;
    most = i < a->joins.count ? lesser(most, a->joins.items[i]) : most;
    most = i < b->joins.count ? lesser(most, b->joins.items[i]) : most;
    while (same + BLOCK <= most && memcmp(a->text + same, b->text + same, BLOCK) == 0)
        same += BLOCK;
    return same;
}

static size_t from_end(const SourceText *text, size_t join)
{
    return join < text->joins.count ? text->size - text->joins.items[text->joins.count - 1 - join]
                                    : SIZE_MAX;
}

/* Likewise at the end. */
static size_t same_end(const SourceText *a, const SourceText *b)
{
    size_t same = 0, i = 0;
    while (i < a->joins.count && from_end(a, i) == from_end(b, i))
        i++;
    size_t most = lesser(lesser(a->size, b->size), lesser(from_end(a, i), from_end(b, i)));
    while (same + BLOCK <= most &&
           memcmp(a->text + a->size - same - BLOCK, b->text + b->size - same - BLOCK, BLOCK) == 0)
        same += BLOCK;
    return same;
}

static void reserve(Lexed *lexed, size_t count)
{
    TokenList *tokens = &lexed->tokens;
    if (count <= tokens->capacity)
        return;
    tokens->capacity = count + count / 2 + 1024;
    tokens->items = heap_resize(tokens->items, tokens->capacity, sizeof(Token));
    lexed->offsets = heap_resize(lexed->offsets, tokens->capacity, sizeof(uint32_t));
}

static void append(Lexed *lexed, Token token, size_t offset)
{
    reserve(lexed, lexed->tokens.count + 1);
    token.index = lexed->tokens.count;
    lexed->offsets[lexed->tokens.count] = (uint32_t)offset;
    lexed->tokens.items[lexed->tokens.count++] = token;
}

/* Copies the tokens that stay, and returns a lexer for the rest. */
static Lexer keep_start(const Lexed *old, Lexed *new, Words *words)
{
    Lexer lexer = lexer_start(words, new->text);
    size_t same = same_start(&old->text, &new->text), kept = 0;
    for (size_t i = 0; i < old->tokens.count && old->offsets[i] < same; i++)
        kept = old->tokens.items[i].starts_line ? i : kept;
    if (kept == 0)
        return lexer;
    reserve(new, old->tokens.count);
    memcpy(new->tokens.items, old->tokens.items, kept * sizeof(Token));
    memcpy(new->offsets, old->offsets, kept * sizeof(uint32_t));
    new->tokens.count = kept;
    lexer.at += old->offsets[kept];
    lexer.line = old->tokens.items[kept].line;
    while (lexer.joins_passed < new->text.joins.count &&new->text.joins.items[lexer.joins_passed] <=
           old->offsets[kept])
        lexer.joins_passed++;
    return lexer;
}

/* The old token `twin` is the last new one. */
static void keep_end(const Lexed *old, Lexed *new, size_t twin)
{
    int shift = new->tokens.items[new->tokens.count - 1].line - old->tokens.items[twin].line;
    size_t count = new->tokens.count;
    reserve(new, count + old->tokens.count - twin);
    for (size_t i = twin + 1; i < old->tokens.count; i++, count++) {
        Token token = old->tokens.items[i];
        token.line += shift;
        token.index = count;
        new->tokens.items[count] = token;
        new->offsets[count] = (uint32_t)(old->offsets[i] + new->text.size - old->text.size);
    }
    new->tokens.count = count;
}

static bool is_same(const Token *old, const Token *new, int added_lines)
{
    return old->word == new->word && old->line + added_lines == new->line &&
           old->spaced == new->spaced && old->starts_line == new->starts_line;
}

static bool has_directive(TokenList tokens, size_t start, size_t end)
{
    while (start > 0 && start < end && !tokens.items[start].starts_line)
        start--;
    while (start < end && !token_starts_directive(&tokens.items[start]))
        start++;
    return start < end;
}

static LexedChange find_change(TokenList old, TokenList new)
{
    size_t start = 0, after = 0, most = lesser(old.count, new.count);
    while (start < most && is_same(&old.items[start], &new.items[start], 0))
        start++;
    int added = start < most ? new.items[new.count - 1].line - old.items[old.count - 1].line : 0;
    while (start + after < most &&
           is_same(&old.items[old.count - 1 - after], &new.items[new.count - 1 - after], added))
        after++;
    while (after > 0 && !old.items[old.count - after].starts_line)
        after--;
    size_t old_end = old.count - after, new_end = new.count - after;
    return (LexedChange){
        start,   old_end,
        new_end, after > 0 ? old.items[old_end].line : INT_MAX,
        added,   has_directive(old, start, old_end) || has_directive(new, start, new_end)};
}

bool lexed_update(Lexed *lexed, Words *words, Arena *arena, SourceText text)
{
    Lexed new = {.text = text};
    arena_adopt(&new.arena, arena);
    Lexer lexer = keep_start(lexed, &new, words);
    size_t same = same_end(&lexed->text, &text), twin = new.tokens.count;
    for (Token token; new.tokens.count <= MOST_TOKENS &&lexer_next(&lexer, &token);) {
        size_t offset = (size_t)(lexer.start - text.text), left = text.size - offset;
        token.spaced |= token.starts_line && offset > 0;
        append(&new, token, offset);
        if (!token.starts_line || left > same)
            continue;
        while (twin < lexed->tokens.count && lexed->offsets[twin] < lexed->text.size - left)
            twin++;
        if (twin < lexed->tokens.count && lexed->offsets[twin] == lexed->text.size - left &&
            lexed->tokens.items[twin].starts_line) {
            keep_end(lexed, &new, twin);
            break;
        }
    }
    new.change = find_change(lexed->tokens, new.tokens);
    lexed_free(lexed);
    *lexed = new;
    if (new.tokens.count > MOST_TOKENS)
        lexed_free(lexed);
    return new.tokens.count <= MOST_TOKENS;
}

void lexed_free(Lexed *lexed)
{
    arena_free(&lexed->arena);
    free(lexed->tokens.items);
    free(lexed->offsets);
    *lexed = (Lexed){0};
}
