/* Runs the direct parser, and puts its nodes in pre-order. */
#include "source/parse/direct.h"

#include "source/parse/tree.h"

#include <pthread.h>

enum { DEEPEST = 600, FUEL_PER_TOKEN = 4, SPARE_FUEL = 256 };

_Static_assert(KIND_COUNT <= UINT8_MAX, "a kind is stored in a byte");

/* Filled once, and never changed. */
static GrammarSymbol symbols[KIND_COUNT];

static void fill_symbols(void)
{
    static const char *const names[KIND_COUNT] = {
#define X(constant, name) [KIND_##constant] = (name),
        SYNTAX_KINDS(X)
#undef X
    };
    for (SyntaxKind kind = KIND_FOREIGN + 1; kind < KIND_COUNT; kind++)
        symbols[kind] = grammar_symbol_named(names[kind]);
}

void parser_name(DirectParser *p, SyntaxKind kind)
{
    if (kind_among(parser_peek(p, 0), KIND_PRIMITIVE, KIND_NAME))
        parser_take_as(p, kind);
    else
        parser_fail(p);
}

void parser_enter(DirectParser *p)
{
    if (++p->depth > DEEPEST)
        parser_give_up(p);
}

void parser_back_up(DirectParser *p, ParseMark start)
{
    size_t wasted = p->nodes.count - start.node;
    p->is_unsure |= wasted > p->fuel;
    if (p->is_unsure) {
        parser_fail(p);
        return;
    }
    p->fuel -= wasted;
    p->at = start.token;
    p->nodes.count = start.node;
    p->has_failed = false;
}

/* In pre-order, a node comes after those that ended before it began, and after its ancestors. */
static SyntaxTree put_in_order(Arena *arena, const DirectParser *p)
{
    size_t count = p->nodes.count;
    SyntaxTree tree = {ARENA_NEW(arena, GraphNode, count), ARENA_NEW(p->scratch, TreeNode, count),
                       count};
    uint32_t parent = NONE, depth = 0;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        for (; parent != NONE && i + depth <= parent; depth--)
            parent = tree.places[parent].parent;
        const ParsedNode *node = &p->nodes.items[i];
        const SyntaxToken *token = &p->tokens[node->start.token];
        GrammarSymbol symbol = symbols[node->kind];
        uint32_t place = node->start.node + depth;
        tree.nodes[place] =
            (GraphNode){symbol.type, token->line, node->is_leaf ? token->text : NULL};
        tree.places[place] =
            (TreeNode){symbol.role, node->field, parent, i + 1 + depth, NONE, NONE};
        if (node->start.node < i) {
            parent = place;
            depth++;
        }
    }
    return tree;
}

bool tree_parse_directly(Arena *arena, Arena *scratch, const Syntax *syntax, SyntaxTree *tree)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_symbols);
    DirectParser p = {scratch};
    p.tokens = scan_tokens(arena, scratch, syntax, &p.count);
    if (!p.tokens)
        return false;
    p.fuel = FUEL_PER_TOKEN * (size_t)p.count + SPARE_FUEL;
    p.nodes.capacity = p.count + p.count / 2;
    p.nodes.items = ARENA_NEW(scratch, ParsedNode, p.nodes.capacity);
    parse_definition(&p);
    if (p.has_failed || p.is_unsure || p.at < p.count)
        return false;
    *tree = put_in_order(arena, &p);
    return true;
}
