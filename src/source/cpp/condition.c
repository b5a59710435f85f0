/* Precedence climbing over 64-bit values that are signed or unsigned, as in the compiler. */
#include "source/cpp/condition.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEEPEST_CONDITION = 500 };

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct {
    TokenSpan tokens;
    size_t at;
    int depth;
    bool malformed;
} ConditionParser;

static Value read_expression(ConditionParser *condition, int lowest);

static bool accept(ConditionParser *condition, char symbol)
{
    bool found = token_symbol(span_at(condition->tokens, condition->at)) == symbol;
    condition->at += found;
    return found;
}

static Value number_value(const char *text)
{
    unsigned base = text[0] == '0' ? 8 : 10;
    if (base == 8 && text[1] && strchr("xXbB", text[1])) {
        base = (text[1] | 0x20) == 'x' ? 16 : 2;
        text += 2;
    }
    uint64_t bits = 0;
    for (; isxdigit((unsigned char)*text) || *text == '\''; text++)
        if (*text != '\'')
            bits = bits * base + (uint64_t)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
    return (Value){bits, strpbrk(text, "uU") || bits > INT64_MAX};
}

static Value character_value(const char *text)
{
    static const char NAMES[] = "abefnrtv", VALUES[] = "\a\b\x1b\f\n\r\t\v";
    const char *at = strchr(text, '\'') + 1;
    uint64_t code = (unsigned char)*at;
    if (*at++ == '\\') {
        const char *named = strchr(NAMES, *at);
        if (*at == 'x' || isdigit((unsigned char)*at))
            code = strtoull(at + (*at == 'x'), NULL, *at == 'x' ? 16 : 8);
        else
            code = (unsigned char)(named ? VALUES[named - NAMES] : *at);
    }
    bool negative = text[0] == '\'' && code >= 0x80 && code <= 0xff;
    return (Value){negative ? code - 0x100 : code};
}

static Value read_operand(ConditionParser *condition)
{
    enum { ABOVE_ALL = 100 };
    const Token *token = span_at(condition->tokens, condition->at++);
    if (token_kind(token) == WORD_NUMBER)
        return number_value(token->word->text);
    if (token_kind(token) == WORD_CHARACTER)
        return character_value(token->word->text);
    if (token_is_identifier(token)) {
        /* A call of a macro from a header that is not there counts as 0, like its name. */
        for (size_t open = accept(condition, '('); open && condition->at < condition->tokens.count;
             condition->at++) {
            char symbol = token_symbol(span_at(condition->tokens, condition->at));
            open += (symbol == '(') - (symbol == ')');
        }
        return (Value){0};
    }
    if (!token_in(token, "(+-~!")) {
        condition->malformed = true;
        return (Value){0};
    }
    Value value = read_expression(condition, token_symbol(token) == '(' ? 1 : ABOVE_ALL);
    switch (token_symbol(token)) {
    case '(':
        condition->malformed |= !accept(condition, ')');
        return value;
    case '-':
        return (Value){0 - value.bits, value.is_unsigned};
    case '~':
        return (Value){~value.bits, value.is_unsigned};
    case '!':
        return (Value){value.bits == 0};
    default:
        return value;
    }
}

/* From 1, or 0 for what is no binary operator. */
static int precedence(const Token *token)
{
    static const char *const LEVELS[] = {",", "?",     "||",        "&&",    "|",   "^",
                                         "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (token_kind(token) != WORD_PUNCTUATOR || token_symbol(token) == ')')
        return 0;
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++)
        if (token_among(token, LEVELS[i]))
            return (int)i + 1;
    return 0;
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_unsigned, bool remainder)
{
    if (b == 0)
        return 0;
    if (is_unsigned)
        return remainder ? a % b : a / b;
    if (b == UINT64_MAX) /* INT64_MIN / -1 would trap */
        return remainder ? 0 : 0 - a;
    return (uint64_t)(remainder ? (int64_t)a % (int64_t)b : (int64_t)a / (int64_t)b);
}

static Value shift(Value value, uint64_t count, bool left)
{
    uint64_t sign = !left && !value.is_unsigned && value.bits > INT64_MAX ? UINT64_MAX : 0;
    uint64_t bits = count >= 64 ? 0 : left ? value.bits << count : (value.bits ^ sign) >> count;
    return (Value){bits ^ sign, value.is_unsigned};
}

static Value apply(const char *operation, Value left, Value right)
{
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned, doubled = operation[1] == *operation;
    bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (*operation) {
    case '|':
        return doubled ? (Value){a || b} : (Value){a | b, is_unsigned};
    case '&':
        return doubled ? (Value){a && b} : (Value){a & b, is_unsigned};
    case '^':
        return (Value){a ^ b, is_unsigned};
    case '=':
    case '!':
        return (Value){(a == b) == doubled};
    case '<':
    case '>':
        if (doubled)
            return shift(left, b, *operation == '<');
        return (Value){a == b ? operation[1] == '=' : less == (*operation == '<')};
    case '+':
        return (Value){a + b, is_unsigned};
    case '-':
        return (Value){a - b, is_unsigned};
    case '*':
        return (Value){a * b, is_unsigned};
    case ',':
        return right;
    default:
        return (Value){divide(a, b, is_unsigned, *operation == '%'), is_unsigned};
    }
}

static Value read_expression(ConditionParser *condition, int lowest)
{
    condition->malformed |= condition->depth >= DEEPEST_CONDITION;
    if (condition->malformed)
        return (Value){0};
    condition->depth++;
    Value value = read_operand(condition);
    while (!condition->malformed) {
        const Token *operation = span_at(condition->tokens, condition->at);
        int level = precedence(operation);
        if (level < lowest)
            break;
        condition->at++;
        if (token_symbol(operation) == '?') {
            Value yes = read_expression(condition, 1);
            condition->malformed |= !accept(condition, ':');
            Value no = read_expression(condition, level);
            value = (Value){value.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
        } else {
            value = apply(operation->word->text, value, read_expression(condition, level + 1));
        }
    }
    condition->depth--;
    return value;
}

bool condition_holds(TokenSpan tokens)
{
    ConditionParser condition = {.tokens = tokens};
    Value value = read_expression(&condition, 1);
    return value.bits && !condition.malformed && condition.at == tokens.count;
}
