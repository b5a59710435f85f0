/* Compute-from edges: from each variable in a stored value to the variable that receives it.
 *
 * A store through a subscript, a field or a pointer counts for the variable at its base. A store
 * that also reads its target, such as += or ++, links the target to itself. */
#include "source/graph/builder.h"

typedef struct {
    GraphBuilder *builder;
    uint32_t *next_variable; /* for each node, the first at or after it that uses a variable */
    uint32_t *base;          /* for each node, the variable that a store to it changes, or NONE */
    bool *updated;           /* for each node, whether it is linked to itself */
} Stores;

/* The operand of `node` that leads to its base. */
static uint32_t base_operand(const GraphBuilder *builder, uint32_t node)
{
    switch (tree_role(builder, node)) {
    case ROLE_PARENTHESES:
        return tree_first_child(builder, node);
    case ROLE_ACCESS:
    case ROLE_UPDATE:
        return tree_child(builder, node, FIELD_ARGUMENT);
    case ROLE_CAST:
        return tree_child(builder, node, FIELD_VALUE);
    case ROLE_BINARY:
        return tree_child(builder, node, FIELD_LEFT);
    default:
        return NONE;
    }
}

static void survey(Stores *stores)
{
    const GraphBuilder *builder = stores->builder;
    stores->next_variable[builder->tree.count] = NONE;
    for (uint32_t node = builder->tree.count; node-- > 0;) {
        bool is_variable = builder->tree.items[node].variable != NONE;
        uint32_t operand = base_operand(builder, node);
        stores->next_variable[node] = is_variable ? node : stores->next_variable[node + 1];
        stores->base[node] = is_variable ? node : operand == NONE ? NONE : stores->base[operand];
    }
}

static void link_store(Stores *stores, uint32_t place, uint32_t value, bool reads_target)
{
    GraphBuilder *builder = stores->builder;
    uint32_t target = place == NONE ? NONE : stores->base[place];
    if (target == NONE)
        return;
    if (reads_target && !stores->updated[target]) {
        stores->updated[target] = true;
        builder_link(builder, EDGE_COMPUTE_FROM, target, target);
    }
    if (value == NONE)
        return;
    uint32_t source = stores->next_variable[value];
    for (int count = 0; source < builder->tree.items[value].end && count < GRAPH_MAX_SOURCES;
         count++, source = stores->next_variable[source + 1])
        builder_link(builder, EDGE_COMPUTE_FROM, source, target);
}

void builder_link_computations(GraphBuilder *builder)
{
    size_t count = builder->tree.count;
    Stores stores = {
        .builder = builder,
        .next_variable = ARENA_NEW(builder->scratch, uint32_t, count + 1),
        .base = ARENA_NEW(builder->scratch, uint32_t, count),
        .updated = ARENA_NEW(builder->scratch, bool, count),
    };
    survey(&stores);
    for (uint32_t node = 0; node < count; node++) {
        GrammarRole role = tree_role(builder, node);
        if (role == ROLE_INIT_DECLARATOR)
            link_store(&stores, tree_declared_name(builder, node),
                       tree_child(builder, node, FIELD_VALUE), false);
        else if (role == ROLE_ASSIGNMENT)
            link_store(&stores, tree_child(builder, node, FIELD_LEFT),
                       tree_child(builder, node, FIELD_RIGHT),
                       tree_operator(builder, node) != ROLE_EQUALS);
        else if (role == ROLE_UPDATE)
            link_store(&stores, node, NONE, true);
    }
}
