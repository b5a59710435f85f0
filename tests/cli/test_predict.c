/* `perfcast predict` with the shipped model, run from another folder as a user would. */
#include "support/support.h"

#include <string.h>

#define DEMO "'" PROJECT_ROOT "/examples/demo.c'"
#define SHIPPED "'" PROJECT_ROOT "/models/forecast.model'"
#define SUM                                                                                        \
    "int sum(int *v, int n)\n{\n    int s = 0;\n    while (n--)\n        s += v[n];\n    return "  \
    "s;\n}\n"

static const json_t *forecast(const char *arguments)
{
    Run run = run_shell("perfcast predict --format json %s", arguments);
    REQUIRE(run.status == 0, "%s", run.err);
    return parse_json(run.out);
}

static const json_t *field(const json_t *result, const char *list, size_t index, const char *key)
{
    const json_t *value =
        json_object_get(json_array_get(json_object_get(result, list), index), key);
    REQUIRE(value, "no %s[%zu].%s", list, index, key);
    return value;
}

static const json_t *shares_of(const char *arguments)
{
    return field(forecast(arguments), "functions", 0, "shares");
}

static size_t count(const json_t *result, const char *list)
{
    return json_array_size(json_object_get(result, list));
}

static void each_function_gets_shares_that_add_up(void **state)
{
    (void)state;
    const json_t *result = forecast(DEMO);
    assert_true(count(result, "functions") >= 5);
    assert_int_equal(count(result, "skipped"), 0);
    for (size_t i = 0; i < count(result, "functions"); i++) {
        const char *key;
        const json_t *share, *line = json_array_get(field(result, "functions", i, "lines"), 0);
        double total = 0;
        json_object_foreach((json_t *)field(result, "functions", i, "shares"), key, share)
            total += json_number_value(share);
        assert_near(total, 1, 1e-9);
        assert_string_equal(json_string_value(field(result, "functions", i, "origin")),
                            "predicted");
        assert_true(json_number_value(field(result, "functions", i, "error")) > 0);
        assert_in_range(json_integer_value(json_object_get(line, "line")),
                        json_integer_value(field(result, "functions", i, "line")),
                        json_integer_value(field(result, "functions", i, "end_line")));
    }
}

static double back_end_of_nest(const char *outer, const char *inner, const char *level)
{
    scratch_file("nest.c", arena_format(test_arena(),
                                        "void fill(void) { int row, column; %s %s "
                                        "matrix[row][column] = row + column; }\n",
                                        outer, inner));
    const char *arguments = arena_format(test_arena(), "%s nest.c", level);
    return json_number_value(json_object_get(shares_of(arguments), "back_end"));
}

/* The paper's two listings, which differ only in the order of their loops. */
static void column_order_is_more_back_end_bound_than_row_order(void **state)
{
    (void)state;
    const char *rows = "for (row = 0; row < NUMROWS; row++)";
    const char *columns = "for (column = 0; column < NUMCOLUMNS; column++)";
    assert_true(back_end_of_nest(columns, rows, "-O0") > back_end_of_nest(rows, columns, "-O0"));
    assert_true(back_end_of_nest(columns, rows, "-O2") > back_end_of_nest(rows, columns, "-O2"));
}

static const char *basis_of(const char *arguments)
{
    return json_string_value(field(forecast(arguments), "functions", 0, "basis"));
}

static void what_compiles_is_forecast_from_its_machine_code(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("sum.c", SUM);
    scratch_file("broken.c", "#include \"absent.h\"\n" SUM);
    assert_string_equal(basis_of("sum.c"), "compiled");
    assert_string_equal(basis_of("sum.c --source-only"), "source");
    assert_true(json_equal(shares_of("broken.c"), shares_of("sum.c --source-only")));
    Run run = run_shell("perfcast predict sum.c broken.c");
    assert_contains(run.err, "broken.c does not compile");
    assert_contains(run.out, "\nsum* ");
    assert_contains(run.out, "  broken.c:2\n");
    run = run_shell("CC=no-such-compiler perfcast predict sum.c");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "from source alone");
    assert_refused(run_shell("perfcast predict sum.c --cc no-such-compiler"), "no-such-compiler");
}

static void a_source_forecast_depends_on_its_function_alone(void **state)
{
    (void)state;
    scratch_file("sum.c", SUM);
    scratch_file("more.c",
                 "int big[1 << 24];\n" SUM "int main(void) { return sum(big, 1 << 24); }\n");
    assert_true(json_equal(shares_of("sum.c --source-only"),
                           shares_of("more.c --source-only --function sum")));
}

static void the_likely_hot_functions_come_first(void **state)
{
    (void)state;
    scratch_file("two.c",
                 "int version(void) { return 3; }\n"
                 "void multiply(int n, double *a, double *b, double *c) {\n"
                 "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)\n"
                 "    for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];\n"
                 "}\n");
    assert_string_equal(json_string_value(field(forecast("two.c"), "functions", 0, "name")),
                        "multiply");
    assert_string_equal(
        json_string_value(field(forecast("two.c --sort file"), "functions", 0, "name")), "version");
    assert_contains(run_shell("perfcast predict two.c --workload hpc").out, "thresholds for hpc");
}

static void the_level_comes_from_the_option_or_the_compiler_arguments(void **state)
{
    (void)state;
    scratch_file("sum.c", SUM);
    assert_true(json_equal(shares_of("sum.c"), shares_of("sum.c -O2")));
    assert_false(json_equal(shares_of("sum.c"), shares_of("sum.c -O0")));
    assert_true(json_equal(shares_of("sum.c -- -O2 -Wall -O0"), shares_of("sum.c -O0")));
    Run run = run_shell("perfcast predict -O3 sum.c");
    assert_contains(run.err, "no model for -O3");
    assert_contains(run.out, "for -O2");
}

static void how_a_file_is_saved_or_passed_changes_nothing(void **state)
{
    (void)state;
    scratch_file("sum.c", SUM);
    run_shell("sed 's/$/\\r/; s/    /\\t/' sum.c | iconv -t UTF-16 > windows.c");
    assert_true(json_equal(shares_of("sum.c"), shares_of("windows.c")));
    assert_true(json_equal(shares_of("sum.c"), shares_of("- < sum.c")));
}

static void macros_choose_the_definition(void **state)
{
    (void)state;
    scratch_file("choice.c", "#ifdef FAST\nint f(void) { return 1; }\n#else\n"
                             "int f(void) { return 2; }\n#endif\n");
    const json_t *plain = forecast("choice.c"), *fast = forecast("choice.c -- -DFAST");
    assert_int_equal(json_integer_value(field(plain, "functions", 0, "line")), 4);
    assert_int_equal(json_integer_value(field(plain, "skipped", 0, "line")), 2);
    assert_int_equal(json_integer_value(field(fast, "functions", 0, "line")), 2);
}

static void a_folder_goes_on_past_what_it_cannot_read(void **state)
{
    (void)state;
    scratch_file("tree/a.c", SUM);
    scratch_bytes("tree/b.c", "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3\0>\0", 20);
    scratch_file("tree/deep/c.h", "static inline int one(void) { return 1; }\n");
    scratch_file("tree/.hidden/d.c", SUM);
    scratch_file("tree/notes.txt", SUM);
    run_shell("ln -s .. tree/deep/up");
    const json_t *result = forecast("tree/ tree/a.c --sort file");
    assert_int_equal(count(result, "functions"), 2);
    assert_string_equal(json_string_value(field(result, "functions", 1, "file")), "tree/deep/c.h");
    assert_int_equal(count(result, "skipped"), 1);
    assert_string_equal(json_string_value(field(result, "skipped", 0, "file")), "tree/b.c");
    assert_refused(run_shell("perfcast predict tree tree/b.c"), "not a text file");
    assert_true(json_equal(result, forecast("tree --jobs 1 --sort file")));
    assert_int_equal(count(forecast("tree --function one"), "functions"), 1);
}

static void threads_and_neighbours_change_no_forecast(void **state)
{
    (void)state;
    const char *file = "'" PROJECT_ROOT "/corpus/inputs/generate.c' --sort file";
    const char *bases[] = {"--source-only", ""};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        const char *common = arena_format(test_arena(), "%s %s", file, bases[i]);
        const json_t *all = forecast(arena_format(test_arena(), "%s --jobs 1", common));
        assert_true(json_equal(all, forecast(arena_format(test_arena(), "%s --jobs 4", common))));
        size_t middle = count(all, "functions") / 2;
        const json_t *alone =
            forecast(arena_format(test_arena(), "%s --function %s", common,
                                  json_string_value(field(all, "functions", middle, "name"))));
        assert_true(json_equal(json_array_get(json_object_get(all, "functions"), middle),
                               json_array_get(json_object_get(alone, "functions"), 0)));
    }
}

static void output_goes_to_a_file_and_has_colour_only_on_a_terminal(void **state)
{
    (void)state;
    Run run = run_shell("perfcast predict " DEMO " --source-only --format=csv -o out.csv");
    assert_string_equal(run.out, "");
    assert_contains(read_text(scratch_path("out.csv")), ",predicted,source,");
    run = run_shell("echo kept > log; perfcast predict " DEMO " -o /dev/stdout >> log; cat log");
    assert_contains(run.out, "kept\n" PROJECT_ROOT);
    assert_null(strchr(run_shell("perfcast predict " DEMO).out, '\033'));
    const char *terminal = "env TERM=xterm %s script -qec \"perfcast predict " DEMO "\" /dev/null";
    assert_contains(run_shell(terminal, "NO_COLOR=").out, "\033[32m");
    assert_null(strstr(run_shell(terminal, "NO_COLOR=1").out, "\033[32m"));
}

static void bad_input_gives_one_line_and_exit_2(void **state)
{
    (void)state;
    scratch_file("sum.c", SUM);
    scratch_file("tool.py", "import sys\n\ndef main():\n    print('no C here')\n");
    run_shell("mkdir -p empty; head -c 5000 " SHIPPED " > cut.model; cp " SHIPPED " bent.model;"
              "printf oops | dd of=bent.model bs=1 seek=200000 conv=notrunc");
    assert_refused(run_shell("perfcast predict sum.c absent.c"), "absent.c: cannot open");
    assert_refused(run_shell("perfcast predict tool.py"), "not C");
    scratch_file("add.js", "function add(a, b) { return a + b; }\n");
    assert_refused(run_shell("perfcast predict add.js"), "looks like JavaScript");
    scratch_file("sizes.json", "{\"sizes\": [1, 2]}\n");
    assert_refused(run_shell("perfcast predict sizes.json"), "sizes.json: no functions found");
    assert_refused(run_shell("perfcast explain sizes.json"), "sizes.json: not a saved result");
    assert_int_equal(run_shell("cp sum.c sum.txt; perfcast predict sum.txt").status, 0);
    assert_refused(run_shell("printf 'a\\0b' > blob; perfcast predict blob"), "not a text file");
    assert_refused(run_shell("echo 'for (i = 0; i < n; i++) a[i] = i;' | perfcast predict -"),
                   "need a function around them");
    assert_refused(run_shell("perfcast predict empty"), "holds no .c or .h files");
    assert_refused(run_shell("perfcast predict sum.c --model cut.model"), "cut short");
    assert_refused(run_shell("perfcast predict sum.c --model bent.model"), "checksum");
    assert_refused(run_shell("perfcast predict sum.c --model sum.c"), "not a perfcast");
    assert_refused(run_shell("perfcast predict sum.c --function nope"), "no function named 'nope'");
    assert_refused(run_shell("perfcast predict sum.c > /dev/full"), "No space left");
    assert_refused(run_shell("perfcast predict sum.c -o sum.c"), "is also an input");
    assert_refused(run_shell("perfcast predict - -o sum.c < sum.c"), "is also an input");
    assert_refused(run_shell("perfcast predict sum.c --model cut.model -o cut.model"),
                   "is also an input");
    assert_refused(run_shell("perfcast predict -o sum.c tool.py"), "would overwrite the C file");
    assert_string_equal(read_text(scratch_path("sum.c")), SUM);
}

static void bad_usage_gives_one_line_and_exit_2(void **state)
{
    (void)state;
    assert_refused(run_shell("perfcast predict"), "name a C file");
    assert_refused(run_shell("perfcast predict a.c --fast"), "unknown option '--fast'");
    assert_refused(run_shell("perfcast predict a.c --format xml"), "takes text|json|csv");
    assert_refused(run_shell("perfcast predict a.c --source"), "unknown option '--source'");
    assert_refused(run_shell("perfcast predict a.c --func=f"), "unknown option '--func=f'");
    assert_refused(run_shell("perfcast predict a.c -foo"), "unknown option '-foo'");
    assert_refused(run_shell("perfcast predict a.c --verbose=1"), "--verbose takes no value");
    assert_refused(run_shell("perfcast predict a.c -O=7"), "not '7'");
    assert_refused(run_shell("perfcast predict a.c -o"), "-o needs FILE");
    assert_refused(run_shell("perfcast predict a.c --model"), "--model needs FILE");
    assert_refused(run_shell("perfcast guess"), "unknown command 'guess'");
    Run help = run_shell("perfcast predict --help");
    assert_int_equal(help.status, 0);
    assert_contains(help.out, "--function NAME");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_gets_shares_that_add_up),
        cmocka_unit_test(column_order_is_more_back_end_bound_than_row_order),
        cmocka_unit_test(what_compiles_is_forecast_from_its_machine_code),
        cmocka_unit_test(a_source_forecast_depends_on_its_function_alone),
        cmocka_unit_test(the_likely_hot_functions_come_first),
        cmocka_unit_test(the_level_comes_from_the_option_or_the_compiler_arguments),
        cmocka_unit_test(how_a_file_is_saved_or_passed_changes_nothing),
        cmocka_unit_test(macros_choose_the_definition),
        cmocka_unit_test(a_folder_goes_on_past_what_it_cannot_read),
        cmocka_unit_test(threads_and_neighbours_change_no_forecast),
        cmocka_unit_test(output_goes_to_a_file_and_has_colour_only_on_a_terminal),
        cmocka_unit_test(bad_input_gives_one_line_and_exit_2),
        cmocka_unit_test(bad_usage_gives_one_line_and_exit_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
