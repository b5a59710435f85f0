/* Types, declarators and declarations. */
#include "source/parse/direct.h"

/* What the grammar adds to the weight of a reading. */
enum { POINTER_WEIGHT = 1, MACRO_WEIGHT = -1, GROUP_WEIGHT = -10 };

/* What a declarator's name is, or that it may or must lack one. */
typedef struct {
    SyntaxKind name; /* KIND_END for none */
    bool may_lack_name;
} DeclaratorForm;

static const DeclaratorForm OF_VARIABLE = {KIND_NAME}, OF_MEMBER = {KIND_FIELD_NAME},
                            OF_TYPEDEF = {KIND_TYPE_NAME}, OF_PARAMETER = {KIND_NAME, true},
                            OF_TYPE = {KIND_END, true};

/* Returns whether it has a name. */
static bool declarator(DirectParser *p, DeclaratorForm form);
static void specifiers(DirectParser *p, bool with_storage);

static void modifiers(DirectParser *p, bool with_storage)
{
    for (;;) {
        if (kind_among(parser_peek(p, 0), KIND_CONST, KIND_ATOMIC))
            parser_wrap(p, KIND_QUALIFIER);
        else if (with_storage && kind_among(parser_peek(p, 0), KIND_EXTERN, KIND_THREAD))
            parser_wrap(p, KIND_STORAGE_CLASS);
        else
            return;
    }
}

/* ---- Types ---- */

static void enumerator(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_name(p, KIND_NAME);
    parser_field(p, FIELD_NAME);
    if (parser_accept(p, KIND_ASSIGN)) {
        parse_expression(p);
        parser_field(p, FIELD_VALUE);
    }
    parser_finish(p, KIND_ENUMERATOR, start);
    if (parser_peek(p, 0) != KIND_CLOSE_BRACE)
        parser_expect(p, KIND_COMMA);
}

static void member(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    specifiers(p, true);
    if (parser_peek(p, 0) == KIND_OPEN && parser_peek(p, 1) != KIND_STAR)
        parser_give_up(p); /* `M(T);` */
    for (bool more = parser_peek(p, 0) != KIND_SEMICOLON; more;
         more = parser_accept(p, KIND_COMMA)) {
        declarator(p, OF_MEMBER);
        parser_field(p, FIELD_DECLARATOR);
        ParseMark colon = parser_mark(p);
        if (parser_accept(p, KIND_COLON)) {
            parse_expression(p);
            parser_finish(p, KIND_BITFIELD, colon);
        }
    }
    parser_expect(p, KIND_SEMICOLON);
    parser_finish(p, KIND_MEMBER, start);
}

static void tagged_type(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    SyntaxKind tag = parser_peek(p, 0);
    parser_take(p);
    if (parser_peek(p, 0) != KIND_OPEN_BRACE) {
        parser_name(p, KIND_TYPE_NAME);
        parser_field(p, FIELD_NAME);
    }
    ParseMark body = parser_mark(p);
    if (parser_accept(p, KIND_OPEN_BRACE)) {
        while (!p->has_failed && !parser_accept(p, KIND_CLOSE_BRACE))
            (tag == KIND_ENUM ? enumerator : member)(p);
        parser_finish(p, tag == KIND_ENUM ? KIND_ENUMERATORS : KIND_MEMBERS, body);
        parser_field(p, FIELD_BODY);
    }
    parser_finish(p, KIND_STRUCT_TYPE + (tag - KIND_STRUCT), start);
}

static void sized_type(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    while (kind_among(parser_peek(p, 0), KIND_SIGNED, KIND_SHORT))
        parser_take(p);
    if (parser_accept(p, KIND_PRIMITIVE))
        parser_field(p, FIELD_TYPE);
    else if (kind_among(parser_peek(p, 0), KIND_CONST, KIND_ATOMIC))
        parser_give_up(p);
    parser_finish(p, KIND_SIZED_TYPE, start);
}

/* `M(T)` weighs less than a function that takes a T, unless what follows rules that out. */
static void named_type(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    if (parser_peek(p, 1) != KIND_OPEN ||
        (parser_peek_past(p, 1) != KIND_STAR && !kind_is_word(parser_peek_past(p, 1)))) {
        parser_take_as(p, KIND_TYPE_NAME);
        return;
    }
    parser_take_as(p, KIND_NAME);
    parser_field(p, FIELD_NAME);
    parser_expect(p, KIND_OPEN);
    parse_type(p);
    parser_field(p, FIELD_TYPE);
    parser_expect(p, KIND_CLOSE);
    parser_finish(p, KIND_MACRO_TYPE, start);
    p->weight += MACRO_WEIGHT;
}

static void specifiers(DirectParser *p, bool with_storage)
{
    parser_enter(p);
    modifiers(p, with_storage);
    SyntaxKind kind = parser_peek(p, 0);
    if (kind_is_name(kind))
        named_type(p);
    else if (kind_among(kind, KIND_STRUCT, KIND_ENUM))
        tagged_type(p);
    else if (kind_among(kind, KIND_SIGNED, KIND_SHORT))
        sized_type(p);
    else
        parser_expect(p, KIND_PRIMITIVE);
    parser_field(p, FIELD_TYPE);
    modifiers(p, with_storage);
    p->depth--;
}

/* ---- Declarators ---- */

static bool sees_declarator(const DirectParser *p, DeclaratorForm form)
{
    SyntaxKind kind = parser_peek(p, 0);
    return !form.may_lack_name || kind == KIND_STAR || kind == KIND_OPEN ||
           kind == KIND_OPEN_SQUARE || (form.name != KIND_END && kind_is_word(kind));
}

static bool inner_declarator(DirectParser *p, DeclaratorForm form)
{
    if (!sees_declarator(p, form))
        return false;
    bool has_name = declarator(p, form);
    parser_field(p, FIELD_DECLARATOR);
    return has_name;
}

static void parameter(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    if (parser_peek(p, 0) == KIND_ELLIPSIS) {
        parser_wrap(p, KIND_VARIADIC);
        return;
    }
    int weight = p->weight;
    specifiers(p, true);
    inner_declarator(p, OF_PARAMETER);
    /* The pointer in `sizeof(T *)` weighs as much for a value. */
    p->is_unsure |= p->tokens[start.token].kind == KIND_SIZEOF && p->weight > weight;
    parser_finish(p, KIND_PARAMETER, start);
}

static void parameters(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_expect(p, KIND_OPEN);
    if (parser_peek(p, 0) == KIND_OPEN_BRACE)
        parser_give_up(p);
    for (bool more = parser_peek(p, 0) != KIND_CLOSE; more; more = parser_accept(p, KIND_COMMA))
        parameter(p);
    parser_expect(p, KIND_CLOSE);
    parser_finish(p, KIND_PARAMETERS, start);
    parser_field(p, FIELD_PARAMETERS);
}

static void array_size(DirectParser *p)
{
    parser_expect(p, KIND_OPEN_SQUARE);
    if (kind_among(parser_peek(p, 0), KIND_STATIC, KIND_ATOMIC))
        parser_give_up(p);
    if (parser_peek(p, 0) != KIND_CLOSE_SQUARE)
        parse_expression(p);
    parser_expect(p, KIND_CLOSE_SQUARE);
}

/* Where the name is optional, parameters weigh more than a name in parentheses. */
static bool sees_group(const DirectParser *p, DeclaratorForm form)
{
    SyntaxKind inside = parser_peek(p, 1);
    return parser_peek(p, 0) == KIND_OPEN && (!form.may_lack_name || inside == KIND_STAR ||
                                              inside == KIND_OPEN || inside == KIND_OPEN_SQUARE);
}

/* What stands before the suffixes. Returns whether it has a name. */
static bool declarator_core(DirectParser *p, DeclaratorForm form)
{
    ParseMark start = parser_mark(p);
    SyntaxKind kind = parser_peek(p, 0);
    if (sees_group(p, form)) {
        parser_expect(p, KIND_OPEN);
        bool has_name = declarator(p, form);
        parser_expect(p, KIND_CLOSE);
        parser_finish(p, has_name ? KIND_GROUP : KIND_ABSTRACT_GROUP, start);
        p->weight += has_name ? GROUP_WEIGHT : 0;
        return has_name;
    }
    bool is_first =
        form.name == KIND_NAME && kind_is_word(kind) && p->tokens[p->at - 1].kind == KIND_OPEN;
    if (form.name != KIND_END && (kind_is_name(kind) || is_first)) {
        parser_take_as(p, form.name);
        return true;
    }
    if (form.name != KIND_END && kind_is_word(kind))
        parser_give_up(p);
    else if (!form.may_lack_name)
        parser_fail(p);
    return false;
}

static void declarator_suffixes(DirectParser *p, ParseMark start, bool has_name)
{
    for (SyntaxKind kind; (kind = parser_peek(p, 0)) == KIND_OPEN || kind == KIND_OPEN_SQUARE;) {
        if (p->at > start.token)
            parser_field(p, FIELD_DECLARATOR);
        if (kind == KIND_OPEN) {
            parameters(p);
            parser_finish(p, has_name ? KIND_FUNCTION_OF : KIND_ABSTRACT_FUNCTION, start);
        } else {
            array_size(p);
            parser_finish(p, has_name ? KIND_ARRAY_OF : KIND_ABSTRACT_ARRAY, start);
        }
    }
}

static bool declarator(DirectParser *p, DeclaratorForm form)
{
    ParseMark start = parser_mark(p);
    bool has_name;
    parser_enter(p);
    if (parser_accept(p, KIND_STAR)) {
        modifiers(p, false);
        has_name = inner_declarator(p, form);
        parser_finish(p, has_name ? KIND_POINTER_TO : KIND_ABSTRACT_POINTER, start);
        p->weight += POINTER_WEIGHT;
    } else {
        has_name = declarator_core(p, form);
        declarator_suffixes(p, start, has_name);
    }
    p->depth--;
    return has_name;
}

/* ---- Wholes ---- */

void parse_type(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    specifiers(p, false);
    inner_declarator(p, OF_TYPE);
    parser_finish(p, KIND_TYPE, start);
}

static void init_declarator(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    inner_declarator(p, OF_VARIABLE);
    if (!parser_accept(p, KIND_ASSIGN))
        return;
    parse_initializer(p);
    parser_field(p, FIELD_VALUE);
    parser_finish(p, KIND_INIT_DECLARATOR, start);
    parser_field(p, FIELD_DECLARATOR);
}

void parse_declaration(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    specifiers(p, true);
    do
        init_declarator(p);
    while (parser_accept(p, KIND_COMMA));
    parser_expect(p, KIND_SEMICOLON);
    parser_finish(p, KIND_DECLARATION, start);
}

void parse_type_definition(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    parser_take(p);
    specifiers(p, false);
    if (parser_peek(p, 0) == KIND_OPEN && parser_peek(p, 1) != KIND_STAR)
        parser_give_up(p); /* `typedef long int (a);` may declare `int` */
    do
        inner_declarator(p, OF_TYPEDEF);
    while (parser_accept(p, KIND_COMMA));
    parser_expect(p, KIND_SEMICOLON);
    parser_finish(p, KIND_TYPE_DEFINITION, start);
}

bool parse_lone_type(DirectParser *p)
{
    if (!kind_among(parser_peek(p, 0), KIND_STRUCT, KIND_ENUM))
        return false;
    uint32_t body = kind_is_word(parser_peek(p, 1)) ? 2 : 1;
    bool has_body = parser_peek(p, body) == KIND_OPEN_BRACE;
    if ((has_body ? parser_peek_past(p, body) : parser_peek(p, body)) != KIND_SEMICOLON)
        return false;
    tagged_type(p);
    parser_expect(p, KIND_SEMICOLON);
    return true;
}

void parse_definition(DirectParser *p)
{
    ParseMark start = parser_mark(p);
    if (kind_is_name(parser_peek(p, 0)) && parser_peek(p, 0) != KIND_NAME)
        parser_give_up(p);
    specifiers(p, true);
    inner_declarator(p, OF_VARIABLE);
    parse_block(p);
    parser_field(p, FIELD_BODY);
    parser_finish(p, KIND_DEFINITION, start);
}
