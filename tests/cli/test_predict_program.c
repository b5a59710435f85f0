/* `predict` of a linked program, and `predict` and `explain` of a whole build. */
#include "support/support.h"

#include <string.h>

#define SUM(name, start)                                                                           \
    "double " name "(const double *v, int n)\n"                                                    \
    "{\n"                                                                                          \
    "    double s = " start ";\n"                                                                  \
    "    for (int i = 0; i < n; i++)\n"                                                            \
    "        s += v[i] * v[i];\n"                                                                  \
    "    return s;\n"                                                                              \
    "}\n"

static const char *entry_for(const char *file)
{
    return arena_format(
        test_arena(),
        "{\"directory\": \"%1$s\", \"command\": \"gcc -O2 -c %2$s\", \"file\": \"%2$s\"}",
        scratch_path("app"), file);
}

static int write_project(void **state)
{
    (void)state;
    scratch_file("app/sums.c", SUM("brief", "1") SUM("busy", "2") SUM("unused", "3"));
    scratch_file("app/main.c", "#include <stdlib.h>\n"
                               "double brief(const double *, int), busy(const double *, int);\n"
                               "int main(int count, char **words)\n"
                               "{\n"
                               "    int n = atoi(words[count - 1]);\n"
                               "    double *v = calloc(n + 15, sizeof *v), all = brief(v, 15);\n"
                               "    for (int i = 0; i < n; i++)\n"
                               "        for (int j = 0; j < n; j++)\n"
                               "            all += busy(v, n);\n"
                               "    return all > 0;\n"
                               "}\n");
    scratch_file("app/compile_commands.json",
                 arena_format(test_arena(), "[%s, %s]", entry_for("sums.c"), entry_for("main.c")));
    return 0;
}

static const json_t *result_of(const char *command)
{
    need_x86_64();
    return parse_json(
        shell_output(arena_format(test_arena(), "cd app && %s --format json", command)));
}

static size_t place_of(const json_t *result, const char *name)
{
    const json_t *functions = json_object_get(result, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(functions, i), "name")),
                   name) == 0)
            return i;
    test_fail(__FILE__, __LINE__, "%s has no forecast", name);
}

static const json_t *field_of(const json_t *result, const char *name, const char *key)
{
    return json_object_get(
        json_array_get(json_object_get(result, "functions"), place_of(result, name)), key);
}

static double retiring_of(const json_t *result, const char *name)
{
    return json_number_value(json_object_get(field_of(result, name, "shares"), "retiring"));
}

static void a_program_is_forecast_without_its_source(void **state)
{
    (void)state;
    const json_t *result = result_of("cp sums.c gone.c && gcc -O2 -g -o app gone.c main.c && "
                                     "rm gone.c && perfcast predict app");
    assert_int_equal(json_array_size(json_object_get(result, "functions")), 4);
    assert_string_equal(json_string_value(json_object_get(result, "level")), "O2");
    assert_string_equal(json_string_value(field_of(result, "busy", "file")), "gone.c");
    assert_string_equal(json_string_value(field_of(result, "busy", "basis")), "compiled");
    assert_int_equal(json_integer_value(field_of(result, "busy", "line")), 8);
    assert_true(place_of(result, "busy") < place_of(result, "brief"));
    assert_true(place_of(result, "brief") < place_of(result, "unused"));
    result = result_of("gcc -g -o slow sums.c main.c && perfcast predict slow --function busy");
    assert_int_equal(json_array_size(json_object_get(result, "functions")), 1);
    assert_string_equal(json_string_value(json_object_get(result, "level")), "O0");
}

static void a_library_is_joined_to_its_program(void **state)
{
    (void)state;
    const json_t *result = result_of("gcc -O2 -g -shared -fPIC -o sums.so sums.c && "
                                     "gcc -O2 -g -o user main.c ./sums.so && "
                                     "perfcast predict user sums.so");
    assert_true(place_of(result, "busy") < place_of(result, "unused"));
    assert_string_equal(json_string_value(field_of(result, "main", "file")), "main.c");
}

static void the_standard_library_of_cxx_counts_for_its_user(void **state)
{
    (void)state;
    scratch_file(
        "app/grid.cpp",
        "#include <vector>\n"
        "namespace maps { struct Grid {\n"
        "    std::vector<int> cells;\n"
        "    long total() const { long s = 0; for (int c : cells) s += c % 3; return s; }\n"
        "}; }\n"
        "int main(int n, char **) { return maps::Grid{std::vector<int>(n, n)}.total(); }\n");
    const json_t *result = result_of("g++ -O2 -g -o grid grid.cpp && perfcast predict grid");
    assert_int_equal(json_integer_value(field_of(result, "maps::Grid::total() const", "line")), 4);
    assert_int_equal(json_array_size(json_object_get(result, "functions")), 2);
}

static void what_cannot_be_forecast_is_named(void **state)
{
    (void)state;
    result_of("gcc -O2 -o bare sums.c main.c && gcc -O2 -g -o app sums.c main.c && "
              "head -c 3000 app > cut && perfcast predict app");
    assert_refused(run_shell("perfcast predict app/bare"), "app/bare: has no debug information");
    assert_refused(run_shell("perfcast predict app/cut"), "app/cut: cut short");
    assert_refused(run_shell("perfcast predict app/app app/main.c"),
                   "main.c: is not a linked file");
    assert_refused(run_shell("perfcast predict app/app --source-only"), "is compiled already");
    assert_refused(run_shell("perfcast predict app/app -p app"), "takes no -p");
    assert_refused(run_shell("perfcast predict app/app --function absent"), "named 'absent'");
    assert_refused(run_shell("perfcast predict app/app --model '" PROJECT_ROOT
                             "/tests/formats/data/v1/models/forecast.model'"),
                   "cannot forecast without source");
}

static void a_build_places_a_file_in_its_program(void **state)
{
    (void)state;
    const json_t *whole = result_of("perfcast predict -p . sums.c");
    const json_t *alone = result_of("perfcast predict -p . sums.c --scope file");
    assert_int_equal(json_array_size(json_object_get(whole, "functions")), 3);
    assert_true(place_of(whole, "busy") < place_of(whole, "brief"));
    assert_true(place_of(whole, "brief") < place_of(whole, "unused"));
    assert_true(retiring_of(whole, "busy") != retiring_of(alone, "busy"));
}

static void each_file_is_compiled_once_and_then_cached(void **state)
{
    (void)state;
    need_x86_64();
    const char *command =
        "cd app && XDG_CACHE_HOME=$PWD/cache PERFCAST_CACHE_MB=10 perfcast predict "
        "-p . --verbose 2> log && grep -c -- '-gz=none' log";
    Run first = run_shell("%s", command), second = run_shell("%s", command);
    assert_contains(first.out, "\n2\n");
    assert_contains(second.out, "\n0\n");
    assert_memory_equal(first.out, second.out, strlen(first.out) - 2);
}

static void explain_takes_a_size_from_the_callers(void **state)
{
    (void)state;
    const json_t *whole = result_of("perfcast explain -p . sums.c");
    assert_string_equal(json_string_value(field_of(whole, "brief", "assumes")), "n = 15");
    assert_string_equal(json_string_value(field_of(whole, "busy", "assumes")), "n = 4,194,304");
    const json_t *alone = result_of("perfcast explain -p . sums.c --scope file");
    assert_string_equal(json_string_value(field_of(alone, "brief", "assumes")), "n = 4,194,304");
    const json_t *told = result_of("perfcast explain -p . sums.c --assume n=100");
    assert_string_equal(json_string_value(field_of(told, "brief", "assumes")), "n = 100");
}

static void explain_leaves_out_what_the_forecast_calls_cold(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("app/real/usage.c",
                 "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                 "void print_usage(char *name)\n"
                 "{\n"
                 "    for (size_t i = 0; i < strlen(name); i++)\n"
                 "        name[i] |= 32;\n"
                 "    fprintf(stderr, \"usage: %s N\\n\", name);\n"
                 "    exit(2);\n"
                 "}\n");
    scratch_file("app/real/compile_commands.json",
                 arena_format(test_arena(), "[%s, %s, %s]", entry_for("sums.c"),
                              entry_for("main.c"), entry_for("real/usage.c")));
    const json_t *forecast = result_of("perfcast predict -p real"),
                 *usual = result_of("perfcast explain -p real"),
                 *all = result_of("perfcast explain -p real --all"), *function;
    size_t i, kept = 0, dropped = 0;
    json_array_foreach(json_object_get(all, "functions"), i, function) {
        const char *name = json_string_value(json_object_get(function, "name"));
        size_t findings = json_array_size(json_object_get(function, "findings"));
        bool is_hot = json_number_value(field_of(forecast, name, "cost")) >= 0.22;
        assert_int_equal(json_array_size(field_of(usual, name, "findings")), is_hot ? findings : 0);
        *(is_hot ? &kept : &dropped) += findings;
    }
    REQUIRE(kept > 0 && dropped > 0, "%zu are kept and %zu dropped", kept, dropped);
    assert_contains(
        run_shell("perfcast explain -p app/real").err,
        arena_format(test_arena(), "%zu finding(s) are in code that is unlikely", dropped));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_forecast_without_its_source),
        cmocka_unit_test(a_library_is_joined_to_its_program),
        cmocka_unit_test(the_standard_library_of_cxx_counts_for_its_user),
        cmocka_unit_test(what_cannot_be_forecast_is_named),
        cmocka_unit_test(a_build_places_a_file_in_its_program),
        cmocka_unit_test(each_file_is_compiled_once_and_then_cached),
        cmocka_unit_test(explain_takes_a_size_from_the_callers),
        cmocka_unit_test(explain_leaves_out_what_the_forecast_calls_cold),
    };
    return cmocka_run_group_tests(tests, write_project, NULL);
}
