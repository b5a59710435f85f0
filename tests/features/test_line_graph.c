/* The line graphs of functions whose machine code is easy to foresee. */
#include "code/compiled_unit.h"
#include "features/line_graph.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static const char code[] =
    "struct cell { struct cell *next; long value; };\n"
    "long chase(const struct cell *p)\n"
    "{\n"
    "    long sum = 0;\n"
    "    for (; p; p = p->next)\n"
    "        sum += p->value;\n"
    "    return sum;\n"
    "}\n"
    "static inline float half(float x) { return x / 3; }\n"
    "void scale(float *v, const int *at, int n)\n"
    "{\n"
    "    for (int i = 0; i < n; i++)\n"
    "        v[at[i]] = half(v[at[i]]);\n"
    "}\n"
    "static inline int unused(void) { return 1; }\n"
    "__attribute__((noipa)) long leaf(long x) { return x * x; }\n"
    "long caller(long n) { long s = 0; while (n--) s += leaf(n); return s; }\n";

static const LineGraph *line_graph_of(const char *name, const char *level)
{
    need_x86_64();
    Arena *arena = test_arena();
    Error error;
    Compiler compiler;
    CompiledUnit translation;
    const char *path = scratch_file("code.c", code);
    CompileRequest request = {&compiler, path, {(char *)code, strlen(code)}, {level}};
    Source *source = source_open(path, &(SourceOptions){0}, &error);
    assert_ok(source && compiler_open(arena, "gcc", &compiler, &error) &&
                  compiled_unit_open(arena, &request, &translation, &error),
              &error);
    static const FactNetworks no_facts;
    size_t index = 0;
    while (strcmp(source_function(source, index)->name, name) != 0)
        index++;
    const LineGraph *line_graph =
        line_graph_build(arena,
                         line_graph_builder_open(arena, &translation.compiled,
                                                 (LineGraphNeeds){&no_facts, true, true}, 0),
                         source_function(source, index), graph_build(arena, source, index, &error));
    compiled_unit_close(&translation);
    compiler_close(&compiler);
    source_close(source);
    return line_graph;
}

static double number(const LineGraph *line_graph, const char *name)
{
    REQUIRE(line_graph, "no line graph");
    for (size_t i = 0; i < CONTEXT_SIZE; i++)
        if (strcmp(context_name(test_arena(), i), name) == 0)
            return line_graph->context[i];
    test_fail(__FILE__, __LINE__, "no number is called %s", name);
}

static void a_chased_list_shows_at_both_levels(void **state)
{
    (void)state;
    const char *levels[] = {"0", "2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const LineGraph *line_graph = line_graph_of("chase", levels[i]);
        assert_true(number(line_graph, "own.CHASES") > 0);
        assert_near(number(line_graph, "own.FLOAT"), 0, 0);
        assert_near(number(line_graph, "fact.HAS_LINKED_STRUCT"), 1, 0);
        assert_true(number(line_graph, "replay.hostile_back_end") > 0.9);
        assert_true(number(line_graph, "replay.friendly_slots") <
                    number(line_graph, "replay.hostile_slots"));
        assert_true(isnan(number(line_graph, "fact.PROGRAM_SIZE")));
        assert_true(line_graph->links[LINE_EDGE_MACHINE_CONTROL].count > 0);
        assert_true(line_graph->links[LINE_EDGE_SOURCE_DATA].count > 0);
    }
}

static void inlined_code_belongs_to_the_function_that_it_was_written_in(void **state)
{
    (void)state;
    const LineGraph *half = line_graph_of("half", "2"), *scale = line_graph_of("scale", "2");
    assert_near(number(half, "fact.IS_INLINED"), 1, 0);
    assert_true(number(half, "own.DIVIDE") > 0.5);
    assert_true(number(half, "own.IN_LOOP") > 0.5);
    assert_int_equal(half->count, 1);
    assert_near(number(scale, "fact.IS_INLINED"), 0, 0);
    assert_near(number(scale, "own.DIVIDE"), 0, 0);
    assert_true(number(scale, "own.INDEX_LOADED") > 0);
    assert_null(line_graph_of("unused", "2"));
}

static void callers_and_callees_are_seen(void **state)
{
    (void)state;
    const LineGraph *leaf = line_graph_of("leaf", "2"), *caller = line_graph_of("caller", "2");
    assert_near(number(leaf, "fact.CALLERS_LOOP_DEPTH"), 1, 1e-6);
    assert_true(isnan(number(leaf, "callees.LOADS")));
    assert_true(isnan(number(caller, "fact.CALLERS_LOOP_DEPTH")));
    assert_true(number(caller, "fact.REACHED_SIZE") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chased_list_shows_at_both_levels),
        cmocka_unit_test(inlined_code_belongs_to_the_function_that_it_was_written_in),
        cmocka_unit_test(callers_and_callees_are_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
