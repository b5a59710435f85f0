/* The rules, on the cases of data/rules.c. */
#include "records/finding.h"
#include "support/support.h"

#include <string.h>

#define CASES PROJECT_ROOT "/tests/explain/data/rules.c"

static const char *explain(const char *options)
{
    Run run = run_shell("perfcast explain '" CASES "' --format json %s", options);
    REQUIRE(run.status == 0, "%s", run.err);
    const char *found = " ";
    size_t i, j;
    json_t *function, *finding;
    json_array_foreach(json_object_get(parse_json(run.out), "functions"), i, function)
        json_array_foreach(json_object_get(function, "findings"), j, finding)
            found = arena_format(test_arena(), "%s%d:%s ", found,
                                 (int)json_integer_value(json_object_get(finding, "line")),
                                 json_string_value(json_object_get(finding, "rule")));
    return found;
}

/* From GCC 15 on, -O2 vectorizes loops of any length, and then there is nothing to find. */
static bool is_vectorized_after_all(const char *mark, int line)
{
    return strcmp(mark, "// finds not-vectorized") == 0 &&
           run_shell("gcc -O2 -fopt-info-vec -S -o /dev/null '" CASES "' 2>&1 | "
                     "grep -q ':%d:.*loop vectorized'",
                     line - 1)
                   .status == 0;
}

static void test_each_marked_line_and_no_other(void **state)
{
    (void)state;
    need_x86_64();
    char *found = arena_string(test_arena(), explain("--cc gcc")),
         *rest = arena_string(test_arena(), read_text(CASES));
    uint32_t rules = 0;
    int missing = 0;
    for (int line = 1; rest; line++) {
        const char *mark = strstr(strsep(&rest, "\n"), "// finds ");
        if (!mark)
            continue;
        const char *wanted =
            arena_format(test_arena(), " %d:%s ", line, mark + strlen("// finds "));
        char *place = strstr(found, wanted);
        rules |= 1U << rule_find(mark + strlen("// finds "));
        if (place)
            memset(place, ' ', strlen(wanted));
        else if (!is_vectorized_after_all(mark, line) && ++missing)
            print_error("missing:%s\n", wanted);
    }
    REQUIRE(strspn(found, " ") == strlen(found), "unwanted: %s", found + strspn(found, " "));
    assert_int_equal(missing, 0);
    assert_int_equal(rules, (1U << FIRST_RUN_RULE) - 1);
}

static void test_it_judges_what_the_compiler_made(void **state)
{
    (void)state;
    need_x86_64();
    assert_string_equal(explain("--cc gcc --function may_overlap -O3"), " ");
    assert_string_equal(explain("--cc gcc --function any_length -O3"), " ");
    assert_string_equal(explain("--cc gcc --function reduction -- -O3 -ffast-math -march=haswell"),
                        " ");
    assert_contains(explain("--cc clang --function down_flat_columns"), ":column-order");
}

static void test_assumptions_take_findings_away(void **state)
{
    (void)state;
    need_x86_64();
    assert_string_equal(explain("--function down_flat_columns --assume rows=20,columns=20"), " ");
    assert_string_equal(explain("--function gather --assume cached"), " ");
    assert_string_equal(explain("--function gather --assume '*=500'"), " ");
    assert_string_equal(explain("--function keep --assume predictable"), " ");
    assert_contains(explain("--function keep --assume cached"), ":conditional-store");
}

static void test_each_rule_has_a_section(void **state)
{
    (void)state;
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        assert_contains(read_text(PROJECT_ROOT "/docs/rules.md"),
                        arena_format(test_arena(), "\n### %s\n", rule_name(rule)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_marked_line_and_no_other),
        cmocka_unit_test(test_it_judges_what_the_compiler_made),
        cmocka_unit_test(test_assumptions_take_findings_away),
        cmocka_unit_test(test_each_rule_has_a_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
