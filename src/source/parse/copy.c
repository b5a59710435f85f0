/* From tree-sitter's tree to ours. */
#include "source/parse/tree.h"

typedef struct {
    Arena *arena, *scratch;
    const Syntax *syntax;
    LIST(GraphNode) nodes;
    LIST(TreeNode) places;
} TreeCopier;

/* Copies the node under the cursor, unless it is punctuation or the parser made it up. Returns
 * whether its children are to follow. */
static bool copy_node(TreeCopier *copier, const TSTreeCursor *cursor, uint32_t parent)
{
    const Syntax *syntax = copier->syntax;
    TSNode node = ts_tree_cursor_current_node(cursor);
    GrammarSymbol symbol = grammar_symbol(ts_node_symbol(node));
    if (symbol.role == ROLE_PUNCTUATION)
        return false;
    uint32_t start = ts_node_start_byte(node), length = ts_node_end_byte(node) - start;
    if (length == 0)
        return false;
    bool is_leaf = symbol.role == ROLE_QUOTED || ts_node_child_count(node) == 0;
    LIST_PUSH(copier->arena, &copier->nodes,
              (GraphNode){
                  .type = symbol.type,
                  .line = syntax->lines[ts_node_start_point(node).row],
                  .token = is_leaf ? arena_copy(copier->arena, syntax->text + start, length) : NULL,
              });
    LIST_PUSH(copier->scratch, &copier->places,
              (TreeNode){
                  .role = symbol.role,
                  .field = grammar_field(ts_tree_cursor_current_field_id(cursor)),
                  .parent = parent,
                  .end = copier->places.count + 1,
                  .variable = NONE,
                  .label = NONE,
              });
    return !is_leaf;
}

SyntaxTree tree_copy(Arena *arena, Arena *scratch, const Syntax *syntax)
{
    TreeCopier copier = {arena, scratch, syntax};
    TSTreeCursor cursor = ts_tree_cursor_new(syntax->definition);
    uint32_t parent = NONE;
    do {
        if (copy_node(&copier, &cursor, parent) && ts_tree_cursor_goto_first_child(&cursor)) {
            parent = copier.places.count - 1;
            continue;
        }
        while (parent != NONE && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            ts_tree_cursor_goto_parent(&cursor);
            copier.places.items[parent].end = copier.places.count;
            parent = copier.places.items[parent].parent;
        }
    } while (parent != NONE && copier.places.count <= GRAPH_MAX_NODES);
    ts_tree_cursor_delete(&cursor);
    return (SyntaxTree){copier.nodes.items, copier.places.items, copier.places.count};
}
