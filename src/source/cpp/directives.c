#include "source/cpp/directives.h"

static DirectiveKind kind_of(const Token *name)
{
    static const char *const names[] = {
#define X(constant, name) name,
        DIRECTIVE_KINDS(X)
#undef X
    };
    DirectiveKind kind = 0;
    while (kind < DIRECTIVE_OTHER && !token_is(name, names[kind]))
        kind++;
    return kind;
}

/* While a branch is open, its `branch_end` leads to the one around it. */
static void pair_branches(IndexedDirective *items, uint32_t count)
{
    uint32_t open = count;
    for (uint32_t i = 0; i < count; i++) {
        DirectiveKind kind = items[i].kind;
        bool ends = open != count && !directive_opens_conditional(kind) && kind <= DIRECTIVE_ENDIF;
        if (ends) {
            IndexedDirective *ended = &items[open];
            open = ended->branch_end;
            ended->branch_end = i;
        }
        if (directive_opens_conditional(kind) || (ends && directive_opens_branch(kind))) {
            items[i].branch_end = open;
            open = i;
        }
    }
    while (open != count) {
        IndexedDirective *unended = &items[open];
        open = unended->branch_end;
        unended->branch_end = count;
    }
}

Directives directives_find(Arena *arena, TokenSpan tokens)
{
    uint32_t count = 0;
    for (size_t i = 0; i < tokens.count; i++)
        count += token_starts_directive(&tokens.items[i]);
    IndexedDirective *items = ARENA_NEW(arena, IndexedDirective, count);
    size_t size = 0;
    for (uint32_t found = 0, at = 0; found < count; found++) {
        while (!token_starts_directive(&tokens.items[at]))
            at++;
        uint32_t start = at++;
        while (at < tokens.count && !tokens.items[at].starts_line)
            at++;
        DirectiveKind kind = at > start + 1 ? kind_of(&tokens.items[start + 1]) : DIRECTIVE_OTHER;
        items[found] = (IndexedDirective){kind, start, at};
        size += at - start;
    }
    pair_branches(items, count);
    return (Directives){tokens, items, count, size};
}
