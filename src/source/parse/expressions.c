/* Expressions, by precedence climbing. The levels are the grammar's, which are not all C's: `-x++`
 * is `(-x)++`, and `a + b = c` is `a + (b = c)`. */
#include "source/parse/direct.h"

typedef enum {
    BINDS_NOTHING,
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_UPDATE,
    BINDS_SUFFIX,
} Binding;

/* Of each token that may follow an operand. */
static const uint8_t BINDINGS[KIND_COUNT] = {
    [KIND_QUESTION] = BINDS_CHOICE,
    [KIND_OR] = BINDS_OR,
    [KIND_AND] = BINDS_AND,
    [KIND_BAR] = BINDS_BIT_OR,
    [KIND_CARET] = BINDS_BIT_XOR,
    [KIND_AMPERSAND] = BINDS_BIT_AND,
    [KIND_EQUAL] = BINDS_EQUALITY,
    [KIND_UNEQUAL] = BINDS_EQUALITY,
    [KIND_GREATER] = BINDS_ORDER,
    [KIND_AT_LEAST] = BINDS_ORDER,
    [KIND_AT_MOST] = BINDS_ORDER,
    [KIND_LESS] = BINDS_ORDER,
    [KIND_SHIFT_LEFT] = BINDS_SHIFT,
    [KIND_SHIFT_RIGHT] = BINDS_SHIFT,
    [KIND_PLUS] = BINDS_SUM,
    [KIND_MINUS] = BINDS_SUM,
    [KIND_STAR] = BINDS_PRODUCT,
    [KIND_SLASH] = BINDS_PRODUCT,
    [KIND_PERCENT] = BINDS_PRODUCT,
    [KIND_INCREMENT] = BINDS_UPDATE,
    [KIND_DECREMENT] = BINDS_UPDATE,
    [KIND_OPEN] = BINDS_SUFFIX,
    [KIND_OPEN_SQUARE] = BINDS_SUFFIX,
    [KIND_DOT] = BINDS_SUFFIX,
    [KIND_ARROW] = BINDS_SUFFIX,
};

/* Reads an operand, and the operators that bind tighter than `floor`. Under `*` or `&` it leaves an
 * assignment to that operator. */
static void climb(DirectParser *p, Binding floor, bool is_under_pointer);

void parse_expression(DirectParser *p)
{
    int weight = p->weight; /* every reading of what is around it has the same to add */
    climb(p, BINDS_NOTHING, false);
    p->weight = weight;
}

void parse_sequence(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parse_expression(p);
    if (!parser_accept(p, KIND_COMMA))
        return;
    parser_field(p, FIELD_LEFT);
    parser_enter(p);
    parse_sequence(p);
    p->depth--;
    parser_field(p, FIELD_RIGHT);
    parser_finish(p, KIND_SEQUENCE, start);
}

void parse_parentheses(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_expect(p, KIND_OPEN);
    if (parser_peek(p, 0) == KIND_OPEN_BRACE)
        parse_block(p);
    else
        parse_sequence(p);
    parser_expect(p, KIND_CLOSE);
    parser_finish(p, KIND_PARENTHESES, start);
}

/* ---- Initializers ---- */

static void designator(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    if (parser_accept(p, KIND_DOT)) {
        parser_name(p, KIND_FIELD_NAME);
        parser_finish(p, KIND_FIELD_DESIGNATOR, start);
        return;
    }
    parser_expect(p, KIND_OPEN_SQUARE);
    parse_expression(p);
    bool is_range = parser_accept(p, KIND_ELLIPSIS);
    if (is_range)
        parse_expression(p);
    parser_expect(p, KIND_CLOSE_SQUARE);
    parser_finish(p, is_range ? KIND_RANGE_DESIGNATOR : KIND_INDEX_DESIGNATOR, start);
}

static void initializer_item(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    while (parser_peek(p, 0) == KIND_DOT || parser_peek(p, 0) == KIND_OPEN_SQUARE)
        designator(p);
    bool is_designated = p->at > start.token;
    if (is_designated)
        parser_expect(p, KIND_ASSIGN);
    parse_initializer(p);
    if (is_designated) {
        parser_field(p, FIELD_VALUE);
        parser_finish(p, KIND_DESIGNATED, start);
    }
}

void parse_initializer(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    if (!parser_accept(p, KIND_OPEN_BRACE)) {
        parse_expression(p);
        return;
    }
    parser_enter(p);
    while (parser_peek(p, 0) != KIND_CLOSE_BRACE) {
        initializer_item(p);
        if (!parser_accept(p, KIND_COMMA))
            break;
    }
    p->depth--;
    parser_expect(p, KIND_CLOSE_BRACE);
    parser_finish(p, KIND_INITIALIZERS, start);
}

/* ---- A type in parentheses, or a value ---- */

/* Whether a token both starts an operand and may follow one. After a type, `&&` is two `&`. */
static bool is_two_faced(SyntaxKind kind)
{
    return kind == KIND_OPEN || kind_among(kind, KIND_INCREMENT, KIND_STAR) ||
           kind == KIND_AMPERSAND || kind == KIND_AND;
}

static bool only_starts_operand(SyntaxKind kind)
{
    return kind >= KIND_PRIMITIVE || kind == KIND_NOT || kind == KIND_TILDE ||
           kind == KIND_OPEN_BRACE;
}

static bool is_assignment(SyntaxKind kind)
{
    return kind_among(kind, KIND_ASSIGN, KIND_OR_WITH);
}

static void type_in_parentheses(DirectParser *p)
{
    parser_expect(p, KIND_OPEN);
    parse_type(p);
    parser_field(p, FIELD_TYPE);
    parser_expect(p, KIND_CLOSE);
}

typedef enum {
    READ_AS_VALUE, /* it is no type */
    READ_AS_EITHER,
    READ_AS_TYPE,
} ParenthesesReading;

/* Reads what is in parentheses as a type, and keeps that only if it outweighs a value. A tie goes
 * to the value, but not surely in `(f())` and `(f((a)))`. */
static ParenthesesReading weigh_type(DirectParser *p)
{
    if (parser_peek(p, 1) != KIND_NAME)
        return READ_AS_VALUE;
    if (parser_peek(p, 2) == KIND_CLOSE)
        return READ_AS_EITHER;
    ParseMark start = parser_mark(p);
    bool is_odd_call =
        parser_peek(p, 2) == KIND_OPEN && kind_among(parser_peek(p, 3), KIND_OPEN, KIND_CLOSE);
    p->weight = 0;
    type_in_parentheses(p);
    bool fits = !p->has_failed;
    if (fits && p->weight > 0)
        return READ_AS_TYPE;
    parser_back_up(p, start);
    if (fits && is_odd_call)
        parser_give_up(p);
    return fits ? READ_AS_EITHER : READ_AS_VALUE;
}

static ParenthesesReading try_cast_type(DirectParser *p)
{
    const SyntaxToken *next = &p->tokens[p->tokens[p->at].after];
    next += next->kind == KIND_INCREMENT || next->kind == KIND_DECREMENT;
    if (kind_starts_type(parser_peek(p, 1)) ||
        (parser_peek(p, 1) == KIND_NAME && only_starts_operand(next->kind))) {
        type_in_parentheses(p);
        return READ_AS_TYPE;
    }
    return is_two_faced(next->kind) ? weigh_type(p) : READ_AS_VALUE;
}

/* Follows the reading of a value that might have been a type. In `(a)(b) - c` and `(a)++ - c`, a
 * second doubt follows the first. */
static void note_tie(DirectParser *p)
{
    SyntaxKind next = parser_peek(p, 0);
    if (p->has_failed || BINDINGS[next] == BINDS_UPDATE ||
        (next == KIND_OPEN && try_cast_type(p) != READ_AS_VALUE))
        parser_give_up(p);
    p->after_tie = p->at;
}

static SyntaxKind after_cast_type(DirectParser *p, bool is_under_pointer)
{
    bool is_literal = parser_peek(p, 0) == KIND_OPEN_BRACE;
    if (is_literal)
        parse_initializer(p);
    else if (parser_peek(p, 0) == KIND_AND)
        parser_give_up(p);
    else
        climb(p, BINDS_PRODUCT, is_under_pointer);
    parser_field(p, FIELD_VALUE);
    return is_literal ? KIND_COMPOUND_LITERAL : KIND_CAST;
}

static void parentheses_or_cast(DirectParser *p, bool is_under_pointer)
{
    ParseMark start = parser_mark(p);
    ParenthesesReading reading = try_cast_type(p);
    if (reading == READ_AS_TYPE)
        parser_finish(p, after_cast_type(p, is_under_pointer), start);
    else
        parse_parentheses(p);
    if (reading == READ_AS_EITHER)
        note_tie(p);
}

static void sizeof_operand(DirectParser *p, bool is_under_pointer)
{
    bool is_type = kind_starts_type(parser_peek(p, 1));
    if (parser_peek(p, 0) != KIND_OPEN || (!is_type && parser_peek(p, 1) != KIND_NAME)) {
        climb(p, BINDS_PRODUCT, is_under_pointer);
        parser_field(p, FIELD_VALUE);
        return;
    }
    SyntaxKind next = parser_peek_past(p, 0);
    if (BINDINGS[next] >= BINDS_UPDATE || only_starts_operand(next) || is_assignment(next))
        parser_give_up(p);
    if (is_type)
        type_in_parentheses(p);
    ParenthesesReading reading = is_type ? READ_AS_TYPE : weigh_type(p);
    if (reading == READ_AS_TYPE)
        return;
    parse_parentheses(p);
    parser_field(p, FIELD_VALUE);
    p->is_unsure |= reading == READ_AS_EITHER && p->has_failed;
}

/* ---- Operands ---- */

static void strings(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    while (parser_peek(p, 0) == KIND_STRING || parser_peek(p, 0) == KIND_NAME)
        parser_take(p);
    if (p->at > start.token + 1)
        parser_finish(p, KIND_STRINGS, start);
}

static void primary(DirectParser *p)
{
    SyntaxKind kind = parser_peek(p, 0);
    if (kind == KIND_STRING || (kind == KIND_NAME && parser_peek(p, 1) == KIND_STRING))
        strings(p);
    else if (kind == KIND_NULL || kind == KIND_NULLPTR)
        parser_wrap(p, KIND_NULL_VALUE);
    else if (kind > KIND_PRIMITIVE)
        parser_take(p);
    else if (kind >= KIND_EXTERN)
        parser_take_as(p, KIND_NAME);
    else
        parser_fail(p);
}

static void prefixed(DirectParser *p, Binding floor, bool is_under_pointer)
{
    parser_take(p);
    parser_field(p, FIELD_OPERATOR);
    climb(p, floor, is_under_pointer);
    parser_field(p, FIELD_ARGUMENT);
}

static void operand(DirectParser *p, bool is_under_pointer)
{
    ParseMark start = parser_mark(p);
    switch (parser_peek(p, 0)) {
    case KIND_OPEN:
        parentheses_or_cast(p, is_under_pointer);
        break;
    case KIND_STAR:
    case KIND_AMPERSAND:
        prefixed(p, BINDS_PRODUCT, true);
        parser_finish(p, KIND_POINTER, start);
        break;
    case KIND_NOT:
    case KIND_TILDE:
    case KIND_PLUS:
    case KIND_MINUS:
        prefixed(p, BINDS_UPDATE, is_under_pointer);
        parser_finish(p, KIND_UNARY, start);
        break;
    case KIND_INCREMENT:
    case KIND_DECREMENT:
        prefixed(p, BINDS_PRODUCT, is_under_pointer);
        parser_finish(p, KIND_UPDATE, start);
        break;
    case KIND_SIZEOF:
        parser_take(p);
        sizeof_operand(p, is_under_pointer);
        parser_finish(p, KIND_SIZE, start);
        break;
    default:
        primary(p);
    }
}

/* ---- Operators. Each follows its first operand, and returns the kind of the whole. ---- */

static SyntaxKind call(DirectParser *p)
{
    parser_field(p, FIELD_FUNCTION);
    ParseMark start = parser_mark(p);
    parser_expect(p, KIND_OPEN);
    for (bool more = parser_peek(p, 0) != KIND_CLOSE; more; more = parser_accept(p, KIND_COMMA))
        if (parser_peek(p, 0) == KIND_OPEN_BRACE)
            parse_block(p);
        else
            parse_expression(p);
    parser_expect(p, KIND_CLOSE);
    parser_finish(p, KIND_ARGUMENTS, start);
    parser_field(p, FIELD_ARGUMENTS);
    return KIND_CALL;
}

static SyntaxKind suffix(DirectParser *p)
{
    SyntaxKind sign = parser_peek(p, 0);
    if (sign == KIND_OPEN)
        return call(p);
    parser_field(p, FIELD_ARGUMENT);
    if (parser_accept(p, KIND_OPEN_SQUARE)) {
        parse_expression(p);
        parser_expect(p, KIND_CLOSE_SQUARE);
        return KIND_SUBSCRIPT;
    }
    parser_take(p);
    parser_field(p, FIELD_OPERATOR);
    if (BINDINGS[sign] == BINDS_UPDATE)
        return KIND_UPDATE;
    parser_name(p, KIND_FIELD_NAME);
    return KIND_ACCESS;
}

static SyntaxKind choice(DirectParser *p)
{
    parser_field(p, FIELD_CONDITION);
    parser_take(p);
    if (parser_peek(p, 0) != KIND_COLON) {
        parse_sequence(p);
        parser_field(p, FIELD_CONSEQUENCE);
    }
    parser_expect(p, KIND_COLON);
    parse_expression(p);
    parser_field(p, FIELD_ALTERNATIVE);
    return KIND_CONDITIONAL;
}

static SyntaxKind latest_kind(const DirectParser *p)
{
    return p->has_failed ? KIND_END : p->nodes.items[p->nodes.count - 1].kind;
}

/* In `(a) + b * c` and `(a) * b = c` the two readings meet halfway, and the tie depends on the
 * grammar's tables. */
static SyntaxKind infix(DirectParser *p, Binding binding)
{
    bool may_be_cast = p->at == p->after_tie && is_two_faced(parser_peek(p, 0));
    size_t assignments = p->assignments += binding == BINDS_NOTHING;
    parser_field(p, FIELD_LEFT);
    parser_take(p);
    parser_field(p, FIELD_OPERATOR);
    climb(p, binding, false);
    parser_field(p, FIELD_RIGHT);
    if (may_be_cast && (latest_kind(p) == KIND_BINARY || p->assignments > assignments))
        parser_give_up(p);
    return binding == BINDS_NOTHING ? KIND_ASSIGNMENT : KIND_BINARY;
}

static bool sees_assignment(const DirectParser *p)
{
    if (!is_assignment(parser_peek(p, 0)))
        return false;
    SyntaxKind target = latest_kind(p);
    return target == KIND_NAME || kind_among(target, KIND_CALL, KIND_PARENTHESES);
}

static void climb(DirectParser *p, Binding floor, bool is_under_pointer)
{
    ParseMark start = parser_mark(p);
    parser_enter(p);
    operand(p, is_under_pointer);
    for (;;) {
        Binding binding = BINDINGS[parser_peek(p, 0)];
        if (binding <= floor && (is_under_pointer || !sees_assignment(p)))
            break;
        SyntaxKind kind = binding >= BINDS_UPDATE   ? suffix(p)
                          : binding == BINDS_CHOICE ? choice(p)
                                                    : infix(p, binding);
        parser_finish(p, kind, start);
    }
    p->depth--;
}
