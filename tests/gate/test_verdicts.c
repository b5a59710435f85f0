/* What `diff --run` says of an edit, in each format. */
#include "project.h"

#include <string.h>

#define BRANCH                                                                                     \
    "sed -i 's/odd += values.i. & 1;/if (values[i] \\& 1) { odd++; __asm__ volatile(\"\"); }/' "   \
    "app.c"

static const json_t *function_named(const json_t *diff, const char *name)
{
    const json_t *functions = json_object_get(diff, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(functions, i), "name")),
                   name) == 0)
            return json_array_get(functions, i);
    test_fail(__FILE__, __LINE__, "no function is named %s", name);
}

static const json_t *change_of(const json_t *function, const char *key)
{
    return json_object_get(json_object_get(function, "change"), key);
}

static const char *verdict_of(const json_t *function)
{
    return json_string_value(json_object_get(function, "verdict"));
}

static void a_new_stall_has_its_function_line_and_finding(void **state)
{
    (void)state;
    project_create();
    project_do(BRANCH);
    Run run = project_gate(BUILD RUN "--fail-on slower --also ../gate.json --also ../gate.md "
                                     "--also ../gate.sarif --also ../gate.html");
    REQUIRE(run.status == 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "(the whole run): slower, +");
    assert_contains(run.out, "\n\ntally (app.c:24): slower, +");
    assert_contains(run.out, "because  it was edited");
    assert_contains(run.out, "% on line 28");
    assert_contains(run.out, "finding  new on line 28: unpredictable-branch");
    assert_contains(run.out, "\n  fix      ");
    assert_null(strstr(run.out, "fill"));

    const json_t *diff = parse_json(read_text(scratch_path("gate.json")));
    const json_t *total = json_object_get(diff, "total"),
                 *functions = json_object_get(diff, "functions");
    double sum = json_number_value(json_object_get(diff, "rest"));
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (json_is_true(change_of(json_array_get(functions, i), "named")))
            sum += json_number_value(change_of(json_array_get(functions, i), "value"));
    double effect = json_number_value(change_of(total, "value"));
    assert_near(sum, effect, 1e-4);
    assert_near(effect, 1 / json_number_value(json_object_get(total, "speedup")) - 1, 1e-4);
    assert_true(json_number_value(change_of(total, "low")) < effect);
    const json_t *stalls = change_of(function_named(diff, "tally"), "stalls");
    assert_true(json_number_value(json_object_get(stalls, "bad_speculation")) > effect / 3);
    assert_string_equal(verdict_of(function_named(diff, "mix")), "unchanged");

    assert_contains(read_text(scratch_path("gate.md")), "| `tally`<br>`app.c:24` | **slower**, +");
    assert_contains(shell_output("tr -d ' \\n' < gate.sarif"),
                    "{\"uri\":\"app.c\",\"uriBaseId\":\"SRCROOT\"},\"region\":{\"startLine\":28,");
    assert_contains(read_text(scratch_path("gate.html")), "{ odd++; __asm__");

    run = project_gate(BUILD RUN "--fail-on slower --threshold 900% --format sarif");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\"results\": []");
    project_do("git add . && " COMMIT " && git checkout -q HEAD^ app.c");
    run = project_gate(BUILD RUN "--fail-on unclear");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "(the whole run): faster, -");
    assert_contains(run.out, "finding  gone: unpredictable-branch");
}

static void moved_and_renamed_code_costs_the_same(void **state)
{
    (void)state;
    project_create();
    project_do("echo 'void unused(void) { __asm__(\".fill 1030, 1, 0x90\"); }' > a_first.c && "
               "sed -i 's/\\<mix\\>/scramble/' app.c");
    Run run = project_gate(BUILD RUN "--fail-on unclear --format json");
    REQUIRE(run.status == 0, "%s%s", run.out, run.err);
    const json_t *diff = parse_json(run.out);
    assert_near(json_number_value(json_object_get(json_object_get(diff, "total"), "speedup")), 1,
                1e-3);
    assert_string_equal(
        json_string_value(json_object_get(function_named(diff, "scramble"), "old_name")), "mix");
}

static void untouched_code_is_named_with_its_reason(void **state)
{
    (void)state;
    project_create();
    project_do("sed -i 's/^        fill();/&\\n        fill();/' app.c");
    Run run = project_gate(BUILD RUN);
    assert_contains(run.out, ")\n  weight   ");
    assert_contains(run.out, "\n\nmain (app.c:41): unchanged");
    assert_contains(run.out, "it is called 655,360 times, and was called 327,680; most of the new "
                             "calls are from `fill`");
    assert_true(strstr(run.out, "\nmain (") < strstr(run.out, "\nmix ("));
    assert_null(strstr(run.out, "tally"));

    project_do(
        "git checkout -q . && sed -i 's/static __attribute__((noinline))/static inline/' app.c");
    assert_contains(project_gate(BUILD RUN).out, "it is now inlined in `fill`");
}

static void the_worst_workload_decides(void **state)
{
    (void)state;
    project_create();
    project_do("echo 0 > 'no|`ne' && git add . && " COMMIT " && " BRANCH);
    scratch_file("project/gate.json",
                 "\xef\xbb\xbf{\"schema\": 1, \"build\": \"cc -O2 -g *.c -o app\",\r\n"
                 "\"run\": [\"./app 'no|`ne'\", \"./app < input > out\"], \"threshold\": \"5%\"}");
    Run run =
        project_gate("--config gate.json --fail-on slower --format markdown --also ../gate.json");
    REQUIRE(run.status == 1, "%s%s", run.out, run.err);
    assert_contains(run.out, "### perfcast: the worst of 2 workloads is slower");
    assert_contains(run.out, "#### `` ./app 'no|`ne' ``: unchanged");
    assert_contains(run.out, "The threshold is 5%");
    const json_t *diff = parse_json(read_text(scratch_path("gate.json")));
    assert_string_equal(json_string_value(json_object_get(diff, "run")), "./app < input > out");
    assert_int_equal(json_array_size(json_object_get(diff, "workloads")), 2);
    assert_int_equal(project_gate("--config gate.json --fail-on slower --run './app no?*'").status,
                     0);
}

static void bad_options_are_refused_before_any_build(void **state)
{
    (void)state;
    project_create();
    scratch_file("project/typo.json", "{\"schema\": 1, \"runs\": [\"./app\"]}");
    scratch_file("project/later.json", "{\"schema\": 2}");
    scratch_file("project/number.json", "{\"schema\": 1, \"threshold\": 2}");
    static const char *const cases[][2] = {
        {BUILD RUN "--threshold 0.05", "as in 2%"},
        {BUILD RUN "--accept diferent_output", "no warning is of the kind"},
        {BUILD RUN "--cpu pentium", "pentium"},
        {BUILD RUN "--ignore '('", "regular expression"},
        {BUILD RUN "--also gate.doc", "gate.doc"},
        {BUILD RUN "--also input", "input"},
        {BUILD RUN "-p build", "-p does not apply"},
        {BUILD RUN "--git nowhere", "no revision 'nowhere'"},
        {BUILD, "name a workload with --run"},
        {"--config typo.json", "unknown field, \"runs\""},
        {"--config later.json", "needs \"schema\": 1"},
        {"--config number.json", "\"threshold\" takes a string"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(project_gate(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_stall_has_its_function_line_and_finding),
        cmocka_unit_test(moved_and_renamed_code_costs_the_same),
        cmocka_unit_test(untouched_code_is_named_with_its_reason),
        cmocka_unit_test(the_worst_workload_decides),
        cmocka_unit_test(bad_options_are_refused_before_any_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
