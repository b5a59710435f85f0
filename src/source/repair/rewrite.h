/* Rewrites a definition as C that the grammar accepts, keeping its statements and expressions.
 *
 * A forgiving recursive-descent parser copies the tokens it expects, supplies those that are
 * missing and drops those that fit nowhere. It builds no tree: that is the grammar's job. The
 * functions after the first are shared by the rewrite_*.c files. */
#pragma once

#include "source/repair/definition.h"

typedef struct {
    const char *text;
    int line;
} Lexeme;

typedef LIST(Lexeme) LexemeList;

/* Fills `out` from `arena`. False if the code is nested too deeply. */
bool rewrite_definition(Arena *arena, const Definition *definition, LexemeList *out);

typedef struct {
    Arena *arena;
    TokenSpan tokens; /* cut short while a part in brackets is read */
    const size_t *partners;
    size_t at;
    LexemeList out;
    int depth;
    bool too_deep;
} Rewriter;

const Token *rewrite_peek(const Rewriter *r, size_t ahead);
/* How far ahead the token lies that follows the one at `ahead`, or the group that opens there. */
size_t rewrite_after(const Rewriter *r, size_t ahead);
bool rewrite_sees(const Rewriter *r, char symbol);
bool rewrite_at_end(const Rewriter *r);
/* Writes text of our own. */
void rewrite_put(Rewriter *r, const char *text);
/* Writes `text` in place of the next token. */
void rewrite_replace(Rewriter *r, const char *text);
void rewrite_copy(Rewriter *r);
/* Copies the next token if it is `text`. */
bool rewrite_accept(Rewriter *r, const char *text);
/* The same, but writes `text` in any case. */
void rewrite_expect(Rewriter *r, const char *text);

typedef void RewriteRule(Rewriter *r);

/* Applies `rule` to the next `count` tokens, and drops what it leaves of them. */
void rewrite_part(Rewriter *r, size_t count, RewriteRule *rule);
/* Applies `rule` inside a pair of brackets, such as "()", supplying those that are missing. */
void rewrite_group(Rewriter *r, const char *brackets, RewriteRule *rule);
/* Applies `rule` one level deeper, or gives up on the definition. Every recursion passes here. */
void rewrite_nested(Rewriter *r, RewriteRule *rule);

void rewrite_block(Rewriter *r);
void rewrite_statements(Rewriter *r);

void rewrite_number(Rewriter *r);
void rewrite_quoted(Rewriter *r);
bool rewrite_sees_strings(const Rewriter *r);
void rewrite_strings(Rewriter *r);

void rewrite_expression(Rewriter *r);
void rewrite_assignment(Rewriter *r); /* an expression without commas */
void rewrite_initializer(Rewriter *r);
bool rewrite_sees_expression(const Rewriter *r);

bool rewrite_sees_declaration(const Rewriter *r);
/* Whether the tokens from `ahead` to a comma or a closing bracket can only be a type. */
bool rewrite_sees_type(const Rewriter *r, size_t ahead);
void rewrite_declaration(Rewriter *r);
void rewrite_type(Rewriter *r);
void rewrite_specifiers(Rewriter *r);
void rewrite_parameters(Rewriter *r);
/* Reads one K&R declaration. If it declares `name`, writes it as a parameter and returns true. */
bool rewrite_old_parameter(Rewriter *r, const Word *name);

void rewrite_head(Rewriter *r, const Definition *definition);
