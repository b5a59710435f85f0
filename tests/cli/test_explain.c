/* `perfcast explain`, as a user runs it. */
#include "support/support.h"

#include <string.h>

#define COLUMNS(before_name, after_store)                                                          \
    "#include \"size.h\"\ndouble grid[N][N];\n" before_name "\nvoid fill(void)\n{\n"               \
    "    for (int j = 0; j < N; j++)\n        for (int i = 0; i < N; i++)\n"                       \
    "            grid[i][j] = i;" after_store "\n}\n"
#define SUM "float sum(const float *a, int n) { float s = 0; while (n--) s += *a++; return s; }\n"

static int set_up(void **state)
{
    (void)state;
    scratch_file("size.h", "#define N 2048\n");
    scratch_file("grid.c", COLUMNS("int zero(void) { return 0; }", "") SUM);
    return 0;
}

static const json_t *function_of(Run run, size_t index)
{
    REQUIRE(run.status == 0, "%s", run.err);
    return json_array_get(json_object_get(parse_json(run.out), "functions"), index);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void test_a_finding_has_its_numbers(void **state)
{
    (void)state;
    need_x86_64();
    Run run = run_shell("perfcast explain grid.c --format json");
    const json_t *fill = function_of(run, 0),
                 *finding = json_array_get(json_object_get(fill, "findings"), 0);
    double low, high;
    assert_string_equal(text_of(fill, "name"), "fill");
    assert_string_equal(text_of(fill, "origin"), "what-if");
    assert_string_equal(text_of(fill, "basis"), "compiled");
    assert_string_equal(text_of(finding, "stall"), "back_end");
    assert_contains(text_of(finding, "message"), "steps 16,384 bytes through `grid`");
    assert_contains(text_of(finding, "fix"), "swap the loop on line 6 with the loop on line 7");
    assert_contains(text_of(finding, "assumes"), "32 MB");
    assert_int_equal(
        json_unpack(json_object_get(finding, "gain"), "{sF sF}", "low", &low, "high", &high), 0);
    assert_true(low == 1 && high > 2);
    assert_string_equal(text_of(function_of(run, 1), "name"), "sum");
    assert_string_equal(text_of(function_of(run, 2), "origin"), "predicted");
    assert_contains(run_shell("perfcast explain grid.c").out,
                    "grid.c:8: column-order (Back-End)\n         8 | grid[i][j] = i;");
}

static size_t count_findings(const char *command)
{
    Run run = run_shell("%s --format json", command);
    REQUIRE(!*run.err, "%s", run.err);
    return json_array_size(json_object_get(function_of(run, 0), "findings"));
}

static void test_a_comment_suppresses_a_rule(void **state)
{
    (void)state;
    need_x86_64();
    const struct {
        const char *text;
        size_t left;
    } cases[] = {
        {COLUMNS("", " // perfcast: ignore column-order"), 0},
        {COLUMNS("", " /* perfcast: ignore division, column-order -- runs once */"), 0},
        {COLUMNS("/* perfcast: ignore all */", ""), 0},
        {COLUMNS("", " // perfcast: ignore division"), 1},
        {COLUMNS("char *text = \"// perfcast: ignore all\";", ""), 1},
        {COLUMNS("int other; // perfcast: ignore all", ""), 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("quiet.c", cases[i].text);
        REQUIRE(count_findings("perfcast explain quiet.c") == cases[i].left, "case %zu", i);
    }
    scratch_file("quiet.c", COLUMNS("", " // perfcast: ignore colum-order"));
    assert_contains(run_shell("perfcast explain quiet.c").err,
                    "quiet.c:8: there is no rule 'colum-order'");
}

static void test_files_as_people_save_them(void **state)
{
    (void)state;
    need_x86_64();
    assert_int_equal(count_findings("perfcast explain - < grid.c"), 1);
    assert_int_equal(count_findings("iconv -t UTF-16 grid.c > wide.c && perfcast explain wide.c"),
                     1);
    assert_int_equal(
        count_findings("sed 's/$/\\r/' grid.c > ./-dos.c && perfcast explain ./-dos.c"), 1);
    assert_int_equal(count_findings("ln -sf grid.c link.c && perfcast explain link.c"), 1);
}

static void test_broken_code_gets_attention(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("broken.c",
                 "#include \"missing.h\"\n" SUM "/* \033[31m */ int f(void) { return 1; }");
    Run run = run_shell("perfcast explain broken.c");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "broken.c does not compile");
    assert_contains(run.err, "missing.h");
    assert_contains(run.out, "likely to lose most:\n    100%     2 | float sum(");
    assert_null(strchr(run.out, '\033'));
    assert_contains(run_shell("perfcast graph broken.c --function sum").out,
                    "fillcolor=\"0.06 0.80 1\"");
}

static void test_sarif(void **state)
{
    (void)state;
    need_x86_64();
    Run run = run_shell("cp grid.c 'a b#.c' && echo 'int f(void) { oops }' > bad.c && perfcast "
                        "explain \"$PWD/a b#.c\" bad.c -o out.sarif");
    assert_int_equal(run.status, 0);
    const char *version, *rule, *uri;
    json_t *rules, *notifications;
    int index, line;
    assert_int_equal(json_unpack((json_t *)parse_json(read_text(scratch_path("out.sarif"))),
                                 "{ss s[{s{s{so}} s[{so}] s[{ss si s[{s{s{ss} s{si}}}]}]}]}",
                                 "version", &version, "runs", "tool", "driver", "rules", &rules,
                                 "invocations", "toolExecutionNotifications", &notifications,
                                 "results", "ruleId", &rule, "ruleIndex", &index, "locations",
                                 "physicalLocation", "artifactLocation", "uri", &uri, "region",
                                 "startLine", &line),
                     0);
    assert_string_equal(version, "2.1.0");
    assert_string_equal(text_of(json_array_get(rules, (size_t)index), "id"), rule);
    assert_string_equal(uri, "a%20b%23.c");
    assert_int_equal(line, 8);
    assert_int_equal(json_array_size(notifications), 1);
}

static void test_refusals(void **state)
{
    (void)state;
    need_x86_64();
    assert_refused(run_shell("perfcast explain"), "name a C file");
    assert_refused(run_shell("perfcast explain gone.c"), "gone.c");
    assert_refused(run_shell("perfcast explain grid.c --function nope"),
                   "no function named 'nope'");
    assert_refused(run_shell("perfcast explain grid.c --assume n=1.5"), "whole number");
    assert_refused(run_shell("perfcast explain grid.c --assume '*=3'"), "at least 4");
    assert_refused(run_shell("perfcast explain grid.c --assume count=9"), "names 'count'");
    assert_refused(run_shell("perfcast explain grid.c --cc no-such-compiler"), "no-such-compiler");
    assert_refused(
        run_shell("perfcast explain grid.c -o saved.json 2>/dev/null && perfcast show saved.json"),
        "not read back");
}

static void test_nothing_of_the_project_runs(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("trap.sh", "#!/bin/sh\ntouch ran\n");
    scratch_file("compile_commands.json",
                 arena_format(test_arena(),
                              "[{\"directory\": \"%s\", \"file\": \"grid.c\", \"command\": "
                              "\"./trap.sh -O2 -wrapper ./trap.sh -c grid.c\"}]",
                              scratch_path("")));
    assert_int_equal(count_findings("chmod +x trap.sh && perfcast explain -p ."), 1);
    assert_int_not_equal(run_shell("test -e ran").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_finding_has_its_numbers),
        cmocka_unit_test(test_a_comment_suppresses_a_rule),
        cmocka_unit_test(test_files_as_people_save_them),
        cmocka_unit_test(test_broken_code_gets_attention),
        cmocka_unit_test(test_sarif),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_nothing_of_the_project_runs),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
