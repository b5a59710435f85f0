#include "support/support.h"
#include "timing/output_compare.h"

#include <string.h>

static bool agree(const char *expected, const char *found, double tolerance)
{
    Output a = {"out", {arena_string(test_arena(), expected), strlen(expected)}};
    Output b = {"out", {arena_string(test_arena(), found), strlen(found)}};
    return !outputs_differ(&(OutputList){&a, 1}, &(OutputList){&b, 1}, tolerance);
}

static void test_only_fractions_may_differ_and_only_within_the_tolerance(void **state)
{
    (void)state;
    assert_true(agree("x=1.0000, -2.5e+3\n", "x=1.0009, -2501\n", 1e-3));
    assert_false(agree("1.0000", "1.0011", 1e-3));
    assert_false(agree("1.0000", "1.0001", 0));
    assert_false(agree("4031", "4032", 1e-3));
    assert_false(agree("4031.0ab", "4032.0ab", 1e-3));
    assert_false(agree("1.5", "nan", 1e-3));
    assert_false(agree("1.5", "inf", 1e-3));
    assert_false(agree("1.5", "-1.5", 1e-3));
    assert_false(agree("1.5 2.5", "1.5", 1e-3));
    assert_false(agree("1.5", "1.5 2.5", 1e-3));
    assert_false(agree("1.5,2.5", "1.5;2.5", 1e-3));
}

static void test_gathers_what_a_run_wrote_and_deletes_what_it_made(void **state)
{
    (void)state;
    run_shell("mkdir -p run/deep && echo in > run/input && echo old > run/kept && "
              "touch -d yesterday run/kept");
    FolderSnapshot before;
    OutputList outputs = {0};
    Error error;
    assert_ok(folder_snapshot_take(test_arena(), scratch_path("run"), &before, &error), &error);
    run_shell("echo new > run/kept && echo made > run/deep/made");
    assert_ok(outputs_gather(test_arena(), &before, &outputs, &error), &error);
    assert_int_equal(outputs.count, 2);
    assert_string_equal(outputs.items[0].contents.bytes, "made\n");
    assert_string_equal(outputs.items[1].contents.bytes, "new\n");
    assert_string_equal(run_shell("find run -type f | sort").out, "run/input\nrun/kept\n");

    OutputList fewer = {outputs.items + 1, 1};
    assert_contains(outputs_differ(&outputs, &fewer, 0), "deep/made");
    assert_contains(outputs_differ(&fewer, &outputs, 0), "deep/made");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_fractions_may_differ_and_only_within_the_tolerance),
        cmocka_unit_test(test_gathers_what_a_run_wrote_and_deletes_what_it_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
