/* A run's findings, in each place that shows them. */
#include "support/measured_runs.h"

#include "records/json.h"

#include <string.h>

/* `spread` divides in a hot loop, and `unused` walks down columns but never runs. */
#define PROGRAM                                                                                    \
    "int grid[2048][2048];\n"                                                                      \
    "void unused(void)\n"                                                                          \
    "{\n"                                                                                          \
    "    for (int c = 0; c < 2048; c++)\n"                                                         \
    "        for (int r = 0; r < 2048; r++)\n"                                                     \
    "            grid[r][c] = r + c;\n"                                                            \
    "}\n"                                                                                          \
    "unsigned long buckets = 1021, counts[1024];\n"                                                \
    "__attribute__((noinline)) void spread(unsigned long n)\n"                                     \
    "{\n"                                                                                          \
    "    for (unsigned long i = 0; i < n; i++)\n"                                                  \
    "        counts[i * i % buckets]++;\n"                                                         \
    "}\n"                                                                                          \
    "int main(int count) { spread(count * 300000UL); }\n"

#define assert_lacks(text, part) REQUIRE(!strstr(text, part), "unwanted \"%s\" in %s", part, text)

/* Measures it once, and puts its source back as it was. */
static const char *prepare(void)
{
    static const char *report;
    need_tracer();
    if (!report) {
        scratch_file("a.c", PROGRAM);
        report = shell_output("cp -p a.c first && gcc -O2 -g a.c -o a && "
                              "perfcast measure --save --trace a.trace -- ./a 2>&1 && cp "
                              ".perfcast/measurement.json run.json");
    }
    shell_output("cp -p first a.c");
    return report;
}

static const json_t *function_in(const json_t *result, const char *name)
{
    size_t index;
    json_t *function;
    json_array_foreach(json_object_get(result, "functions"), index, function)
        if (strcmp(json_string_value(json_object_get(function, "name")), name) == 0)
            return function;
    test_fail(__FILE__, __LINE__, "there is no function %s", name);
}

static json_t *first_finding(const char *command, const char *function)
{
    return json_array_get(
        json_object_get(function_in(parse_json(shell_output(command)), function), "findings"), 0);
}

static void measure_ends_with_the_best_finding(void **state)
{
    (void)state;
    const char *report = prepare(),
               *finding = strstr(report, "  a.c:12: division (Back-End), in spread\n");
    REQUIRE(finding && finding > strstr(report, "exit status"), "%s", report);
    assert_contains(finding, "12 | counts[i * i % buckets]++;");
    assert_contains(finding, "faster, for the whole run\n    evidence observed\n");
    assert_contains(report, shell_output("perfcast show run.json"));
}

static void explain_reads_a_saved_run(void **state)
{
    (void)state;
    prepare();
    assert_contains(shell_output("perfcast explain run.json"), "a.c:12: division");
    assert_string_equal(shell_output("perfcast explain .perfcast"),
                        shell_output("perfcast explain run.json"));
    const char *one = shell_output("perfcast explain run.json --function spread");
    assert_contains(one, "div: 300,000 times");
    assert_contains(one, "1,021");
    assert_lacks(shell_output("perfcast explain run.json --function main"), "division");

    const char *evidence;
    double low, high;
    assert_int_equal(json_unpack(first_finding("perfcast explain run.json --format json", "spread"),
                                 "{ss s{sF sF}}", "evidence", &evidence, "program_gain", "low",
                                 &low, "high", &high),
                     0);
    assert_string_equal(evidence, "observed");
    assert_true(1.1 < low && low < high && 1 - 1 / high <= 3 * (1 - 1 / low));

    const char *sarif = shell_output("perfcast explain run.json --format sarif");
    assert_contains(sarif, "\"uri\": \"a.c\"");
    assert_contains(sarif, "\"evidence\": \"observed\"");
    assert_contains(shell_output("perfcast explain run.json --format html"),
                    "faster, for the whole run");
}

static void a_runs_findings_follow_their_lines(void **state)
{
    (void)state;
    prepare();
    shell_output("sed -i '1i /* one */\\n/* two */' a.c");
    const char *text = shell_output("perfcast explain run.json");
    assert_contains(text, "a.c:14: division");
    assert_contains(text, "14 | counts[");
    const char *sarif = shell_output("perfcast explain run.json --format sarif");
    assert_contains(sarif, "\"startLine\": 14");
    assert_contains(sarif, "in which this was line 12");
    shell_output("sed -i 's/i \\* i/i/' a.c");
    assert_contains(shell_output("perfcast explain run.json --format sarif"), "edited since");
}

static void a_saved_trace_gives_the_same_findings_and_data(void **state)
{
    (void)state;
    prepare();
    shell_output("perfcast measure --replay a.trace -o again.json");
    assert_string_equal(
        shell_output(
            "perfcast explain again.json --function spread; perfcast show again.json --by data"),
        shell_output(
            "perfcast explain run.json --function spread; perfcast show run.json --by data"));
}

static void stalls_are_shown_by_data(void **state)
{
    (void)state;
    need_tracer();
    compile_program("-O2 -g -pthread", PROJECT_ROOT "/tests/explain/data/causes.c", "causes");
    shell_output("perfcast measure -o data.json -- ./causes sparse-fields");
    const char *table = shell_output("perfcast show data.json --by data");
    assert_contains(table, "allocated by sparse_fields (causes.c:");
    assert_contains(table, ".amount");
    assert_contains(table, "Layout: put");
    assert_contains(shell_output("perfcast show data.json --by data --format csv"),
                    "\nfield,order,amount,,0,0,248,8,");
    assert_refused(run_shell("perfcast measure --by data --no-findings -- ./causes x"),
                   "--by data needs");
}

static void a_run_without_facts_is_refused(void **state)
{
    (void)state;
    prepare();
    shell_output("perfcast measure --no-findings -o bare.json -- ./a");
    assert_lacks(shell_output("perfcast show bare.json"), "division");
    assert_refused(run_shell("perfcast explain bare.json"), "no observed facts");
    assert_refused(run_shell("perfcast show bare.json --by data"), "no observed facts");
    assert_refused(
        run_shell("perfcast explain " PROJECT_ROOT "/tests/formats/data/v1/results/run.json"),
        "measure again");
    assert_refused(run_shell("perfcast explain run.json --assume cached"),
                   "--assume is for source files");
    assert_refused(run_shell("perfcast explain run.json --function absent"),
                   "no function called 'absent'");
    assert_refused(
        run_shell(
            "sed 's/\"division\"/\"unheard\"/' run.json > odd.json; perfcast explain odd.json"),
        "findings");
    assert_refused(run_shell("sed 's/\"facts_version\": 1/\"facts_version\": 2/' run.json > "
                             "odd.json; perfcast explain odd.json"),
                   "facts_version");
}

static void source_takes_the_saved_runs_findings(void **state)
{
    (void)state;
    prepare();
    const char *text = shell_output("perfcast explain a.c");
    assert_contains(text, "a.c:12: division");
    assert_contains(text, "evidence observed");
    assert_lacks(text, "unused");
    assert_lacks(shell_output("perfcast explain a.c --all"), "column-order");
    const char *alone =
        shell_output("mkdir -p apart/.git && cp a.c apart && cd apart && perfcast explain a.c");
    assert_contains(alone, "column-order");
    assert_contains(alone, "what-if: ");
    assert_lacks(alone, "observed");
}

static void a_finding_follows_its_line_until_the_code_changes(void **state)
{
    (void)state;
    prepare();
    shell_output("sed -i -e '1i /* a title */' -e '11i /* each */' a.c");
    assert_contains(shell_output("perfcast explain a.c | grep -A7 a.c:14:"), "evidence observed");
    assert_lacks(shell_output("perfcast explain run.json"), "12 |");

    shell_output("sed -i 's|buckets\\]++;|& // perfcast: ignore division|' a.c");
    assert_lacks(shell_output("perfcast explain a.c"), ": division");
    assert_lacks(shell_output("perfcast explain run.json"), ": division");

    prepare();
    shell_output("sed -i 's/i \\* i/i * 7/; s/r + c/r - c/' a.c");
    const char *edited = shell_output("perfcast explain a.c");
    assert_lacks(edited, "observed");
    assert_contains(edited, "column-order");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measure_ends_with_the_best_finding),
        cmocka_unit_test(explain_reads_a_saved_run),
        cmocka_unit_test(a_runs_findings_follow_their_lines),
        cmocka_unit_test(a_saved_trace_gives_the_same_findings_and_data),
        cmocka_unit_test(stalls_are_shown_by_data),
        cmocka_unit_test(a_run_without_facts_is_refused),
        cmocka_unit_test(source_takes_the_saved_runs_findings),
        cmocka_unit_test(a_finding_follows_its_line_until_the_code_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
