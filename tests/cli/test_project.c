/* A project's .perfcast folder: its saved measurement, and its own model. */
#include "base/buffer.h"
#include "support/support.h"

#include <string.h>

enum { FUNCTIONS = 24 };

static const json_t *first_function(const char *command)
{
    return json_array_get(json_object_get(parse_json(shell_output(command)), "functions"), 0);
}

static void a_saved_run_stands_beside_the_forecast_until_the_function_changes(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("app/src/main.c",
                 "long unused(long *v, int n) { long s = 0; while (n--) s += v[v[n]]; return s; }\n"
                 "int main(void) { for (volatile int i = 0; i < 3000000; i++) continue; }\n");
    shell_output(
        "cd app && mkdir .git && gcc -O2 -g src/main.c -o app && perfcast measure -- ./app &&"
        "test ! -e .perfcast && cd src && perfcast measure --backend simulated --save -- ../app &&"
        "cd ../.. && test -f app/.perfcast/measurement.json && mv app moved &&"
        "sed -i '1i /* a comment */' moved/src/main.c");
    const json_t *function = first_function("perfcast predict moved --format json");
    assert_string_equal(json_string_value(json_object_get(function, "name")), "main");
    assert_string_equal(json_string_value(json_object_get(function, "origin")), "predicted");
    const json_t *measurement = json_object_get(function, "measurement");
    assert_string_equal(json_string_value(json_object_get(measurement, "origin")), "simulated");
    assert_true(json_number_value(json_object_get(measurement, "weight")) > 0.5);
    assert_contains(shell_output("perfcast predict moved"), "\n  simulated, ");
    assert_contains(shell_output("perfcast explain moved"), "in the saved run (simulated)");
    shell_output("perfcast predict moved > direct && perfcast predict moved -o saved.json &&"
                 "perfcast show saved.json | cmp - direct");

    assert_null(
        strstr(shell_output("sed -i s/3000000/4/ moved/src/main.c && perfcast predict moved"),
               "simulated, "));
}

static void a_damaged_folder_costs_only_a_warning(void **state)
{
    (void)state;
    scratch_file("bent/a.c", "int one(void) { return 1; }\n");
    scratch_file("bent/.perfcast/measurement.json", "{");
    scratch_file("bent/.perfcast/forecast.model", "not a model at all, whatever its name says");
    Run run = run_shell("perfcast predict bent/a.c");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "using the shipped model");
    assert_contains(run.err, "`measure --save` replaces it");
    assert_contains(run.out, "\none ");
    run = run_shell("perfcast graph bent/a.c --function one");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "using the shipped model");
    assert_contains(run.out, "digraph");
}

/* On this made-up CPU every function is Front-End Bound. */
static void write_project(const char *name, int count)
{
    Buffer code = {0}, export = {0};
    buffer_put(&export,
               "Function,Source File,Retiring,Front-End Bound,Bad Speculation,Back-End Bound\n");
    for (int i = 0; i < count; i++) {
        buffer_format(&code, "int f%d(int *v, int n) { %s (n-- > %d) v[0] += v[n]; return *v; }\n",
                      i, i % 2 ? "while" : "if", i);
        buffer_format(&export, "f%d,code.c,10%%,80%%,5%%,5%%\n", i);
    }
    scratch_file(arena_format(test_arena(), "%s/code.c", name), buffer_text(&code));
    scratch_file(arena_format(test_arena(), "%s/vtune.csv", name), buffer_text(&export));
    buffer_free(&code);
    buffer_free(&export);
}

static double front_end(const char *arguments)
{
    const json_t *function = first_function(
        arena_format(test_arena(), "perfcast predict --format json --function f1 %s", arguments));
    return json_number_value(json_object_get(json_object_get(function, "shares"), "front_end"));
}

static void an_adapted_model_is_picked_up_at_the_level_that_it_learned(void **state)
{
    (void)state;
    need_x86_64();
    write_project("odd", FUNCTIONS);
    double before = front_end("odd");
    const char *out = shell_output("cd odd && perfcast train --from vtune.csv --cpu Oddity");
    assert_contains(out, "on 24 functions (24 compiled)");
    assert_contains(out, ".perfcast/forecast.model");
    assert_true(front_end("odd") > before + 0.05);
    out = shell_output("perfcast predict odd");
    assert_contains(out, "on Oddity");
    assert_contains(out, "this project's own");
    assert_contains(out, "against imported runs");
    Run run = run_shell("perfcast predict odd -O0");
    assert_contains(run.err, "not trained on labels for -O0; using the shipped model");
    assert_contains(run.out, "skylake-server");
}

static void with_no_gain_the_old_model_stays(void **state)
{
    (void)state;
    write_project("known", FUNCTIONS);
    shell_output(
        "cd known && mkdir .perfcast && perfcast predict code.c --source-only --format csv |"
        "awk -F, 'NR > 1 { print $2 \",code.c,\" 100 * $7 \"%,\" 100 * $8 \"%,\" 100 * $9 \"%,\" "
        "100 * $10 \"%\" }' > rows && (head -1 vtune.csv; cat rows) > same.csv &&"
        "echo old > .perfcast/forecast.model");
    assert_contains(
        shell_output("cd known && perfcast train --from same.csv --cpu X --source-only"),
        "the old model stays");
    assert_string_equal(read_text(scratch_path("known/.perfcast/forecast.model")), "old\n");
}

static void what_cannot_be_learned_from_is_refused(void **state)
{
    (void)state;
    write_project("few", 3);
    assert_refused(run_shell("cd few && perfcast train --from vtune.csv --source-only"), "--cpu");
    assert_refused(run_shell("cd few && perfcast train --from vtune.csv --cpu X --source-only"),
                   "only 3 function(s)");
    assert_refused(
        run_shell("cd few && perfcast predict code.c --source-only -o guess.json 2>/dev/null &&"
                  "perfcast train --from guess.json --source-only"),
        "a forecast cannot be a label");
    assert_int_not_equal(run_shell("test -e few/.perfcast").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_run_stands_beside_the_forecast_until_the_function_changes),
        cmocka_unit_test(a_damaged_folder_costs_only_a_warning),
        cmocka_unit_test(an_adapted_model_is_picked_up_at_the_level_that_it_learned),
        cmocka_unit_test(with_no_gain_the_old_model_stays),
        cmocka_unit_test(what_cannot_be_learned_from_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
