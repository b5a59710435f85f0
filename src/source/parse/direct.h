/* What the files of the direct parser share. It descends recursively, and writes each node after
 * its children.
 *
 * C's names do not tell types from values, so the grammar follows every reading of the text and
 * keeps the one of highest weight: a pointer declarator adds to it, and a name in parentheses or a
 * macro for a type takes from it. Where two readings are possible, this parser tries the type
 * first, and weighs it likewise. Also as in the grammar, a keyword is a plain name wherever it
 * cannot be a keyword. */
#pragma once

#include "source/parse/grammar.h"
#include "source/parse/scan.h"

/* A place in the input and the output. */
typedef struct {
    uint32_t token, node;
} ParseMark;

typedef struct {
    ParseMark start;
    uint8_t kind, field;
    bool is_leaf;
} ParsedNode;

typedef struct {
    Arena *scratch;
    const SyntaxToken *tokens;
    uint32_t count, at;
    LIST(ParsedNode) nodes; /* in post-order */
    int depth, weight;
    uint32_t after_tie; /* the token after the latest value in parentheses that may be a type */
    size_t assignments; /* so far */
    size_t fuel;        /* tokens that may yet be read a second time */
    bool has_failed;    /* this reading does not fit. The input then seems to have ended */
    bool is_unsure;     /* no reading can be trusted */
} DirectParser;

static inline SyntaxKind parser_peek(const DirectParser *p, uint32_t ahead)
{
    return p->tokens[p->at + ahead].kind;
}

/* The kind of what follows the brackets that open at `ahead`. */
static inline SyntaxKind parser_peek_past(const DirectParser *p, uint32_t ahead)
{
    return p->tokens[p->tokens[p->at + ahead].after].kind;
}

static inline ParseMark parser_mark(const DirectParser *p)
{
    return (ParseMark){p->at, (uint32_t)p->nodes.count};
}

static inline void parser_fail(DirectParser *p)
{
    p->has_failed = true;
    p->at = p->count;
}

static inline void parser_give_up(DirectParser *p)
{
    p->is_unsure = true;
    parser_fail(p);
}

/* Makes a node of all that was read since `start`. */
static inline void parser_finish(DirectParser *p, SyntaxKind kind, ParseMark start)
{
    LIST_PUSH(p->scratch, &p->nodes, (ParsedNode){start, kind});
}

/* Says what the latest node is to its parent. */
static inline void parser_field(DirectParser *p, GrammarField field)
{
    if (!p->has_failed)
        p->nodes.items[p->nodes.count - 1].field = field;
}

/* Makes a leaf of the next token, as a `kind`. */
static inline void parser_take_as(DirectParser *p, SyntaxKind kind)
{
    LIST_PUSH(p->scratch, &p->nodes, (ParsedNode){parser_mark(p), kind, .is_leaf = true});
    p->at += p->at < p->count;
}

static inline void parser_take(DirectParser *p)
{
    parser_take_as(p, parser_peek(p, 0));
}

/* Makes a `kind` of node whose one child is the next token. */
static inline void parser_wrap(DirectParser *p, SyntaxKind kind)
{
    ParseMark start = parser_mark(p);
    parser_take(p);
    parser_finish(p, kind, start);
}

/* Reads the next token if it is a `kind`. Punctuation makes no leaf. */
static inline bool parser_accept(DirectParser *p, SyntaxKind kind)
{
    if (parser_peek(p, 0) != kind)
        return false;
    if (kind <= KIND_COMMA)
        p->at++;
    else
        parser_take(p);
    return true;
}

static inline void parser_expect(DirectParser *p, SyntaxKind kind)
{
    if (!parser_accept(p, kind))
        parser_fail(p);
}

/* Reads a name as a `kind`, where the grammar has no use for a type or a value. */
void parser_name(DirectParser *p, SyntaxKind kind);
/* Goes one level deeper, or gives up. Every recursion passes here, and ends with `p->depth--`. */
void parser_enter(DirectParser *p);
/* Forgets the reading since `start`, and that it failed. */
void parser_back_up(DirectParser *p, ParseMark start);

void parse_block(DirectParser *p);

void parse_expression(DirectParser *p); /* without commas */
void parse_sequence(DirectParser *p);   /* with them */
void parse_parentheses(DirectParser *p);
void parse_initializer(DirectParser *p);

void parse_definition(DirectParser *p);
void parse_declaration(DirectParser *p);
void parse_type_definition(DirectParser *p);
/* One that only declares a tag, if that is what comes next. It makes no node of its own. */
bool parse_lone_type(DirectParser *p);
void parse_type(DirectParser *p);
