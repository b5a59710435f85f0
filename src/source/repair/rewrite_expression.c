/* Expressions, as operands with operators between them: precedence is left to the grammar. */
#include "source/repair/rewrite.h"

/* Stands for an operand that is not typed yet. */
static const char MISSING[] = "0";

static bool is_prefix(const Token *token)
{
    return token_in(token, "+-!~*&") ||
           (token_kind(token) == WORD_PUNCTUATOR && token_among(token, "++ --"));
}

static bool is_assignment(const Token *token)
{
    return token_kind(token) == WORD_PUNCTUATOR &&
           token_among(token, "= += -= *= /= %= &= |= ^= <<= >>=");
}

static bool is_binary(const Token *token)
{
    return token_in(token, "+-*/%&|^<>") ||
           (token_kind(token) == WORD_PUNCTUATOR && token_among(token, "== != <= >= && || << >>"));
}

static bool starts_operand(const Token *token)
{
    return token_is_operand(token) || token_symbol(token) == '(' ||
           token_kind(token) == WORD_SIZEOF || token_kind(token) == WORD_ASM;
}

bool rewrite_sees_expression(const Rewriter *r)
{
    const Token *token = rewrite_peek(r, 0);
    return starts_operand(token) || is_prefix(token) ||
           (token_is(token, "&&") && token_is_name(rewrite_peek(r, 1)));
}

static size_t item_length(const Rewriter *r)
{
    size_t length = 0;
    while (token_kind(rewrite_peek(r, length)) != WORD_END &&
           token_symbol(rewrite_peek(r, length)) != ',')
        length = rewrite_after(r, length);
    return length;
}

static bool sees_statements(const Rewriter *r)
{
    for (size_t i = rewrite_sees(r, '{'); token_kind(rewrite_peek(r, i)) != WORD_END;
         i = rewrite_after(r, i))
        if (token_in(rewrite_peek(r, i), ";") || token_kind(rewrite_peek(r, i)) == WORD_STATEMENT)
            return true;
    return false;
}

/* A macro's argument may be anything. A type goes into sizeof, and statements into braces. */
static void argument(Rewriter *r)
{
    if (sees_statements(r)) {
        rewrite_put(r, "{");
        rewrite_statements(r);
        rewrite_put(r, "}");
    } else if (rewrite_sees_type(r, 0)) {
        rewrite_put(r, "sizeof (");
        rewrite_type(r);
        rewrite_put(r, ")");
    } else if (rewrite_sees(r, '{')) {
        rewrite_put(r, "( __list )");
        rewrite_initializer(r);
    } else {
        while (!rewrite_at_end(r) && !rewrite_sees_expression(r))
            r->at++;
        rewrite_assignment(r);
    }
}

static void arguments(Rewriter *r)
{
    if (rewrite_at_end(r))
        return;
    do
        rewrite_part(r, item_length(r), argument);
    while (rewrite_accept(r, ","));
}

/* Those of a call whose closing parenthesis is not typed yet. */
static void unclosed_arguments(Rewriter *r)
{
    if (rewrite_sees_expression(r))
        rewrite_expression(r);
}

static void generic_associations(Rewriter *r)
{
    rewrite_assignment(r);
    do {
        rewrite_expect(r, ",");
        if (token_is(rewrite_peek(r, 0), "default"))
            rewrite_replace(r, "__default");
        else
            rewrite_type(r);
        rewrite_expect(r, ":");
        rewrite_assignment(r);
    } while (rewrite_sees(r, ','));
}

static void asm_operand(Rewriter *r)
{
    if (rewrite_sees(r, '['))
        r->at += rewrite_after(r, 0);
    if (token_kind(rewrite_peek(r, 0)) == WORD_STRING)
        rewrite_quoted(r);
    else
        rewrite_put(r, "\"\"");
    while (!rewrite_at_end(r) && !token_in(rewrite_peek(r, 0), "(,:"))
        r->at++;
    rewrite_group(r, "()", rewrite_assignment);
}

static void asm_string(Rewriter *r)
{
    if (rewrite_sees_strings(r))
        rewrite_strings(r);
    else
        rewrite_put(r, "\"\"");
    while (!rewrite_at_end(r) && !token_in(rewrite_peek(r, 0), ",:"))
        r->at += rewrite_after(r, 0);
}

static void asm_label(Rewriter *r)
{
    rewrite_replace(r, token_is_name(rewrite_peek(r, 0)) ? rewrite_peek(r, 0)->word->text : "_");
}

static void asm_sections(Rewriter *r)
{
    static RewriteRule *const SECTIONS[] = {asm_operand, asm_operand, asm_string, asm_label};
    asm_string(r);
    for (size_t i = 0; i < COUNT_OF(SECTIONS) && rewrite_accept(r, ":"); i++) {
        if (rewrite_at_end(r) || rewrite_sees(r, ':'))
            continue;
        do
            SECTIONS[i](r);
        while (rewrite_accept(r, ","));
    }
}

static void asm_expression(Rewriter *r)
{
    rewrite_copy(r);
    while (token_among(rewrite_peek(r, 0), "volatile inline goto"))
        rewrite_copy(r);
    rewrite_group(r, "()", asm_sections);
}

static void parenthesized(Rewriter *r)
{
    if (rewrite_sees(r, '{'))
        rewrite_block(r);
    else
        rewrite_expression(r);
}

/* `(T)(x)` and `(T)*p`, which the grammar would take for a call and a product. */
static bool sees_doubtful_cast(const Rewriter *r)
{
    const Token *name = rewrite_peek(r, 1);
    if (!rewrite_sees(r, '(') || rewrite_after(r, 0) != 3 || !token_is_name(name) ||
        !token_in(rewrite_peek(r, 3), "(*&-+"))
        return false;
    const char *suffix = strrchr(name->word->text, '_');
    return name->word->type_uses > 0 ||
           (suffix && strcmp(suffix, "_t") == 0 && token_symbol(rewrite_peek(r, 3)) == '(');
}

/* `(name)` is a cast if only an operand can follow, or another cast does. */
static bool sees_cast(const Rewriter *r)
{
    enum { MOST_CASTS = 8 };
    for (size_t open = 0, i = 0; i < MOST_CASTS; i++) {
        size_t end = rewrite_after(r, open);
        if (token_symbol(rewrite_peek(r, open)) != '(' || end == open + 1)
            return false;
        if (rewrite_sees_type(r, open + 1))
            return true;
        bool suffixed =
            token_in(rewrite_peek(r, open + 2), "([") && rewrite_after(r, open + 2) == end - 1;
        if (!token_is_name(rewrite_peek(r, open + 1)) || (end != open + 3 && !suffixed))
            return false;
        const Token *next = rewrite_peek(r, end);
        if (token_among(next, "++ --"))
            return token_is_name(rewrite_peek(r, end + 1));
        if (token_symbol(next) != '(')
            return starts_operand(next) || token_in(next, "{!~");
        open = end;
    }
    return false;
}

/* Returns whether the result can be assigned to, as the grammar sees it. */
static bool primary(Rewriter *r)
{
    const Token *token = rewrite_peek(r, 0);
    if (rewrite_sees_strings(r)) {
        rewrite_strings(r);
    } else if (token_kind(token) == WORD_NUMBER) {
        rewrite_number(r);
    } else if (token_kind(token) == WORD_CHARACTER) {
        rewrite_quoted(r);
    } else if (token_kind(token) == WORD_ASM) {
        asm_expression(r);
    } else if (rewrite_accept(r, "_Generic")) {
        rewrite_group(r, "()", generic_associations);
    } else if (token_is(token, "&&") && token_is_name(rewrite_peek(r, 1))) {
        rewrite_replace(r, "__label (");
        rewrite_copy(r);
        rewrite_put(r, ")");
    } else if (token_is_name(token)) {
        /* The grammar's own forms of these are narrower than C's. */
        bool reserved = token_among(token, "offsetof alignof noreturn __try __leave __except");
        rewrite_replace(r, reserved ? arena_format(r->arena, "__%s", token->word->text)
                                    : token->word->text);
        return true;
    } else if (token_symbol(token) == '(') {
        rewrite_group(r, "()", parenthesized);
        return true;
    } else {
        rewrite_put(r, MISSING);
    }
    return false;
}

/* The grammar takes a comma here only in parentheses. */
static void subscript(Rewriter *r)
{
    size_t start = r->out.count;
    rewrite_assignment(r);
    if (!rewrite_accept(r, ","))
        return;
    r->out.items[start].text = arena_format(r->arena, "( %s", r->out.items[start].text);
    rewrite_expression(r);
    rewrite_put(r, ")");
}

static bool suffixes(Rewriter *r, bool assignable)
{
    for (;; assignable = true) {
        if (rewrite_sees(r, '(')) {
            rewrite_group(r, "()", rewrite_after(r, 0) > 1 ? arguments : unclosed_arguments);
        } else if (rewrite_sees(r, '[')) {
            rewrite_group(r, "[]", subscript);
        } else if (rewrite_accept(r, ".") || rewrite_accept(r, "->")) {
            if (token_is_name(rewrite_peek(r, 0)))
                rewrite_copy(r);
            else
                rewrite_put(r, "_");
        } else if (!rewrite_accept(r, "++") && !rewrite_accept(r, "--")) {
            return assignable;
        }
    }
}

/* Returns whether it can be assigned to. */
static bool operand(Rewriter *r)
{
    bool dereferenced = false;
    for (size_t start = r->at;;) {
        const Token *token = rewrite_peek(r, 0);
        bool measured = r->at > start && token_kind(&r->tokens.items[r->at - 1]) == WORD_SIZEOF &&
                        token_symbol(rewrite_peek(r, rewrite_after(r, 0))) != '{';
        if (is_prefix(token)) {
            dereferenced |= token_symbol(token) == '*';
            rewrite_copy(r);
        } else if (token_kind(token) == WORD_SIZEOF) {
            rewrite_replace(r, "sizeof");
            if (rewrite_sees(r, '(') && rewrite_sees_type(r, 1) &&
                token_symbol(rewrite_peek(r, rewrite_after(r, 0))) != '{') {
                rewrite_group(r, "()", rewrite_type);
                return false;
            }
        } else if (!measured && sees_doubtful_cast(r)) {
            rewrite_replace(r, "( const");
            rewrite_copy(r);
            rewrite_copy(r);
        } else if (!measured && sees_cast(r)) {
            rewrite_group(r, "()", rewrite_type);
            if (rewrite_sees(r, '{')) {
                rewrite_initializer(r);
                return suffixes(r, false) || dereferenced;
            }
        } else {
            return suffixes(r, primary(r)) || dereferenced;
        }
    }
}

void rewrite_assignment(Rewriter *r)
{
    for (;;) {
        bool assignable = operand(r);
        const Token *token = rewrite_peek(r, 0);
        if (rewrite_accept(r, "?")) {
            if (!rewrite_sees(r, ':'))
                rewrite_nested(r, rewrite_expression);
            rewrite_expect(r, ":");
        } else if (is_assignment(token) && !assignable) {
            rewrite_replace(r, "==");
        } else if (is_binary(token) || is_assignment(token)) {
            rewrite_copy(r);
        } else {
            return;
        }
    }
}

void rewrite_expression(Rewriter *r)
{
    do
        rewrite_assignment(r);
    while (rewrite_accept(r, ","));
}

static void designator_range(Rewriter *r)
{
    rewrite_assignment(r);
    if (rewrite_accept(r, "..."))
        rewrite_assignment(r);
}

static void designators(Rewriter *r)
{
    size_t start = r->at;
    if (token_is_name(rewrite_peek(r, 0)) && token_symbol(rewrite_peek(r, 1)) == ':') {
        rewrite_copy(r);
        rewrite_copy(r);
        return;
    }
    for (;;) {
        if (rewrite_sees(r, '[')) {
            rewrite_group(r, "[]", designator_range);
        } else if (rewrite_sees(r, '.') && token_is_name(rewrite_peek(r, 1))) {
            rewrite_copy(r);
            rewrite_copy(r);
        } else {
            break;
        }
    }
    if (r->at > start)
        rewrite_expect(r, "=");
}

/* A missing comma is supplied, since macros that make rows often bring their own. */
static void initializer_items(Rewriter *r)
{
    while (!rewrite_at_end(r) && !rewrite_sees(r, ';')) {
        if (!rewrite_sees_expression(r) && !token_in(rewrite_peek(r, 0), "{[.")) {
            r->at++;
            continue;
        }
        size_t start = r->at;
        designators(r);
        rewrite_initializer(r);
        r->at += r->at == start;
        if (!rewrite_at_end(r))
            rewrite_expect(r, ",");
    }
}

void rewrite_initializer(Rewriter *r)
{
    if (rewrite_sees(r, '{'))
        rewrite_group(r, "{}", initializer_items);
    else
        rewrite_assignment(r);
}
