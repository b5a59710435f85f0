/* `perfcast flags --profile`, from a saved run to a build that Clang steers by it. */
#include "base/files/file.h"
#include "support/support.h"

#include <string.h>

#define ADVISE "cd project; perfcast flags app.c --cc clang --profile run.prof"

static const char app[] = "volatile int sink;\n"
                          "static inline void note(int i)\n"
                          "{\n"
                          "    sink = i;\n"
                          "}\n"
                          "__attribute__((noinline)) void often(int i)\n"
                          "{\n"
                          "    if (i % 100 == 0)\n"
                          "        sink++;\n"
                          "    note(i);\n"
                          "}\n"
                          "int main(void)\n"
                          "{\n"
                          "    for (int i = 0; i < 500000; i++)\n"
                          "        often(i);\n"
                          "}\n";

static int set_up(void **state)
{
    (void)state;
    run_shell("rm -rf project");
    scratch_file("project/app.c", app);
    return 0;
}

static void save_run(void)
{
    need_tracer();
    Run run = run_shell("cd project; gcc -O2 -g app.c -o app && "
                        "perfcast measure --backend simulated --save -- ./app");
    REQUIRE(run.status == 0, "%s", run.err);
}

static void test_clang_takes_the_counts_of_a_gcc_build(void **state)
{
    (void)state;
    save_run();
    Run run = run_shell(ADVISE);
    assert_contains(run.out, "-O3 -flto -fprofile-sample-use=/");
    const char *profile = read_text(scratch_path("project/run.prof"));
    assert_contains(profile, ":500000\n");
    assert_null(strstr(profile, "\n_dl_"));
    assert_contains(profile, " 2: 500000\n 3: 5000\n");
    assert_contains(profile, " 4: note:500000\n");
    assert_contains(profile, " 3: 500000 often:500000\n");
    run = run_shell("cd project; clang $(perfcast flags app.c --cc clang --profile run.prof) "
                    "-S -emit-llvm app.c -o -");
    assert_contains(run.out, "\"function_entry_count\", i64 5000");
    assert_contains(run.out, "branch_weights");
}

static void test_a_file_from_elsewhere_does_not_hide_the_run(void **state)
{
    (void)state;
    save_run();
    scratch_file("a/outside.c", "int outside;\n");
    Run run =
        run_shell("cd project; perfcast flags ../a/outside.c app.c --cc clang --profile run.prof");
    assert_contains(run.out, "-fprofile-sample-use=");
}

static void test_it_tells_of_a_run_that_does_not_fit(void **state)
{
    (void)state;
    save_run();
    assert_contains(run_shell("touch -d tomorrow project/app.c; " ADVISE).err,
                    "newer than the run");
    assert_refused(run_shell(ADVISE " -- -fprofile-use=own"), "has a profile already");
    assert_refused(run_shell("cd project; mv app.c other.c; "
                             "perfcast flags other.c --cc clang --profile run.prof"),
                   "no code of these files is in the run");
}

static void test_bad_input(void **state)
{
    (void)state;
    need_x86_64();
    assert_refused(run_shell(ADVISE), "needs a saved run");
    assert_refused(run_shell(ADVISE " --native"), "takes no --paper");
    assert_refused(run_shell("perfcast flags project/app.c --cc gcc --profile run.prof"),
                   "needs Clang");
    assert_refused(run_shell("perfcast flags project/app.c --cc clang --profile 'a b.prof'"),
                   "must be plain");
    assert_refused(run_shell("perfcast flags project/app.c --profile project/app.c"),
                   "ends in .prof");
    assert_string_equal(read_text(scratch_path("project/app.c")), app);
    assert_false(file_exists(scratch_path("project/run.prof")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_clang_takes_the_counts_of_a_gcc_build, set_up),
        cmocka_unit_test_setup(test_a_file_from_elsewhere_does_not_hide_the_run, set_up),
        cmocka_unit_test_setup(test_it_tells_of_a_run_that_does_not_fit, set_up),
        cmocka_unit_test_setup(test_bad_input, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
