/* Each opening brace at file scope is asked whether a function's head stands before it. */
#include "source/repair/definition.h"

#include "source/repair/head.h"

/* A function may stand inside another in GNU C, but never a static one. */
static bool is_static(const HeadFinder *finder, const Head *head)
{
    for (size_t i = head->start; i < head->name; i++)
        if (token_is(finder_at(finder, i), "static"))
            return true;
    return false;
}

/* A body that lacks a closing brace ends where the next definition starts. */
static size_t find_end(const HeadFinder *finder, size_t body)
{
    size_t close = finder->partners[body];
    size_t end = close == NO_TOKEN ? finder->tokens.count : close + 1;
    HeadFinder inside = {finder->tokens, finder->partners, body + 1};
    for (size_t i = body + 1; i < end; i++) {
        Head head;
        if (token_symbol(finder_at(finder, i)) == '{' && head_find(&inside, i, true, &head) &&
            (close == NO_TOKEN || is_static(&inside, &head)))
            return head.start;
    }
    return end;
}

DefinitionList definitions_find(Arena *arena, TokenSpan tokens)
{
    HeadFinder finder = {tokens, span_pair_brackets(arena, tokens)};
    DefinitionList found = {0};
    bool among_statements = false;
    for (size_t i = 0; i < tokens.count; i++) {
        among_statements |= token_kind(&tokens.items[i]) == WORD_STATEMENT;
        among_statements &= token_symbol(&tokens.items[i]) != '}';
        if (token_symbol(&tokens.items[i]) != '{' ||
            token_kind(finder_at(&finder, i - 1)) == WORD_STRING)
            continue;
        Head head;
        if (!head_find(&finder, i, among_statements, &head)) {
            i = find_end(&finder, i) - 1;
            continue;
        }
        size_t end = find_end(&finder, i);
        LIST_PUSH(arena, &found,
                  (Definition){.tokens = span_slice(tokens, head.start, end),
                               .name = head.name - head.start,
                               .parameters = head.parameters - head.start,
                               .old_declarations = head.end - head.start,
                               .body = i - head.start,
                               .closed = finder.partners[i] == end - 1,
                               .macro_named = head.macro_named});
        finder.floor = end;
        among_statements = false;
        i = end - 1;
    }
    return found;
}

static bool may_be_noise(TokenSpan tokens, size_t index)
{
    const Token *token = &tokens.items[index];
    return token_kind(token) == WORD_ATTRIBUTE || token_kind(token) == WORD_NOISE ||
           (token_symbol(token) == '[' && token_symbol(span_at(tokens, index + 1)) == '[');
}

/* How many tokens from `index` on are noise. */
static size_t noise_length(const HeadFinder *finder, size_t index)
{
    const Token *token = finder_at(finder, index);
    size_t close = finder_partner(finder, index + 1, '(');
    if (token_kind(token) == WORD_ATTRIBUTE)
        return close == NO_TOKEN ? 1 : close + 1 - index;
    close = finder_partner(finder, index, '[');
    if (close != NO_TOKEN && finder_partner(finder, index + 1, '[') == close - 1)
        return close + 1 - index;
    return token_kind(token) == WORD_NOISE;
}

void definitions_drop_noise(Arena *scratch, TokenList *tokens)
{
    size_t kept = 0;
    while (kept < tokens->count && !may_be_noise(TOKEN_SPAN(*tokens), kept))
        kept++;
    if (kept == tokens->count)
        return;
    HeadFinder finder = {TOKEN_SPAN(*tokens), span_pair_brackets(scratch, TOKEN_SPAN(*tokens))};
    for (size_t i = kept; i < tokens->count;) {
        size_t noise = may_be_noise(finder.tokens, i) ? noise_length(&finder, i) : 0;
        if (noise == 0)
            tokens->items[kept++] = tokens->items[i++];
        i += noise;
    }
    tokens->count = kept;
}

TypeCount definitions_count_types(Words *words, TokenSpan tokens, int step)
{
    bool in_typedef = false, is_news = false;
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i], *next = span_at(tokens, i + 1);
        if (token_is_name(token)) {
            bool declares = token_is_name(next) && token_in(span_at(tokens, i + 2), ";,=[)");
            if ((declares && !token_looks_like_macro(next) &&
                 token_kind(span_at(tokens, i - 1)) != WORD_TAG) ||
                (in_typedef && token_symbol(next) == ';')) {
                words_note(words, token->word);
                is_news |= token->word->type_uses == (step < 0);
                token->word->type_uses += step;
            }
        } else if (token_kind(token) == WORD_STORAGE) {
            in_typedef |= token_is(token, "typedef");
        } else if (in_typedef) {
            in_typedef = !token_in(token, ";{");
        }
    }
    return (TypeCount){is_news, in_typedef};
}
