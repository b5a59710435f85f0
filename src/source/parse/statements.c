/* Statements, and how they are told from declarations. */
#include "source/parse/direct.h"

static void statement(DirectParser *p);

static void optional_sequence(DirectParser *p, GrammarField field, SyntaxKind end)
{
    if (parser_peek(p, 0) != end) {
        parse_sequence(p);
        parser_field(p, field);
    }
    parser_expect(p, end);
}

static bool is_expression_statement(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    optional_sequence(p, FIELD_OTHER, KIND_SEMICOLON);
    bool fits = !p->has_failed;
    parser_back_up(p, start);
    return fits;
}

/* `a * b;` and `a (b);` fit both ways. */
static bool accept_heavier_declaration(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    p->weight = 0;
    parse_declaration(p);
    bool fits = !p->has_failed;
    int weight = p->weight;
    if (fits && weight > 0)
        return true;
    parser_back_up(p, start);
    if (!fits)
        return false;
    bool is_expression = is_expression_statement(p);
    bool may_be_macro = parser_peek(p, 1) == KIND_OPEN && parser_peek(p, 2) != KIND_STAR;
    if (is_expression ? weight == 0 : may_be_macro)
        parser_give_up(p);
    if (!is_expression)
        parse_declaration(p);
    return !is_expression;
}

/* `f(g(a * b));` also fits a macro for a type, with nothing declared. */
static void rule_out_macro_type(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    p->at += 2;
    p->weight = 0;
    parse_type(p);
    p->is_unsure |= parser_peek(p, 0) == KIND_CLOSE && p->weight > 0;
    parser_back_up(p, start);
}

static bool accept_declaration(DirectParser *p)
{
    SyntaxKind first = parser_peek(p, 0), second = parser_peek(p, 1);
    if (kind_among(first, KIND_EXTERN, KIND_PRIMITIVE) ||
        (first == KIND_NAME && kind_is_word(second))) {
        parse_declaration(p);
        return true;
    }
    if (first != KIND_NAME || (second != KIND_STAR && second != KIND_OPEN))
        return false;
    if (second == KIND_OPEN && parser_peek_past(p, 1) == KIND_SEMICOLON) {
        if (parser_peek(p, 3) == KIND_COMMA || parser_peek(p, 3) == KIND_CLOSE)
            return false; /* as most calls do */
        rule_out_macro_type(p);
    }
    return accept_heavier_declaration(p);
}

static void item(DirectParser *p)
{
    if (parser_peek(p, 0) == KIND_TYPEDEF)
        parse_type_definition(p);
    else if (!accept_declaration(p))
        statement(p);
}

void parse_block(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_expect(p, KIND_OPEN_BRACE);
    while (!p->has_failed && !parser_accept(p, KIND_CLOSE_BRACE))
        if (!parse_lone_type(p))
            item(p);
    parser_finish(p, KIND_BLOCK, start);
}

static void condition(DirectParser *p)
{
    parse_parentheses(p);
    parser_field(p, FIELD_CONDITION);
}

static void body(DirectParser *p, GrammarField field)
{
    statement(p);
    parser_field(p, field);
}

/* ---- What follows a keyword ---- */

static void after_if(DirectParser *p)
{
    condition(p);
    body(p, FIELD_CONSEQUENCE);
    ParseMark start = parser_mark(p);
    if (!parser_accept(p, KIND_ELSE))
        return;
    statement(p);
    parser_finish(p, KIND_ELSE_CLAUSE, start);
    parser_field(p, FIELD_ALTERNATIVE);
}

static void after_switch(DirectParser *p)
{
    condition(p);
    parse_block(p);
    parser_field(p, FIELD_BODY);
}

/* A case takes all that comes before the next one. */
static void after_default(DirectParser *p)
{
    parser_expect(p, KIND_COLON);
    while (!p->has_failed && parser_peek(p, 0) != KIND_CLOSE_BRACE &&
           !kind_among(parser_peek(p, 0), KIND_CASE, KIND_DEFAULT))
        item(p);
}

static void after_case(DirectParser *p)
{
    parse_expression(p);
    parser_field(p, FIELD_VALUE);
    after_default(p);
}

static void after_while(DirectParser *p)
{
    condition(p);
    body(p, FIELD_BODY);
}

static void after_do(DirectParser *p)
{
    body(p, FIELD_BODY);
    parser_expect(p, KIND_WHILE);
    condition(p);
    parser_expect(p, KIND_SEMICOLON);
}

static void after_for(DirectParser *p)
{
    parser_expect(p, KIND_OPEN);
    if (accept_declaration(p))
        parser_field(p, FIELD_INITIALIZER);
    else
        optional_sequence(p, FIELD_INITIALIZER, KIND_SEMICOLON);
    optional_sequence(p, FIELD_CONDITION, KIND_SEMICOLON);
    optional_sequence(p, FIELD_UPDATE, KIND_CLOSE);
    body(p, FIELD_BODY);
}

static void after_return(DirectParser *p)
{
    optional_sequence(p, FIELD_OTHER, KIND_SEMICOLON);
}

static void after_break(DirectParser *p)
{
    parser_expect(p, KIND_SEMICOLON);
}

static void after_goto(DirectParser *p)
{
    parser_name(p, KIND_LABEL_NAME);
    parser_field(p, FIELD_LABEL);
    parser_expect(p, KIND_SEMICOLON);
}

static const struct {
    void (*read_rest)(DirectParser *p);
    SyntaxKind kind;
} KEYWORD_STATEMENTS[KIND_COUNT] = {
    [KIND_IF] = {after_if, KIND_IF_STATEMENT},
    [KIND_SWITCH] = {after_switch, KIND_SWITCH_STATEMENT},
    [KIND_CASE] = {after_case, KIND_CASE_STATEMENT},
    [KIND_DEFAULT] = {after_default, KIND_CASE_STATEMENT},
    [KIND_WHILE] = {after_while, KIND_WHILE_STATEMENT},
    [KIND_DO] = {after_do, KIND_DO_STATEMENT},
    [KIND_FOR] = {after_for, KIND_FOR_STATEMENT},
    [KIND_RETURN] = {after_return, KIND_RETURN_STATEMENT},
    [KIND_BREAK] = {after_break, KIND_BREAK_STATEMENT},
    [KIND_CONTINUE] = {after_break, KIND_CONTINUE_STATEMENT},
    [KIND_GOTO] = {after_goto, KIND_GOTO_STATEMENT},
};

static void labeled(DirectParser *p)
{
    parser_take_as(p, KIND_LABEL_NAME);
    parser_field(p, FIELD_LABEL);
    parser_take(p);
    if (!accept_declaration(p))
        statement(p);
}

static void statement(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_enter(p);
    SyntaxKind first = parser_peek(p, 0);
    if (first == KIND_OPEN_BRACE) {
        parse_block(p);
    } else if (KEYWORD_STATEMENTS[first].read_rest) {
        parser_take(p);
        KEYWORD_STATEMENTS[first].read_rest(p);
        parser_finish(p, KEYWORD_STATEMENTS[first].kind, start);
    } else if (first == KIND_NAME && parser_peek(p, 1) == KIND_COLON) {
        labeled(p);
        parser_finish(p, KIND_LABELED_STATEMENT, start);
    } else {
        optional_sequence(p, FIELD_OTHER, KIND_SEMICOLON);
        parser_finish(p, KIND_EXPRESSION_STATEMENT, start);
    }
    p->depth--;
}
