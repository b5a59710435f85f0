/* perfcast graph, as a user runs it. */
#include "support/support.h"

#include <string.h>

static int write_sample(void **state)
{
    (void)state;
    scratch_file("sample.c", "int twice(int a)\n"
                             "{\n"
                             "    int b = a * 2;\n"
                             "    return b;\n"
                             "}\n"
                             "#ifdef WIDE\n"
                             "long pick(void) { return 64; }\n"
                             "void only_wide(void) {}\n"
                             "#else\n"
                             "int pick(void) { return 32; }\n"
                             "#endif\n");
    return 0;
}

static const char *output_of(const char *arguments)
{
    Run run = run_shell("perfcast graph %s", arguments);
    REQUIRE(run.status == 0 && !*run.err, "exit %d: %s", run.status, run.err);
    return run.out;
}

static void json_has_nodes_and_edges(void **state)
{
    (void)state;
    json_t *root = (json_t *)parse_json(output_of("sample.c --function twice --format json"));
    int schema, line, from, to, computations = 0;
    const char *name, *kind;
    json_t *nodes, *edges, *edge;
    assert_int_equal(json_unpack(root, "{s:i, s:s, s:i, s:o, s:o}", "schema", &schema, "name",
                                 &name, "line", &line, "nodes", &nodes, "edges", &edges),
                     0);
    assert_int_equal(schema, 1);
    assert_string_equal(name, "twice");
    assert_int_equal(line, 1);
    assert_true(json_is_null(json_object_get(json_array_get(nodes, 0), "token")));
    size_t i;
    json_array_foreach(edges, i, edge) {
        assert_int_equal(
            json_unpack(edge, "{s:s, s:i, s:i}", "kind", &kind, "from", &from, "to", &to), 0);
        if (strcmp(kind, "compute-from") != 0)
            continue;
        computations++;
        assert_string_equal(
            json_string_value(json_object_get(json_array_get(nodes, from), "token")), "a");
        assert_string_equal(json_string_value(json_object_get(json_array_get(nodes, to), "token")),
                            "b");
    }
    assert_int_equal(computations, 1);
}

static void dot_is_the_default_and_text_lists_edges(void **state)
{
    (void)state;
    const char *dot = output_of("sample.c --function twice");
    assert_contains(dot, "digraph \"twice\" {\n  n0 [label=\"function_definition\"");
    assert_contains(dot, "    n0 -> n1;\n");
    assert_contains(output_of("- --function twice --format text < sample.c"),
                    "compute-from (1)\n  n15 `a` (line 3) -> n12 `b` (line 3)\n");
}

static void tokens_stay_text(void **state)
{
    (void)state;
    scratch_file("odd.c", "void f(void) { g(\"\\\"]; &lt; \\N \033[31m\", "
                          "\"ééééééééééééééééééééééééééééééééééééééééé\"); }");
    const char *dot = output_of("odd.c --function f");
    assert_contains(dot, "[label=\"\\\"\\\\\\\"]; &amp;lt; \\\\N \\\\x1B[31m\\\"\",");
    assert_contains(dot, "é...\"");
    assert_null(strchr(output_of("odd.c --function f --format text"), '\033'));
}

static void compiler_arguments_choose_the_definition(void **state)
{
    (void)state;
    assert_contains(output_of("sample.c --function pick"), "label=\"32\"");
    assert_contains(output_of("sample.c --function pick -- -DWIDE"), "label=\"64\"");
}

static void bad_requests_get_one_line(void **state)
{
    (void)state;
    assert_refused(run_shell("perfcast graph sample.c --function twise"), "the nearest: twice, ");
    assert_refused(run_shell("perfcast graph sample.c --function wide"), "the nearest: only_wide");
    assert_refused(run_shell("perfcast graph sample.c --function only_wide"),
                   "sample.c:8: 'only_wide' is skipped: ");
    assert_refused(run_shell("echo 'int x;' | perfcast graph - --function f"), "defines none");
    assert_refused(run_shell("perfcast graph absent.c --function f"), "absent.c");
    assert_refused(run_shell("perfcast graph sample.c"), "--function");
    assert_refused(run_shell("perfcast graph --function f"), "name one C file");
}

static void a_binary_is_drawn_in_every_format(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("odd.s",
                 ".type f, @function; f: call \"a&b\"; jz f; ret\n.type g, @function; g: ret\n");
    assert_int_equal(run_shell("gcc -c odd.s").status, 0);
    const json_t *graph = parse_json(run_shell("perfcast graph odd.o --format json").out);
    assert_int_equal(json_array_size(json_object_get(graph, "features")), 13);
    assert_int_equal(json_array_size(json_object_get(graph, "functions")), 2);
    assert_contains(run_shell("perfcast graph odd.o --function f").out, "label=\"a&amp;b\"");
    assert_contains(run_shell("perfcast graph odd.o --function f --format text").out,
                    "in loop b0 at depth 1; next b2; jump b0\n");
    assert_refused(run_shell("perfcast graph odd.o --function ff"), "the nearest: f");
    assert_refused(run_shell("head -c 100 odd.o >cut.o; perfcast graph cut.o"), "cut.o: cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_nodes_and_edges),
        cmocka_unit_test(dot_is_the_default_and_text_lists_edges),
        cmocka_unit_test(tokens_stay_text),
        cmocka_unit_test(compiler_arguments_choose_the_definition),
        cmocka_unit_test(bad_requests_get_one_line),
        cmocka_unit_test(a_binary_is_drawn_in_every_format),
    };
    return cmocka_run_group_tests(tests, write_sample, NULL);
}
