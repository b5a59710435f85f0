/* A function's syntax tree as an array in pre-order, where a node's descendants are the run that
 * follows it. Punctuation is left out. Private to src/source.
 *
 * The tree-sitter grammar says what the tree is. The direct parser gives the same tree many times
 * sooner, for all but rare or broken code, and leaves the rest to the grammar. */
#pragma once

#include "source/graph/graph.h"
#include "source/parse/grammar.h"
#include "source/syntax.h"

/* No node, symbol or point. */
#define NONE UINT32_MAX

typedef struct {
    GrammarRole role;
    GrammarField field;
    uint32_t parent;
    uint32_t end; /* one past its last descendant */
    /* Left for the graph builder: */
    uint32_t variable; /* the symbol of the variable that it reads or writes, or NONE */
    uint32_t label;    /* the symbol of the label that it names, or NONE */
    bool unevaluated;  /* never runs, like the operand of sizeof */
    bool creates;      /* the declaration that gives an automatic variable its life */
} TreeNode;

typedef struct {
    GraphNode *nodes; /* in `arena`, with their tokens */
    TreeNode *places; /* beside them, in `scratch` */
    size_t count;
} SyntaxTree;

/* Needs only the text and the lines of `syntax`. False if it is not sure what the grammar says. */
bool tree_parse_directly(Arena *arena, Arena *scratch, const Syntax *syntax, SyntaxTree *tree);
/* Copies what the grammar has parsed, but stops once it has more than GRAPH_MAX_NODES. */
SyntaxTree tree_copy(Arena *arena, Arena *scratch, const Syntax *syntax);
