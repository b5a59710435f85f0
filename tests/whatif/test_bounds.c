/* `explain` gives no figure that the code rules out, and no advice that cannot be taken. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static const json_t *explained(const char *name)
{
    static const json_t *result;
    need_x86_64();
    if (!result)
        result = parse_json(run_shell("perfcast explain '" PROJECT_ROOT
                                      "/tests/whatif/data/bounds.c' --cc gcc --format json")
                                .out);
    size_t i;
    json_t *function;
    json_array_foreach(json_object_get(result, "functions"), i, function)
        if (strcmp(json_string_value(json_object_get(function, "name")), name) == 0)
            return function;
    test_fail(__FILE__, __LINE__, "%s is missing", name);
}

static const char *assumed(const char *name)
{
    return json_string_value(json_object_get(explained(name), "assumes"));
}

/* That part of each of its findings. */
static const char *findings(const char *name, const char *part)
{
    const char *text = "";
    size_t i;
    json_t *finding;
    json_array_foreach(json_object_get(explained(name), "findings"), i, finding)
        text = arena_format(test_arena(), "%s%s\n", text,
                            json_string_value(json_object_get(finding, part)));
    return text;
}

static void a_count_of_bits_fits_its_word(void **state)
{
    (void)state;
    assert_string_equal(assumed("flush"), "s->live = 32");
    assert_string_equal(assumed("put"), "bits = 32");
    assert_string_equal(assumed("reverse"), "length = 32");
    assert_string_equal(assumed("clear"), "bits = 22");
}

static void a_loop_stays_in_its_array(void **state)
{
    (void)state;
    assert_string_equal(assumed("hash_name"), "the 8 iterations that the code allows");
    assert_string_equal(assumed("hash_some"), "n = 8");
    assert_string_equal(assumed("total"), "n = 100");
    assert_string_equal(assumed("corner"), "rows = 100, columns = 200");
    assert_string_equal(findings("total", "rule"), "reduction-chain\n");
}

static void vectorized_loops_stay_in_their_array(void **state)
{
    (void)state;
    need_x86_64();
    Run run = run_shell("perfcast explain '" PROJECT_ROOT "/tests/whatif/data/bounds.c' --cc gcc "
                        "--function corner --format json -- -fvect-cost-model=dynamic");
    assert_contains(run.out, "rows = 100, columns = 200");
}

static void an_index_stays_in_its_struct_or_frame(void **state)
{
    (void)state;
    assert_null(strstr(findings("look", "rule"), "random-gather"));
    assert_null(strstr(findings("local", "rule"), "random-gather"));
}

static void what_the_code_does_not_bound_stays_large(void **state)
{
    (void)state;
    const char *names[] = {"delay", "delay2",   "bitset",   "open_end",
                           "fade",  "buffered", "print_all"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_contains(assumed(names[i]), "n = 4,194,304");
}

static void an_array_is_known_by_its_end(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("end.c", "int grid[2048][2048];\nvoid fill(void) { for (int c = 0; c < 2048; c++) "
                          "for (int r = 0; r < 2048; r++) grid[r][c] = r + c; }\n");
    assert_contains(run_shell("perfcast explain end.c --cc gcc -- -mno-sse -fno-PIE").out,
                    "column-order");
}

static void text_is_not_to_be_sorted(void **state)
{
    (void)state;
    assert_string_equal(findings("skip", "rule"), "");
    assert_contains(findings("split_numbers", "fix"), "sort the data");
    assert_contains(findings("split_text", "fix"), "compute both results");
    assert_null(strstr(findings("split_text", "fix"), "sort"));
}

static void a_rate_is_that_of_one_branch(void **state)
{
    (void)state;
    const char *message = findings("many", "message");
    assert_contains(message, "the worst of 4 such branches");
    assert_in_range(strtol(strstr(message, ": ") + 1, NULL, 10), 15, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_of_bits_fits_its_word),
        cmocka_unit_test(a_loop_stays_in_its_array),
        cmocka_unit_test(vectorized_loops_stay_in_their_array),
        cmocka_unit_test(an_index_stays_in_its_struct_or_frame),
        cmocka_unit_test(what_the_code_does_not_bound_stays_large),
        cmocka_unit_test(an_array_is_known_by_its_end),
        cmocka_unit_test(text_is_not_to_be_sorted),
        cmocka_unit_test(a_rate_is_that_of_one_branch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
