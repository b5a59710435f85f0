/* Statements, and the unknown macros that stand where a statement's head should. */
#include "source/repair/rewrite.h"

static void statement(Rewriter *r);

static bool sees_case(const Rewriter *r, size_t ahead)
{
    const Token *token = rewrite_peek(r, ahead);
    return token_kind(token) == WORD_STATEMENT && token_among(token, "case default");
}

/* Also `TARGET(ADD):`, from a macro that we do not know. */
static bool sees_label(const Rewriter *r)
{
    size_t colon = token_symbol(rewrite_peek(r, 1)) == '(' ? rewrite_after(r, 1) : 1;
    return sees_case(r, 0) ||
           (token_is_name(rewrite_peek(r, 0)) && token_symbol(rewrite_peek(r, colon)) == ':');
}

static void label(Rewriter *r)
{
    bool named = token_is_name(rewrite_peek(r, 0));
    if (named && token_symbol(rewrite_peek(r, 1)) == ':') {
        rewrite_copy(r);
        rewrite_copy(r);
        /* The grammar wants a plain statement after it. */
        const Token *next = rewrite_peek(r, 0);
        bool plain = rewrite_sees_expression(r) || token_in(next, "{;") ||
                     (token_kind(next) == WORD_STATEMENT && !token_is(next, "else"));
        if (!plain || sees_label(r) || rewrite_sees_declaration(r))
            rewrite_put(r, ";");
        return;
    }
    if (!rewrite_accept(r, "default")) {
        rewrite_expect(r, "case");
        rewrite_assignment(r);
    }
    if (token_is(rewrite_peek(r, 0), "...")) {
        rewrite_replace(r, ": case");
        rewrite_assignment(r);
    }
    rewrite_expect(r, ":");
}

/* What a loop or an `if` governs. In the grammar a case label takes all the statements after it,
 * so labels go in braces here. */
static void body(Rewriter *r)
{
    bool braces = sees_label(r) || rewrite_sees_declaration(r);
    if (braces)
        rewrite_put(r, "{");
    size_t written = r->out.count;
    if (!token_is(rewrite_peek(r, 0), "else"))
        rewrite_nested(r, statement);
    if (r->out.count == written)
        rewrite_put(r, ";");
    if (braces)
        rewrite_put(r, "}");
}

static void switch_body(Rewriter *r)
{
    if (rewrite_sees(r, '{')) {
        rewrite_block(r);
        return;
    }
    rewrite_put(r, "{");
    rewrite_nested(r, statement);
    rewrite_put(r, "}");
}

static void condition(Rewriter *r)
{
    rewrite_group(r, "()", rewrite_expression);
}

/* A loop, so that a long `else if` chain does not nest. */
static void else_branches(Rewriter *r)
{
    while (rewrite_accept(r, "else")) {
        bool chained = rewrite_accept(r, "if");
        if (chained)
            condition(r);
        body(r);
        if (!chained)
            break;
    }
}

static void optional_expression(Rewriter *r)
{
    if (rewrite_sees_expression(r))
        rewrite_expression(r);
}

static void for_clauses(Rewriter *r)
{
    size_t first = 0;
    while (token_kind(rewrite_peek(r, first)) != WORD_END && !token_in(rewrite_peek(r, first), ";"))
        first = rewrite_after(r, first);
    if (token_symbol(rewrite_peek(r, first)) != ';') {
        rewrite_put(r, ";"); /* `for (EACH(x))` */
    } else if (rewrite_sees_declaration(r)) {
        rewrite_declaration(r);
    } else {
        optional_expression(r);
        rewrite_expect(r, ";");
    }
    optional_expression(r);
    rewrite_expect(r, ";");
    optional_expression(r);
}

static void goto_statement(Rewriter *r)
{
    bool direct = token_is_name(rewrite_peek(r, 1)) && token_symbol(rewrite_peek(r, 2)) != '(';
    if (direct) {
        rewrite_copy(r);
        rewrite_copy(r);
    } else {
        rewrite_replace(r, "__goto (");
        r->at += rewrite_sees(r, '*');
        rewrite_assignment(r);
        rewrite_put(r, ")");
    }
    rewrite_expect(r, ";");
}

static void keyword_statement(Rewriter *r)
{
    if (rewrite_accept(r, "if")) {
        condition(r);
        body(r);
        else_branches(r);
    } else if (rewrite_accept(r, "while")) {
        condition(r);
        body(r);
    } else if (rewrite_accept(r, "for")) {
        rewrite_group(r, "()", for_clauses);
        body(r);
    } else if (rewrite_accept(r, "do")) {
        body(r);
        rewrite_expect(r, "while");
        condition(r);
        rewrite_expect(r, ";");
    } else if (rewrite_accept(r, "switch")) {
        condition(r);
        switch_body(r);
    } else if (rewrite_accept(r, "return")) {
        optional_expression(r);
        rewrite_expect(r, ";");
    } else if (rewrite_accept(r, "break") || rewrite_accept(r, "continue")) {
        rewrite_expect(r, ";");
    } else if (token_is(rewrite_peek(r, 0), "goto")) {
        goto_statement(r);
    } else {
        r->at++; /* an `else` that has lost its `if` */
    }
}

/* Whether `word` is a part of the name, set off by underscores or by a change of case. */
static bool name_has(const char *name, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = name; (at = strcasestr(at, word)); at++) {
        bool starts = at == name || at[-1] == '_' || (at[-1] >= 'a' && at[0] < 'a');
        bool ends = at[size] < 'A' || at[size] == '_' || (at[size - 1] >= 'a' && at[size] < 'a');
        if (starts && ends)
            return true;
    }
    return false;
}

static bool is_loop_name(const char *name)
{
    static const char *const WORDS[] = {"for",     "each",     "forall", "forever", "loop",
                                        "iterate", "traverse", "while",  "repeat",  "rep"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (name_has(name, WORDS[i]))
            return true;
    return strcasestr(name, "foreach");
}

/* The keyword that an unknown macro stands for, judged by its name and by what follows at `end`,
 * or NULL if it governs nothing. */
static const char *macro_keyword(const Rewriter *r, size_t end)
{
    const char *name = rewrite_peek(r, 0)->word->text;
    const Token *next = rewrite_peek(r, end);
    if (token_symbol(next) != '{') {
        bool governs = token_is_name(next) || token_kind(next) == WORD_STATEMENT;
        return !governs ? NULL : is_loop_name(name) ? "while" : name_has(name, "if") ? "if" : NULL;
    }
    if (sees_case(r, end + 1))
        return "switch";
    if (token_is(rewrite_peek(r, rewrite_after(r, end)), "else"))
        return "if";
    if (is_loop_name(name))
        return "while";
    bool once = name_has(name, "if") || name_has(name, "case") || name_has(name, "catch") ||
                name_has(name, "except");
    return end > 1 && !once ? "while" : "if";
}

static bool macro_statement(Rewriter *r)
{
    if (!token_is_name(rewrite_peek(r, 0)))
        return false;
    size_t end = token_symbol(rewrite_peek(r, 1)) == '(' ? rewrite_after(r, 1) : 1;
    const char *keyword = end == 2 ? NULL : macro_keyword(r, end);
    if (!keyword || (end == 1 && rewrite_sees_declaration(r)))
        return false;
    LIST_PUSH(r->arena, &r->out, (Lexeme){keyword, rewrite_peek(r, 0)->line});
    rewrite_put(r, "(");
    rewrite_part(r, end, rewrite_expression);
    rewrite_put(r, ")");
    body(r);
    if (strcmp(keyword, "if") == 0)
        else_branches(r);
    return true;
}

static void statement(Rewriter *r)
{
    while (sees_label(r))
        label(r);
    if (rewrite_sees(r, '{')) {
        rewrite_block(r);
    } else if (token_kind(rewrite_peek(r, 0)) == WORD_STATEMENT) {
        keyword_statement(r);
    } else if (macro_statement(r)) {
        return;
    } else if (rewrite_sees_declaration(r)) {
        rewrite_declaration(r);
    } else if (rewrite_sees_expression(r) || rewrite_sees(r, ';')) {
        optional_expression(r);
        rewrite_expect(r, ";");
    }
}

void rewrite_statements(Rewriter *r)
{
    while (!rewrite_at_end(r)) {
        size_t start = r->at;
        statement(r);
        r->at += r->at == start;
    }
}

void rewrite_block(Rewriter *r)
{
    rewrite_group(r, "{}", rewrite_statements);
}
