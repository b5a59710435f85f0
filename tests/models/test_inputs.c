/* What the networks are shown of data/sample.c. A shipped model is right only for inputs like those
 * that it learned from, and its fingerprint covers their names, not their values. */
#include "flags/advisor.h"
#include "models/pinned.h"
#include "models/sample.h"
#include "support/support.h"

#include <string.h>

#define TOLERANCE 2e-4 /* for the rounding of the pinned text, and for another maths library */
#define RETRAIN(model)                                                                             \
    "models/" model " learned from the old inputs, so undo the change or retrain that model. "     \
    "Only a new name for an input needs neither."

static bool is_pinned(const SampleFunction *function)
{
    return !strcmp(function->name, "total_amount") || !strcmp(function->name, "bucket") ||
           !strcmp(function->name, "count_keys") || !strcmp(function->name, "sum_columns");
}

/* A node type, a node feature, or the number of a sub-token. */
static const char *symbol_name(uint32_t symbol)
{
#define X(name) #name,
    static const char *const node_features[] = {NODE_FEATURE_KINDS(X)};
#undef X
    if (symbol < graph_type_count())
        return graph_type_name((uint16_t)symbol);
    if (symbol < encode_structural_symbols())
        return node_features[symbol - graph_type_count()];
    return arena_format(test_arena(), "%zu", symbol - encode_structural_symbols());
}

static void put_symbols(const uint32_t *symbols, const uint32_t *starts, size_t node)
{
    for (uint32_t i = starts[node]; i < starts[node + 1]; i++)
        pinned_word("%s", symbol_name(symbols[i]));
}

static void put_relation(const Relation *relation)
{
    for (size_t row = 0; row < relation->row_count; row++)
        for (uint32_t i = relation->starts[row]; i < relation->starts[row + 1]; i++)
            pinned_word("%u>%u", relation->senders[i], relation->receivers[row]);
}

static void put_source_graph(const char *name, const GgnnInput *input)
{
    pinned_heading("%s: each node as [number,line], and its symbols", name);
    for (size_t node = 0; node < input->node_count; node++) {
        pinned_word("[%zu,+%u]", node, input->groups.of_node[node]);
        put_symbols(input->symbols, input->symbol_starts, node);
    }
    for (size_t i = 0; i < 2 * (size_t)EDGE_KIND_COUNT; i++) {
        pinned_heading("%s: %s%s", name, edge_kind_name(i / 2), i % 2 ? ", reversed" : "");
        put_relation(&input->relations[i]);
    }
}

static void source_graphs_are_as_the_model_learned_them(void **state)
{
    (void)state;
    const Model *model = shipped_model();
    SampleFunctions functions = sample_functions(BASIS_SOURCE);
    for (size_t i = 0; i < functions.count; i++) {
        GgnnInput input = forecast_input(test_arena(), test_arena(), model, BASIS_SOURCE,
                                         &functions.items[i].graphs);
        if (is_pinned(&functions.items[i]))
            put_source_graph(functions.items[i].name, &input);
    }
    pinned_check("source_graphs.txt", 0, RETRAIN("forecast.model"));
}

static const char *line_feature_name(size_t index)
{
    static const char *const first[] = {"size", "weight", "part"};
    if (index < COUNT_OF(first))
        return first[index];
    index -= COUNT_OF(first);
    if (index < MIX_SIZE)
        return mix_name(index);
    Arena *arena = test_arena();
    if (index >= MIX_SIZE + REPLAY_FEATURE_COUNT)
        return arena_format(arena, "predicted.%s",
                            fact_feature_name(arena, index - MIX_SIZE - REPLAY_FEATURE_COUNT));
    return arena_format(arena, "replay.%s", replay_feature_name(arena, index - MIX_SIZE));
}

static void put_line_graph(const char *name, const LineGraph *graph)
{
#define X(name) #name,
    static const char *const edge_kinds[] = {LINE_EDGE_KINDS(X)};
#undef X
    for (size_t line = 0; line < graph->count; line++) {
        pinned_heading("%s: node %zu, for line +%u", name, line, graph->offsets[line]);
        put_symbols(graph->symbols, graph->symbol_starts, line);
        for (size_t i = 0; i < LINE_FEATURES; i++)
            pinned_number(line_feature_name(i), graph->features[line * LINE_FEATURES + i]);
    }
    pinned_heading("%s: edges", name);
    for (size_t kind = 0; kind < LINE_EDGE_COUNT; kind++) {
        const Link *links = graph->links[kind].items;
        pinned_word("%s", edge_kinds[kind]);
        for (size_t i = 0; i < graph->links[kind].count; i++)
            pinned_word("%u>%u", links[i].from, links[i].to);
    }
    pinned_heading("%s: context", name);
    for (size_t i = 0; i < GRAPH_FEATURES; i++)
        pinned_number(line_graph_feature_name(test_arena(), i), graph->context[i]);
}

static void line_graphs_are_as_the_model_learned_them(void **state)
{
    (void)state;
    SampleFunctions functions = sample_functions(BASIS_COMPILED);
    for (size_t i = 0; i < functions.count; i++)
        if (is_pinned(&functions.items[i]))
            put_line_graph(functions.items[i].name, functions.items[i].graphs.line_graph);
    pinned_check("line_graphs.txt", TOLERANCE, RETRAIN("forecast.model"));
}

static void build_features_are_as_the_advisor_learned_them(void **state)
{
    (void)state;
#define X(name) #name,
    static const char *const of_loop[] = {LOOP_INPUTS(X)};
    static const char *const of_build[] = {BUILD_INPUTS(X)};
#undef X
    Error error;
    const Advisor *advisor = advisor_open(test_arena(), NULL, &error);
    assert_ok(advisor, &error);
    BuildFeatures features = sample_build_features(advisor->cpu);
    pinned_heading("%s", features.set);
    pinned_number("rest", features.rest);
    for (size_t i = 0; i < BUILD_INPUT_COUNT; i++)
        pinned_number(of_build[i], features.inputs[i]);
    for (size_t at = 0; at < features.loops.count; at++) {
        const LoopChange *loop = &features.loops.items[at];
        pinned_heading("the loop on line %d, in %s", loop->place.line, loop->function);
        pinned_number("share", loop->share);
        for (size_t i = 0; i < LOOP_INPUT_COUNT; i++)
            pinned_word("%s=%.4f", of_loop[i], loop->inputs[i]);
    }
    pinned_check("build_features.txt", TOLERANCE, RETRAIN("flags.model"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(source_graphs_are_as_the_model_learned_them),
        cmocka_unit_test(line_graphs_are_as_the_model_learned_them),
        cmocka_unit_test(build_features_are_as_the_advisor_learned_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
