/* Node features, and the source network's input. */
#include "features/encode_source.h"
#include "features/node_features.h"
#include "support/support.h"

#include <string.h>

static const Graph *graph_of(const char *code)
{
    Error error;
    Source *source = source_parse("test.c", code, strlen(code), &(SourceOptions){0}, &error);
    assert_ok(source, &error);
    const Graph *graph = graph_build(test_arena(), source, 0, &error);
    source_close(source);
    assert_ok(graph, &error);
    return graph;
}

static size_t find_token(const Graph *graph, const char *token, int line)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        if (node->line == line && node->token && strcmp(node->token, token) == 0)
            return i;
    }
    test_fail(__FILE__, __LINE__, "no %s on line %d", token, line);
}

#define BIT(hint) (1U << NODE_FEATURE_##hint)

static void node_features_tell_how_a_name_moves_with_its_loops(void **state)
{
    (void)state;
    const Graph *graph = graph_of("void f(int n, struct cell *p) {\n"
                                  "  int total = 0;\n"
                                  "  for (int i = 0; i < n; i++) {\n"
                                  "    use(i, total);\n"
                                  "    while (p) {\n"
                                  "      int held = p->value;\n"
                                  "      total += table[i][n] * held;\n"
                                  "      p = p->next;\n"
                                  "    }\n"
                                  "  }\n"
                                  "}\n");
    static const struct {
        const char *token;
        int line;
        NodeFeatureSet node_features;
    } cases[] = {
        {"total", 2, BIT(DEPTH_0)},
        {"i", 4, BIT(DEPTH_1) | BIT(STEPPED)},
        {"total", 7, BIT(DEPTH_2) | BIT(INNERMOST) | BIT(CHASES) | BIT(STEPPED)},
        {"i", 7, BIT(DEPTH_2) | BIT(INNERMOST) | BIT(CHASES) | BIT(CHANGED_OUTSIDE)},
        {"n", 7, BIT(DEPTH_2) | BIT(INNERMOST) | BIT(CHASES)},
        {"held", 7, BIT(DEPTH_2) | BIT(INNERMOST) | BIT(CHASES) | BIT(ASSIGNED)},
        {"p", 5, BIT(DEPTH_2) | BIT(INNERMOST) | BIT(CHASES) | BIT(ASSIGNED)},
    };
    const NodeFeatureSet *node_features = node_features_find(test_arena(), graph);
    assert_in_range(graph->nodes.count, 64, 127);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(node_features[find_token(graph, cases[i].token, cases[i].line)],
                         cases[i].node_features | BIT(SIZE_UNDER_128));
}

static void node_features_tell_how_a_loop_moves_through_memory(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        NodeFeatureSet moves;
    } cases[] = {
        {"s += i * n;", 0},
        {"s += a[j];", 0},
        {"s += a[i];", BIT(WALKS)},
        {"s += a[j][i];", BIT(WALKS)},
        {"s += a[j * n + i];", BIT(WALKS)},
        {"s += a[2 * i + 1] * n;", BIT(WALKS)},
        {"s += a[i][2];", BIT(WALKS)},
        {"a[i][j] = 0;", BIT(STRIDES)},
        {"s += p->a[(i + 1) * n + j];", BIT(STRIDES)},
        {"s += a[512 * i];", BIT(STRIDES)},
        {"a[b[i].key]++;", BIT(WALKS) | BIT(GATHERS)},
        {"p = p->next;", BIT(CHASES)},
        {"k = a[k];", BIT(CHASES)},
        {"k = p->next;", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Graph *graph = graph_of(arena_format(
            test_arena(), "void f(void) { for (j = 0; j < n; j++)\n for (i = 0; i < n; i++) %s }",
            cases[i].body));
        const NodeFeatureSet *node_features = node_features_find(test_arena(), graph);
        NodeFeatureSet moves = BIT(WALKS) | BIT(STRIDES) | BIT(GATHERS) | BIT(CHASES);
        REQUIRE((node_features[find_token(graph, "for", 2)] & moves) == cases[i].moves, "%s",
                cases[i].body);
        assert_int_equal(node_features[find_token(graph, "for", 1)] & moves, 0);
    }
}

static void a_short_loop_has_no_access_pattern(void **state)
{
    (void)state;
    const Graph *graph = graph_of("void f(void) {\n"
                                  "  for (i = 0; i < 32; i++) a[i][j] = 0;\n"
                                  "  for (i = 0; i < 33; i++) a[i][j] = 0;\n"
                                  "}");
    const NodeFeatureSet *node_features = node_features_find(test_arena(), graph);
    assert_int_equal(node_features[find_token(graph, "a", 2)] & (BIT(BRIEF) | BIT(STRIDES)),
                     BIT(BRIEF));
    assert_int_equal(node_features[find_token(graph, "a", 3)] & (BIT(BRIEF) | BIT(STRIDES)),
                     BIT(STRIDES));
}

static void the_papers_embedding_is_a_type_or_sub_tokens(void **state)
{
    (void)state;
    const Graph *graph = graph_of("int abc(int x) { return x; }");
    const Vocabulary *bytes = vocabulary_train(test_arena(), NULL, 0, 256);
    Architecture paper = {4, 1, 1, .paper_embedding = true};
    GgnnShape shape = encode_shape(&paper, bytes);
    GgnnInput input = encode_graph(test_arena(), test_arena(), graph, 1, &paper, bytes);
    assert_int_equal(input.symbol_starts[1], 1);
    assert_int_equal(input.symbols[0], graph->nodes.items[0].type);
    size_t name = find_token(graph, "abc", 1);
    assert_int_equal(input.symbol_starts[name + 1] - input.symbol_starts[name], 3);
    assert_in_range(input.symbols[input.symbol_starts[name]], shape.structural_symbols,
                    shape.symbols - 1);
}

static void every_edge_has_its_reverse(void **state)
{
    (void)state;
    const Graph *graph = graph_of("int f(int x) { int y = x; while (y) y--; return y; }");
    GgnnInput input = encode_graph(test_arena(), test_arena(), graph, 1, &(Architecture){4, 1, 1},
                                   vocabulary_train(test_arena(), NULL, 0, 256));
    for (size_t r = 0; r < 2 * (size_t)EDGE_KIND_COUNT; r++) {
        const Relation *relation = &input.relations[r];
        size_t count = graph->edges[r / 2].count, matched = 0;
        assert_true(count > 0);
        assert_int_equal(relation->starts[relation->row_count], count);
        for (size_t row = 0; row < relation->row_count; row++) {
            for (uint32_t i = relation->starts[row]; i < relation->starts[row + 1]; i++) {
                uint32_t from = relation->senders[i], to = relation->receivers[row];
                GraphEdge edge = r % 2 ? (GraphEdge){to, from} : (GraphEdge){from, to};
                matched += memmem(graph->edges[r / 2].items, count * sizeof edge, &edge,
                                  sizeof edge) != NULL;
            }
        }
        assert_int_equal(matched, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_features_tell_how_a_name_moves_with_its_loops),
        cmocka_unit_test(node_features_tell_how_a_loop_moves_through_memory),
        cmocka_unit_test(a_short_loop_has_no_access_pattern),
        cmocka_unit_test(the_papers_embedding_is_a_type_or_sub_tokens),
        cmocka_unit_test(every_edge_has_its_reverse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
