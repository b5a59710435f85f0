/* A definition's head, as `specifiers pointers name(parameters)`. The finder has told the name from
 * the macros around it. A K&R head becomes a prototype, and a function that returns a pointer to a
 * function or an array just returns a pointer. */
#include "source/repair/rewrite.h"

static void return_type(Rewriter *r)
{
    rewrite_specifiers(r);
    for (; !rewrite_at_end(r); r->at++)
        if (rewrite_sees(r, '*'))
            LIST_PUSH(r->arena, &r->out, (Lexeme){"*", rewrite_peek(r, 0)->line});
}

static void old_parameter(Rewriter *r, const Definition *definition, const Token *name)
{
    Rewriter inner = *r;
    inner.at = definition->old_declarations;
    inner.tokens.count = definition->body;
    bool declared = false;
    while (!declared && !rewrite_at_end(&inner))
        declared = rewrite_old_parameter(&inner, name->word);
    r->out = inner.out;
    r->too_deep = inner.too_deep;
    if (!declared) {
        rewrite_put(r, "int");
        rewrite_put(r, name->word->text);
    }
}

static void old_parameters(Rewriter *r, const Definition *definition)
{
    r->at = definition->parameters;
    size_t close = r->at + rewrite_after(r, 0) - 1;
    rewrite_copy(r);
    for (bool first = true; r->at < close; r->at++) {
        if (!token_is_name(rewrite_peek(r, 0)))
            continue;
        if (!first)
            rewrite_put(r, ",");
        old_parameter(r, definition, rewrite_peek(r, 0));
        first = false;
    }
    rewrite_put(r, ")");
}

void rewrite_head(Rewriter *r, const Definition *definition)
{
    if (definition->name == 0)
        rewrite_put(r, "int");
    else
        rewrite_part(r, definition->name, return_type);
    rewrite_copy(r);
    if (definition->old_declarations < definition->body) {
        old_parameters(r, definition);
    } else if (definition->parameters == definition->body) {
        rewrite_put(r, "(");
        rewrite_put(r, ")");
    } else {
        r->at = definition->parameters;
        rewrite_group(r, "()", rewrite_parameters);
    }
}
