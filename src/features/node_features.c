/* Nodes are in pre-order, so a parent comes before its children and a first child right after its
 * parent. Names are compared by spelling: a feature may be wrong where one name shadows another. */
#include "features/node_features.h"

#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* How many loops and expressions outward a name is followed, which keeps absurd nests linear. */
enum { LOOPS_NOTED = 16, EXPRESSIONS_CLIMBED = 12 };
/* Up to this, a factor keeps an index among neighbouring elements, and a bound keeps a loop short.
 */
enum { LARGEST_SMALL_NUMBER = 32 };

typedef struct {
    const char *type;
    uint32_t parent, last_child;
    uint32_t loop; /* the nearest loop around it, or itself; 0 for none */
    uint32_t depth;
    bool holds_loop;
    NodeFeatureSet patterns; /* of a loop: its access patterns */
} NodePlace;

typedef enum { UNCHANGED, ASSIGNED, STEPPED } NameChange;

typedef struct {
    Arena *arena;
    const Graph *graph;
    NodePlace *places;
    Map changes; /* from a NameChangeKey to a NameChange */
} NodeSurvey;

typedef struct {
    uint64_t loop, name;
} NameChangeKey;

static bool has_type(const NodeSurvey *survey, size_t node, const char *type)
{
    const char *own = survey->places[node].type;
    return own[0] == type[0] && strcmp(own, type) == 0;
}

static bool is_name(const NodeSurvey *survey, size_t node)
{
    return survey->graph->nodes.items[node].token && has_type(survey, node, "identifier");
}

static NameChangeKey change_key(const NodeSurvey *survey, uint32_t loop, size_t node)
{
    const char *name = survey->graph->nodes.items[node].token;
    return (NameChangeKey){loop, hash_bytes(HASH_START, name, strlen(name))};
}

static uint32_t outer_loop(const NodeSurvey *survey, uint32_t loop)
{
    return survey->places[survey->places[loop].parent].loop;
}

static void find_loops(const NodeSurvey *survey)
{
    const Graph *graph = survey->graph;
    NodePlace *places = survey->places;
    for (size_t i = 0; i < graph->edges[EDGE_AST].count; i++)
        places[graph->edges[EDGE_AST].items[i].to].parent = graph->edges[EDGE_AST].items[i].from;
    for (uint32_t node = 1; node < graph->nodes.count; node++) {
        NodePlace *place = &places[node];
        places[place->parent].last_child = node;
        place->loop = places[place->parent].loop;
        place->depth = places[place->parent].depth;
        if (has_type(survey, node, "for_statement") || has_type(survey, node, "while_statement") ||
            has_type(survey, node, "do_statement")) {
            places[place->loop].holds_loop = true;
            place->loop = node;
            place->depth++;
        }
    }
}

/* How this occurrence of a name changes it. */
static NameChange change_at(const NodeSurvey *survey, uint32_t node)
{
    uint32_t parent = survey->places[node].parent;
    if (has_type(survey, parent, "update_expression"))
        return STEPPED;
    if (node == parent + 1 && has_type(survey, parent, "assignment_expression"))
        return node + 1 < survey->graph->nodes.count && has_type(survey, node + 1, "=") ? ASSIGNED
                                                                                        : STEPPED;
    bool declared = has_type(survey, parent, "pointer_declarator") ||
                    (node == parent + 1 && has_type(survey, parent, "init_declarator"));
    return declared ? ASSIGNED : UNCHANGED;
}

static void find_changes(NodeSurvey *survey)
{
    for (uint32_t node = 0; node < survey->graph->nodes.count; node++) {
        uint32_t loop = survey->places[node].loop;
        NameChange change = loop && is_name(survey, node) ? change_at(survey, node) : UNCHANGED;
        for (int i = 0; change != UNCHANGED && loop && i < LOOPS_NOTED; i++) {
            NameChangeKey key = change_key(survey, loop, node);
            size_t *noted = map_slot(survey->arena, &survey->changes, &key, sizeof key, change);
            if (change == STEPPED)
                *noted = STEPPED;
            loop = outer_loop(survey, loop);
        }
    }
}

static NodeFeatureSet name_features(const NodeSurvey *survey, uint32_t node)
{
    uint32_t loop = survey->places[node].loop;
    for (int i = 0; loop && i < LOOPS_NOTED; i++, loop = outer_loop(survey, loop)) {
        NameChangeKey key = change_key(survey, loop, node);
        size_t change;
        if (map_find(&survey->changes, &key, sizeof key, &change))
            return 1U << (i > 0               ? NODE_FEATURE_CHANGED_OUTSIDE
                          : change == STEPPED ? NODE_FEATURE_STEPPED
                                              : NODE_FEATURE_ASSIGNED);
    }
    return 0;
}

static bool is_small_number(const NodeSurvey *survey, uint32_t node)
{
    const char *token = survey->graph->nodes.items[node].token;
    return token && has_type(survey, node, "number_literal") &&
           strtol(token, NULL, 0) <= LARGEST_SMALL_NUMBER;
}

/* Whether `node` multiplies its operands, neither of them a small number. */
static bool is_wide_product(const NodeSurvey *survey, uint32_t node)
{
    uint32_t right = survey->places[node].last_child; /* the operator is the leaf before it */
    return has_type(survey, node, "binary_expression") && right > node + 1 &&
           has_type(survey, right - 1, "*") && !is_small_number(survey, node + 1) &&
           !is_small_number(survey, right);
}

/* Whether the subscript at `node` picks a row that is then indexed by more than a small number. */
static bool picks_row(const NodeSurvey *survey, uint32_t node)
{
    uint32_t parent = survey->places[node].parent;
    return node == parent + 1 && has_type(survey, parent, "subscript_expression") &&
           !is_small_number(survey, survey->places[parent].last_child);
}

/* The access patterns that this occurrence of a name makes. Its loop changes the name. */
static NodeFeatureSet access_patterns_at(const NodeSurvey *survey, uint32_t node, bool stepped)
{
    const GraphNode *nodes = survey->graph->nodes.items;
    const char *name = nodes[node].token;
    bool scaled = false, loaded = false;
    NodeFeatureSet patterns = 0;
    for (int i = 0; i < EXPRESSIONS_CLIMBED; i++) {
        uint32_t parent = survey->places[node].parent;
        bool first = node == parent + 1;
        if (has_type(survey, parent, "subscript_expression")) {
            if (stepped && !first)
                patterns |= 1U << (loaded                                ? NODE_FEATURE_GATHERS
                                   : scaled || picks_row(survey, parent) ? NODE_FEATURE_STRIDES
                                                                         : NODE_FEATURE_WALKS);
            loaded = true;
        } else if (has_type(survey, parent, "assignment_expression")) {
            const char *target = nodes[parent + 1].token;
            if (loaded && !stepped && target && strcmp(target, name) == 0)
                patterns |= 1U << NODE_FEATURE_CHASES;
            break;
        } else if (has_type(survey, parent, "field_expression")) {
            loaded = true;
        } else if (strstr(survey->places[parent].type, "_expression")) {
            scaled |= is_wide_product(survey, parent);
        } else {
            break;
        }
        node = parent;
    }
    return patterns;
}

/* Whether the name at `node` starts its loop's whole condition, and that is like `i < 8`. */
static bool counts_to_small_number(const NodeSurvey *survey, uint32_t node)
{
    uint32_t test = survey->places[node].parent, bound = survey->places[test].last_child;
    return node == test + 1 && bound == node + 2 &&
           survey->places[test].parent == survey->places[node].loop &&
           (has_type(survey, node + 1, "<") || has_type(survey, node + 1, "<=")) &&
           is_small_number(survey, bound);
}

static NodeFeature size_feature(size_t nodes)
{
    NodeFeature feature = NODE_FEATURE_SIZE_UNDER_16;
    for (size_t bound = 16; nodes >= bound && feature < NODE_FEATURE_SIZE_LARGER; bound *= 2)
        feature++;
    return feature;
}

const NodeFeatureSet *node_features_find(Arena *arena, const Graph *graph)
{
    size_t count = graph->nodes.count;
    NodeSurvey survey = {arena, graph, ARENA_NEW(arena, NodePlace, count)};
    for (size_t node = 0; node < count; node++)
        survey.places[node].type = graph_type_name(graph->nodes.items[node].type);
    find_loops(&survey);
    find_changes(&survey);

    NodeFeatureSet *features = ARENA_NEW(arena, NodeFeatureSet, count),
                   size = 1U << size_feature(count);
    for (uint32_t node = 0; node < count; node++) {
        const NodePlace *place = &survey.places[node];
        features[node] = size | 1U << (place->depth < 3 ? NODE_FEATURE_DEPTH_0 + place->depth
                                                        : NODE_FEATURE_DEPTH_3_UP);
        if (place->loop && !survey.places[place->loop].holds_loop)
            features[node] |= 1U << NODE_FEATURE_INNERMOST;
        if (is_name(&survey, node))
            features[node] |= name_features(&survey, node);
        if (features[node] >> NODE_FEATURE_STEPPED & 1 && counts_to_small_number(&survey, node))
            survey.places[place->loop].patterns |= 1U << NODE_FEATURE_BRIEF;
        if (features[node] & (1U << NODE_FEATURE_STEPPED | 1U << NODE_FEATURE_ASSIGNED))
            survey.places[place->loop].patterns |=
                access_patterns_at(&survey, node, features[node] >> NODE_FEATURE_STEPPED & 1);
    }
    for (uint32_t node = 0; node < count; node++) {
        NodeFeatureSet patterns = survey.places[survey.places[node].loop].patterns;
        features[node] |= patterns >> NODE_FEATURE_BRIEF & 1 ? 1U << NODE_FEATURE_BRIEF : patterns;
    }
    return features;
}
