/* Which of a project's own flags `perfcast tune` keeps. Times are made up, so nothing is timed. */
#include "tunings.h"

#include <string.h>

#define BRIEFLY PRINTED "--builds 4 "
#define MAKE "--build 'make clean all CFLAGS=\"{flags}\"' " BRIEFLY "--run ./app "
#define RULES "all: app\napp: app.o other.o\n\t$(CC) $(CFLAGS) $^ -o $@\nclean:\n\trm -f app *.o\n"

/* It tells whether signed sums wrap, as they do under -fwrapv. */
static int set_up(void **state)
{
    (void)state;
    run_shell("rm -rf tree cache");
    scratch_file("tree/app.c", "#include <limits.h>\n#include <stdio.h>\n"
                               "volatile int largest = INT_MAX, data[64];\n"
                               "int main(void) {\n"
                               "    int x = largest;\n"
                               "    for (int i = 0; i < 12; i++) data[i] = data[i + 1];\n"
                               "    printf(\"wraps %d\\ntook 1 ms\\n\", x + 1 < x);\n"
                               "}\n");
    scratch_file("tree/other.c",
                 "double fuse(double a, double b, double c) { return a * b + c; }\n");
    return 0;
}

static void check_keeps(const char *arguments, const char *kept, const char *program)
{
    const json_t *result = tune_json_in("tree", "", arguments);
    assert_string_equal(TEXT(result, "kept_flags"), kept);
    assert_contains(TEXT(result, "flags"), kept);
    assert_string_equal(tuning_warnings(result, "flags_unchecked"), "");
    assert_contains(run_shell("tree/%s", program).out, "wraps 1");
}

static void test_a_makefiles_flags_are_kept(void **state)
{
    (void)state;
    scratch_file("tree/include/needed.h", "");
    scratch_file("tree/other.c", "#include <needed.h>\nint other;\n");
    scratch_file("tree/Makefile", "CFLAGS = -O2 -g -Wall -I include\nCFLAGS += -fwrapv\n" RULES);
    check_keeps(MAKE, "-Iinclude -fwrapv", "app");
    scratch_file("tree/build.sh", "make clean; make CFLAGS=\"$1\"\n");
    check_keeps("--build 'sh build.sh \"{flags}\"' " BRIEFLY "--run ./app", "-Iinclude -fwrapv",
                "app");
    scratch_file("tree/build.sh", "make clean; make CFLAGS=\"$LEVEL\"\n");
    check_keeps("--build 'LEVEL=\"{flags}\" sh build.sh' " BRIEFLY "--run ./app",
                "-Iinclude -fwrapv", "app");
}

/* Only the deleting of the program makes it compile again. */
static void test_flags_are_kept_by_a_build_that_does_not_clean(void **state)
{
    (void)state;
    scratch_file("tree/Makefile", "CFLAGS = -fwrapv\napp: app.c\n");
    check_keeps("--build 'make CFLAGS=\"{flags}\"' " BRIEFLY "--run ./app", "-fwrapv", "app");
}

static void test_a_flag_of_one_file_stops_it_or_is_added_to(void **state)
{
    (void)state;
    scratch_file("tree/Makefile", "CFLAGS = -O2\n" RULES "app.o: CFLAGS += -fwrapv\n");
    run_shell("make -C tree");
    Run run = tune_in("tree", "", MAKE);
    assert_refused(run, "loses flags of the project's, as for app.c: -fwrapv");
    assert_contains(run_shell("make -q -C tree app && tree/app").out, "wraps 1");
    const char *advice = strstr(run.err, "--build ");
    check_keeps(arena_format(test_arena(), BRIEFLY "--run ./app %s", advice), "", "app");
}

/* Its folder is up to date, so a build with no setting compiles nothing by itself. */
static void test_what_cmake_has_cached_is_kept(void **state)
{
    (void)state;
    scratch_file("tree/CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(app C)\n"
                                        "add_executable(app app.c)\n");
    run_shell("cd tree && cmake -G Ninja -B out -DCMAKE_C_FLAGS=-fwrapv && ninja -C out");
    check_keeps("--build 'cmake -B out -D CMAKE_C_FLAGS=\"{flags}\" && ninja -C out' " BRIEFLY
                "--run out/app",
                "-fwrapv", "out/app");
}

/* Its first build sets a folder up, which takes long in a real project. */
static void test_keeping_flags_does_not_set_the_build_up_again(void **state)
{
    (void)state;
    scratch_file("tree/Makefile",
                 "CFLAGS = -fwrapv\n" RULES "out:\n\tmkdir out; echo >> ../set-ups\n");
    check_keeps("--build 'make out clean all CFLAGS=\"{flags}\"' " BRIEFLY "--run ./app", "-fwrapv",
                "app");
    assert_string_equal(read_text(scratch_path("set-ups")), "\n\n");
}

static void test_no_choice_of_the_projects_is_overridden(void **state)
{
    (void)state;
    const json_t *result =
        tune_json_in("tree", "",
                     "--build 'gcc -fno-lto -fno-unroll-loops -march=x86-64 {flags} "
                     "app.c -o app' " PRINTED "--run ./app --native --builds 8");
    const char *builds =
        run_shell("grep '\"event\":\"build\"' %s/journal.jsonl", TEXT(result, "journal")).out;
    assert_contains(builds, "-falign-loops");
    assert_true(!strstr(builds, "-flto") && !strstr(builds, "-funroll") &&
                !strstr(builds, "-march"));
    assert_contains(tuning_warnings(result, "lever_untried"),
                    "--native was left out: the project's own");
}

/* The fused function is never called, so any CPU runs the program. */
static void test_it_stops_where_other_flags_would_round_otherwise(void **state)
{
    (void)state;
    assert_refused(
        tune_in("tree", "",
                "--build 'gcc -O2 -mfma -c other.c && gcc {flags} app.c other.o -o app' " BRIEFLY
                "--run ./app"),
        "-ffp-contract=off");
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_makefiles_flags_are_kept, set_up),
        cmocka_unit_test_setup(test_flags_are_kept_by_a_build_that_does_not_clean, set_up),
        cmocka_unit_test_setup(test_a_flag_of_one_file_stops_it_or_is_added_to, set_up),
        cmocka_unit_test_setup(test_what_cmake_has_cached_is_kept, set_up),
        cmocka_unit_test_setup(test_keeping_flags_does_not_set_the_build_up_again, set_up),
        cmocka_unit_test_setup(test_no_choice_of_the_projects_is_overridden, set_up),
        cmocka_unit_test_setup(test_it_stops_where_other_flags_would_round_otherwise, set_up),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
