#include "support/support.h"
#include "timing/folder_outputs.h"

static const char *difference(const char *expected, const char *found, const Tolerance *tolerance,
                              const Map *varying)
{
    return output_difference(test_arena(), scratch_file("expected", expected),
                             scratch_file("found", found), tolerance, varying);
}

static bool agree(const char *expected, const char *found, double relative)
{
    return !difference(expected, found, &(Tolerance){relative}, &(Map){0});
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

static void test_ignored_and_varying_lines_are_not_compared(void **state)
{
    (void)state;
    Tolerance tolerance = {0};
    Map varying = {0};
    Error error;
    assert_ok(tolerance_ignore(&tolerance, "--ignore", "^took", &error), &error);
    assert_null(difference("took 1 s\nsum 7\n", "sum 7\ntook 2 s\n", &tolerance, &varying));
    assert_string_equal(difference("pid 1\nsum 7\n", "pid 2\nsum 7\n", &tolerance, &varying),
                        "line 1 has 'pid 2' in place of 'pid 1'");
    assert_true(output_find_varying(test_arena(), scratch_path("expected"), scratch_path("found"),
                                    &tolerance, &varying));
    assert_null(difference("pid 1\nsum 7\n", "pid 3\nsum 7\n", &tolerance, &varying));
    assert_contains(difference("pid 1\nsum 7\n", "pid 3\nsum 8\n", &tolerance, &varying), "line 2");
    tolerance_free(&tolerance);
}

/* Runs `script` in the folder "run", and cleans up. Returns the file that is wrong, or "". */
static const char *wrong_after(const char *script, const FolderSnapshot *before,
                               const FolderOutputs *expected)
{
    const char *wrong = NULL;
    Error error;
    assert_int_equal(run_shell("cd run && %s", script).status, 0);
    assert_ok(
        folder_outputs_check(test_arena(), before, expected, &(Tolerance){0}, &wrong, &error) &&
            folder_snapshot_clean(test_arena(), before, &error),
        &error);
    return wrong ? wrong : "";
}

static void test_a_run_must_write_the_files_that_the_baseline_wrote(void **state)
{
    (void)state;
    run_shell("mkdir -p run/deep && echo in > run/input && echo old > run/kept && "
              "touch -d yesterday run/kept");
    FolderSnapshot before;
    FolderOutputs expected;
    Error error;
    assert_ok(folder_snapshot_take(test_arena(), scratch_path("run"), &before, &error), &error);
    run_shell("echo new > run/kept && echo made > run/deep/made");
    assert_ok(folder_outputs_save(test_arena(), &before, scratch_path("copy"), &expected, &error) &&
                  folder_snapshot_clean(test_arena(), &before, &error),
              &error);
    assert_int_equal(expected.paths.count, 2);
    assert_string_equal(run_shell("find run -type f | sort").out, "run/input\nrun/kept\n");

    assert_string_equal(wrong_after("echo made > deep/made", &before, &expected), "");
    assert_contains(wrong_after("true", &before, &expected), "deep/made");
    assert_contains(wrong_after("echo other > deep/made", &before, &expected), "deep/made");
    assert_contains(wrong_after("echo made | tee deep/made extra", &before, &expected), "extra");
    assert_contains(wrong_after("echo made | tee deep/made kept", &before, &expected), "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_fractions_may_differ_and_only_within_the_tolerance),
        cmocka_unit_test(test_ignored_and_varying_lines_are_not_compared),
        cmocka_unit_test(test_a_run_must_write_the_files_that_the_baseline_wrote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
