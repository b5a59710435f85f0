#include "source/cpp/macro.h"

enum { MOST_PARAMETERS = 256, DEEPEST_SHAPE = 64 };

/* Returns where the body starts, or NO_TOKEN. */
static size_t read_parameters(Arena *arena, TokenSpan definition, Macro *macro)
{
    if (token_symbol(span_at(definition, 2)) == ')')
        return 3;
    for (size_t at = 2; macro->parameters.count < MOST_PARAMETERS; at++) {
        const Token *name = span_at(definition, at);
        if (!token_is_identifier(name) && !token_is(name, "..."))
            break;
        LIST_PUSH(arena, &macro->parameters, *name);
        at += token_is_identifier(name);
        macro->variadic = token_is(span_at(definition, at), "...");
        at += macro->variadic;
        if (token_symbol(span_at(definition, at)) == ')')
            return at + 1;
        if (macro->variadic || token_symbol(span_at(definition, at)) != ',')
            break;
    }
    return NO_TOKEN;
}

void macro_define(Arena *arena, Words *words, TokenSpan definition, int line, bool from_system)
{
    const Token *name = span_at(definition, 0), *after = span_at(definition, 1);
    Macro macro = {.from_system = from_system,
                   .takes_arguments = token_symbol(after) == '(' && !after->spaced};
    size_t start = macro.takes_arguments ? read_parameters(arena, definition, &macro) : 1;
    if (!token_is_identifier(name) || start == NO_TOKEN)
        return;
    macro.body = (TokenSpan){definition.items + start, definition.count - start};
    macro_restore(arena, words, name->word, &macro, line);
}

void macro_remove(Arena *arena, Words *words, TokenSpan name, int line)
{
    Word *word = span_at(name, 0)->word;
    if (macro_find(word, line))
        macro_restore(arena, words, word, NULL, line);
}

void macro_restore(Arena *arena, Words *words, Word *name, const Macro *earlier, int line)
{
    Macro *macro = ARENA_NEW(arena, Macro, 1);
    *macro = earlier ? *earlier : (Macro){.removed = true};
    macro->line = line;
    words_note(words, name);
    LIST_PUSH(arena, &name->macros, macro);
}

Macro *macro_find(const Word *name, int line)
{
    size_t low = 0, high = name->macros.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (name->macros.items[middle]->line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low && !name->macros.items[low - 1]->removed ? name->macros.items[low - 1] : NULL;
}

size_t macro_parameter(const Macro *macro, const Token *token)
{
    if (!token_is_identifier(token))
        return NO_TOKEN;
    for (size_t i = 0; i < macro->parameters.count; i++)
        if (macro->parameters.items[i].word == token->word)
            return i;
    return macro->variadic && token_is(token, "__VA_ARGS__") ? macro->parameters.count - 1
                                                             : NO_TOKEN;
}

static MacroShape shape_of_macro(Words *words, Macro *macro, int line, int depth);

static bool is_control(TokenSpan span, size_t at)
{
    const Token *token = span_at(span, at);
    if (token_kind(token) != WORD_STATEMENT)
        return false;
    if (token_is(token, "while"))
        return !token_among(span_at(span, at + 2), "0 false FALSE");
    return token_among(token, "for return goto break continue case");
}

static bool has_open_end(TokenSpan span)
{
    const Token *first = span_at(span, 0), *last = span_at(span, span.count - 1);
    bool starts = token_kind(first) != WORD_PUNCTUATOR || token_in(first, "({+-*&!~#") ||
                  token_among(first, "++ --");
    bool ends = token_is_operand(last) || token_in(last, ")]};") ||
                (span.count > 1 && token_among(last, "++ --"));
    return !starts || !ends;
}

/* What a token outside all brackets says about the run that it is in. */
static MacroShape shape_of_outer_token(TokenSpan span, size_t at, bool in_conditional)
{
    const Token *token = span_at(span, at);
    if (token_in(token, ";{") || token_is(token, "do") || token_kind(token) == WORD_ASM)
        return SHAPE_STATEMENT;
    if (token_is(token, "while") && token_is(span_at(span, 0), "do"))
        return SHAPE_STATEMENT;
    if (token_kind(token) == WORD_NOISE)
        return at == 0 && span.count > 1 ? SHAPE_EXPRESSION : SHAPE_SYNTAX;
    if (token_kind(token) > WORD_NAME && token_kind(token) != WORD_SIZEOF)
        return SHAPE_SYNTAX;
    if (token_symbol(token) == ',' || (token_symbol(token) == ':' && !in_conditional))
        return SHAPE_SYNTAX;
    return SHAPE_EXPRESSION;
}

static MacroShape shape_of_span(Words *words, TokenSpan span, const Macro *owner, int line,
                                int depth)
{
    if (span.count == 0)
        return SHAPE_EMPTY;
    if (has_open_end(span))
        return SHAPE_SYNTAX;
    MacroShape shape = SHAPE_EXPRESSION;
    bool in_conditional = false;
    int nesting = 0;
    for (size_t i = 0; i < span.count && nesting >= 0 && shape != SHAPE_SYNTAX; i++) {
        const Token *token = &span.items[i];
        MacroShape part =
            nesting ? SHAPE_EXPRESSION : shape_of_outer_token(span, i, in_conditional);
        Macro *inner = macro_find(token->word, line);
        if (inner && !(owner && macro_parameter(owner, token) != NO_TOKEN)) {
            MacroShape nested = shape_of_macro(words, inner, line, depth + 1);
            if (nesting == 0 && nested == SHAPE_EMPTY)
                part = SHAPE_SYNTAX;
            else if (nesting == 0 || (nested == SHAPE_CONTROL && !inner->from_system))
                part = nested;
        }
        if (part < SHAPE_CONTROL && is_control(span, i))
            part = SHAPE_CONTROL;
        shape = part > shape ? part : shape;
        in_conditional |= token_symbol(token) == '?';
        nesting += token_in(token, "([{") - token_in(token, ")]}");
    }
    return nesting ? SHAPE_SYNTAX : shape;
}

static MacroShape shape_of_macro(Words *words, Macro *macro, int line, int depth)
{
    if (macro->shape == SHAPE_UNKNOWN) {
        macro->shape = SHAPE_EXPRESSION; /* what it is inside itself */
        LIST_PUSH(words->arena, &words->shaped, macro);
        if (depth < DEEPEST_SHAPE)
            macro->shape = shape_of_span(words, macro->body, macro, line, depth);
    }
    return macro->shape;
}

MacroShape macro_shape(Words *words, Macro *macro, int line)
{
    return shape_of_macro(words, macro, line, 0);
}

MacroShape macro_argument_shape(Words *words, TokenSpan argument, int line)
{
    return shape_of_span(words, argument, NULL, line, 0);
}
