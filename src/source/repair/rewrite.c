/* The rewriter's reading and writing. */
#include "source/repair/rewrite.h"

enum { DEEPEST_NESTING = 1000 };

const Token *rewrite_peek(const Rewriter *r, size_t ahead)
{
    return span_at(r->tokens, r->at + ahead);
}

size_t rewrite_after(const Rewriter *r, size_t ahead)
{
    if (token_in(rewrite_peek(r, ahead), "([{") && r->partners[r->at + ahead] < r->tokens.count)
        return r->partners[r->at + ahead] + 1 - r->at;
    return ahead + 1;
}

bool rewrite_sees(const Rewriter *r, char symbol)
{
    return token_symbol(rewrite_peek(r, 0)) == symbol;
}

bool rewrite_at_end(const Rewriter *r)
{
    return r->at >= r->tokens.count;
}

void rewrite_put(Rewriter *r, const char *text)
{
    int line = r->out.count ? r->out.items[r->out.count - 1].line : rewrite_peek(r, 0)->line;
    LIST_PUSH(r->arena, &r->out, (Lexeme){text, line});
}

void rewrite_replace(Rewriter *r, const char *text)
{
    rewrite_put(r, text);
    if (!rewrite_at_end(r))
        r->out.items[r->out.count - 1].line = r->tokens.items[r->at++].line;
}

void rewrite_copy(Rewriter *r)
{
    rewrite_replace(r, rewrite_peek(r, 0)->word->standard);
}

bool rewrite_accept(Rewriter *r, const char *text)
{
    bool found = token_is(rewrite_peek(r, 0), text);
    if (found)
        rewrite_copy(r);
    return found;
}

void rewrite_expect(Rewriter *r, const char *text)
{
    if (!rewrite_accept(r, text))
        rewrite_put(r, text);
}

void rewrite_nested(Rewriter *r, RewriteRule *rule)
{
    r->too_deep |= r->depth == DEEPEST_NESTING;
    if (r->too_deep) {
        r->at = r->tokens.count;
        return;
    }
    r->depth++;
    rule(r);
    r->depth--;
}

void rewrite_part(Rewriter *r, size_t count, RewriteRule *rule)
{
    size_t whole = r->tokens.count;
    if (r->at + count < whole)
        r->tokens.count = r->at + count;
    rewrite_nested(r, rule);
    r->at = r->tokens.count;
    r->tokens.count = whole;
}

void rewrite_group(Rewriter *r, const char *brackets, RewriteRule *rule)
{
    size_t length = rewrite_sees(r, brackets[0]) ? rewrite_after(r, 0) : 0;
    rewrite_expect(r, brackets[0] == '(' ? "(" : brackets[0] == '[' ? "[" : "{");
    if (length > 1)
        rewrite_part(r, length - 2, rule);
    else
        rewrite_nested(r, rule);
    rewrite_expect(r, brackets + 1);
}

bool rewrite_definition(Arena *arena, const Definition *definition, LexemeList *out)
{
    Rewriter r = {arena, definition->tokens, span_pair_brackets(arena, definition->tokens)};
    rewrite_head(&r, definition);
    r.at = definition->body;
    rewrite_block(&r);
    *out = r.out;
    return !r.too_deep;
}
