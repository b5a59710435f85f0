/* `perfcast flags` as a user runs it, with the shipped models. */
#include "base/files/file.h"
#include "support/support.h"

#include <string.h>

/* At -O2, GCC leaves this loop scalar, since the arrays may overlap. */
static const char scaling[] = "#ifndef FACTOR\n#error no factor\n#endif\n"
                              "void scale(float *to, const float *from, int count)\n"
                              "{\n"
                              "    for (int i = 0; i < count; i++)\n"
                              "        to[i] = from[i] * FACTOR + 1;\n"
                              "}\n";

static const char calling[] = "#include <stdio.h>\n"
                              "void scale(float *, const float *, int);\n"
                              "extern int missing_count;\n"
                              "float a[1000], b[1000];\n"
                              "int main(void)\n"
                              "{\n"
                              "    fclose(fopen(\"was-run\", \"w\"));\n"
                              "    for (int i = 0; i < 100000; i++)\n"
                              "        scale(a, b, missing_count);\n"
                              "}\n";

static int set_up(void **state)
{
    (void)state;
    scratch_file("my src/scale.c", scaling);
    scratch_file("my src/main.c", calling);
    scratch_file("my src/scale.h", "not C at all\n");
    scratch_file("empty.c", "int main(void) { return 0; }\n");
    scratch_file("noting-cc", "#!/bin/sh\necho \"$*\" >> calls\n"
                              "case \"$*\" in *\"${REFUSED:-none at all}\"*) exit 1 ;; esac\n"
                              "exec gcc \"$@\"\n");
    return run_shell("chmod +x noting-cc && mkdir temporary").status;
}

static Run flags(const char *settings, const char *arguments)
{
    need_x86_64();
    return run_shell("rm -f calls; TMPDIR=$PWD/temporary CC=gcc %s perfcast flags %s", settings,
                     arguments);
}

static Run flags_ok(const char *settings, const char *arguments)
{
    Run run = flags(settings, arguments);
    REQUIRE(run.status == 0, "%s", run.err);
    return run;
}

static void test_names_the_loop_and_prints_only_flags(void **state)
{
    (void)state;
    Run run = flags_ok("CC=./noting-cc", "'my src'/* -- -DFACTOR=3 -Wall -O0");
    assert_contains(run.out, "-O3 ");
    assert_int_equal(strcspn(run.out, "\n") + 1, strlen(run.out));
    assert_contains(run.err, "my src/scale.c:6 in scale: vectorized");
    assert_contains(run.err, "nothing was run");
    assert_string_equal(run_shell("grep -c 'scale.c -o' calls").out, "6\n");
    assert_false(file_exists(scratch_path("was-run")));
    assert_string_equal(run_shell("ls temporary").out, "");
    assert_string_equal(flags_ok("", "--quiet 'my src' -- -DFACTOR=3").out, run.out);
}

static void test_keeps_the_baseline_without_a_reason(void **state)
{
    (void)state;
    assert_string_equal(flags_ok("", "empty.c").out, "-O2\n");
    scratch_file("plain.c", "int same(int x) { return x; }\n");
    assert_string_equal(flags_ok("", "plain.c").out, "-O2\n");
    scratch_file("data.c", "int table[] = {1, 2};\n");
    Run run = flags_ok("", "data.c");
    assert_string_equal(run.out, "-O2\n");
    assert_contains(run.err, "nothing to advise");
}

static void test_changes_results_and_targets_only_with_leave(void **state)
{
    (void)state;
    scratch_file("sum.c", "float sum(const float *values, int count)\n{\n    float sum = 0;\n"
                          "    for (int i = 0; i < count; i++)\n        sum += values[i];\n"
                          "    return sum;\n}\n");
    const char *modes[] = {"", "--paper"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        flags_ok("CC=./noting-cc", arena_format(test_arena(), "%s sum.c", modes[i]));
        assert_string_equal(run_shell("grep -c -e -ffast-math -e -funsafe -e -march calls").out,
                            "0\n");
    }
    Run run = flags_ok("", "--unsafe-math sum.c");
    assert_contains(run.out, "-ffast-math");
    assert_contains(run.err, "results may change");
    flags_ok("CC=./noting-cc", "--native sum.c");
    assert_int_equal(run_shell("grep -q -e -march=native calls").status, 0);
    assert_int_equal(run_shell("grep -e -march calls | grep -v 'contract=off -mno-fma'").status, 1);
}

static void test_a_build_that_fuses_stays_as_it_is(void **state)
{
    (void)state;
    const char *files = PROJECT_ROOT "/tests/cli/data/builds/m[12].c";
    Run run = flags_ok("", arena_format(test_arena(), "%s -- -O1 -march=x86-64-v3", files));
    assert_string_equal(run.out, "-O1\n");
    assert_contains(run.err, "fuse multiplies with adds");
    const char *fused = "'my src/scale.c' -- -DFACTOR=3 -march=x86-64-v3";
    assert_string_equal(flags_ok("", arena_format(test_arena(), "--paper %s", fused)).out, "-O2\n");
    assert_contains(flags_ok("", arena_format(test_arena(), "%s -ffp-contract=off", fused)).err,
                    "Predicted speed");
    assert_string_equal(flags_ok("", "'my src/scale.c' -- -DFACTOR=3 -Ofast").out, "-Ofast\n");
}

static void test_the_builds_choices_stand(void **state)
{
    (void)state;
    const char *modes[] = {"--paper", "--native"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        Run run =
            flags_ok("CC=./noting-cc", arena_format(test_arena(),
                                                    "%s 'my src/scale.c' -- -DFACTOR=3 -fno-lto "
                                                    "-fno-unroll-loops -march=x86-64-v2",
                                                    modes[i]));
        assert_null(strstr(run.out, "unroll"));
        assert_string_equal(
            run_shell("grep scale.c calls | grep -c -e -flto -e -funroll -e =native").out, "0\n");
    }
}

static void test_passes_only_what_the_compiler_accepts(void **state)
{
    (void)state;
    Run run = flags_ok("CC=./noting-cc REFUSED=-funroll-loops",
                       "--verbose 'my src/scale.c' -- -DFACTOR=3");
    assert_null(strstr(run.out, "-funroll-loops"));
    assert_contains(run.out, "-O3");
    assert_contains(run.err, "does not accept them: -funroll-loops");
    assert_contains(run.err, "./noting-cc -DFACTOR=3 -O2 -g1");

    run = flags_ok("", "--cc 'gcc -U__GNUC_MINOR__ -D__GNUC_MINOR__=77' empty.c");
    assert_contains(run.err, "The model learned from gcc 12.2.0, not from gcc ");
}

static void test_a_database_gives_files_and_arguments_but_no_compiler(void **state)
{
    (void)state;
    scratch_file("build/compile_commands.json",
                 arena_format(test_arena(),
                              "[{\"directory\": \"%s\", \"file\": \"my src/scale.c\", \"command\": "
                              "\"./noting-cc -wrapper ./noting-cc -DFACTOR=3 -o made.o -c "
                              "'my src/scale.c'\"}]",
                              scratch_path(".")));
    const json_t *advice = parse_json(flags_ok("", "-p build --format json").out);
    assert_false(file_exists(scratch_path("calls")) || file_exists(scratch_path("made.o")));
    assert_string_equal(json_string_value(json_object_get(advice, "origin")), "predicted");
    assert_int_equal(json_integer_value(json_object_get(advice, "builds")), 6);
    const json_t *speedup = json_object_get(advice, "speedup");
    double value = json_real_value(json_object_get(speedup, "value"));
    assert_true(json_real_value(json_object_get(speedup, "low")) < value && value > 1);
    assert_true(json_real_value(json_object_get(speedup, "high")) > value);
    const json_t *loop = json_array_get(json_object_get(advice, "loops"), 0);
    assert_int_equal(json_integer_value(json_object_get(loop, "line")), 6);
}

static void test_the_papers_method(void **state)
{
    (void)state;
    Run run = flags_ok("CC=./noting-cc", "--paper 'my src' -- -DFACTOR=3");
    assert_contains(run.out, "ivopts");
    assert_contains(run.err, "the paper's method");
    assert_int_equal(run_shell("test $(grep -c 'scale.c -o' calls) -le 6").status, 0);
}

static void test_a_kill_leaves_no_files(void **state)
{
    (void)state;
    scratch_file("killing-cc", "kill -9 $PPID\n");
    /* `cat` waits for all that hold the pipe open. */
    flags("CC='sh killing-cc'", "empty.c | cat");
    assert_string_equal(run_shell("ls temporary").out, "");
}

static void test_a_large_program_gets_the_usual_set_in_two_builds(void **state)
{
    (void)state;
    run_shell("(echo 'void g(int); void f(int x) {'; seq 700 | sed 's/.*/if (x %% &) g(&);/'; echo "
              "'}') > large.c");
    Run run = flags_ok("", "large.c");
    assert_contains(run.err, "suited applications best");
    assert_contains(run.err, "Compiled 2 times");
    assert_string_not_equal(run.out, "-O2\n");
}

static void test_much_source_is_answered_with_no_build(void **state)
{
    (void)state;
    run_shell("for i in $(seq 4000); do echo \"int f$i(int x) { return x + $i; }\"; done > long.c");
    Run run = flags_ok("CC=./noting-cc", "long.c");
    assert_contains(run.err, "no opinion");
    assert_contains(run.err, "Nothing was compiled");
    assert_null(strstr(read_text(scratch_path("calls")), "-c -x c long.c -o"));
}

/* Only Clang may vectorize this loop. */
static void test_another_compiler_is_named_beside_the_flags(void **state)
{
    (void)state;
    scratch_file("total.c", "int total(const int *a, int count)\n{\n    int found = 0;\n"
                            "#ifndef __clang__\n"
                            "#define found (*(volatile int *)&found)\n#endif\n"
                            "    for (int i = 0; i < count; i++)\n        found += a[i];\n"
                            "    return found;\n}\n");
    Run run = flags_ok("", "total.c");
    assert_contains(run.err, "Another compiler may be faster still. `clang");
    assert_null(strstr(run.out, "clang"));
    assert_null(strstr(flags_ok("", "total.c -- -march=x86-64-v3").err, "Another compiler"));
}

static void test_bad_input(void **state)
{
    (void)state;
    assert_refused(flags("", ""), "name the program's C files");
    assert_refused(flags("", "gone.c"), "gone.c");
    assert_refused(flags("", "noting-cc"), "not a .c file");
    assert_refused(flags("", "'my src/scale.h'"), "only headers");
    assert_refused(flags("", "'my src'"), "scale.c:2:2: error: #error no factor");
    assert_refused(flags("CC=no-such-cc", "empty.c"), "no-such-cc");
    assert_refused(flags("", "--paper --native empty.c"), "-march=native");
    assert_refused(flags("", "--model " PROJECT_ROOT "/models/forecast.model empty.c"),
                   "not a flags advisor");
    assert_string_equal(run_shell("ls temporary").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_the_loop_and_prints_only_flags),
        cmocka_unit_test(test_keeps_the_baseline_without_a_reason),
        cmocka_unit_test(test_changes_results_and_targets_only_with_leave),
        cmocka_unit_test(test_a_build_that_fuses_stays_as_it_is),
        cmocka_unit_test(test_the_builds_choices_stand),
        cmocka_unit_test(test_passes_only_what_the_compiler_accepts),
        cmocka_unit_test(test_a_database_gives_files_and_arguments_but_no_compiler),
        cmocka_unit_test(test_the_papers_method),
        cmocka_unit_test(test_a_kill_leaves_no_files),
        cmocka_unit_test(test_a_large_program_gets_the_usual_set_in_two_builds),
        cmocka_unit_test(test_much_source_is_answered_with_no_build),
        cmocka_unit_test(test_another_compiler_is_named_beside_the_flags),
        cmocka_unit_test(test_bad_input),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
