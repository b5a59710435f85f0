/* Drives `perfcast collect --sweep` on tiny corpora. No test depends on how long a run takes. */
#include "flags/space.h"
#include "records/timings.h"
#include "support/support.h"

#include <string.h>

#define LOCAL "format: 1\nfolder: tiny\nversion: 1\n"

/* Its arguments say what it does wrong under some flags. */
static const char application[] = "#include <stdio.h>\n"
                                  "#include <stdlib.h>\n"
                                  "#include <unistd.h>\n"
                                  "#if defined __AVX__ && defined __FAST_MATH__\n"
                                  "#error\n"
                                  "#endif\n"
                                  "int main(int count, char **words) {\n"
                                  "#ifdef __FAST_MATH__\n"
                                  "    if (*words[1] == 'c') abort();\n"
                                  "    if (*words[1] == 'h') for (;;) pause();\n"
                                  "    return puts(*words[1] == 'n' ? \"1.0001\" : \"1.1\") < 0;\n"
                                  "#endif\n"
                                  "    if (*words[1] == 'v') printf(\"%d\", getpid());\n"
                                  "    return puts(\"1.0\") < 0;\n"
                                  "}\n";

static Run sweep(const char *place, const char *arguments)
{
    return run_shell("cd '%s' && perfcast collect --work work --patience 0 --runs 2 %s", place,
                     arguments);
}

static void put_application(const char *place, const char *mode)
{
    Arena *arena = test_arena();
    scratch_file(arena_format(arena, "%s/corpus/tiny/tiny.c", place), application);
    scratch_file(arena_format(arena, "%s/corpus/packages/tiny.recipe", place),
                 arena_format(arena,
                              LOCAL "build: $CC -o tiny tiny.c\nworkload other: false\n"
                                    "workload one: build/tiny %s > out\ntimed: one\n",
                              mode));
}

static Timings timings_of(const char *place, const char *space)
{
    Arena *arena = test_arena();
    const char *data = scratch_path(arena_format(arena, "%s/data", place));
    Timings timings;
    Error error;
    assert_ok(timings_read(arena, timings_path(arena, data, space, "tiny"), &timings, &error),
              &error);
    return timings;
}

static const TimedBinary *binary_of(const Timings *timings, const char *set)
{
    size_t i = 0;
    while (i < timings->sets.count && strcmp(timings->sets.items[i], set) != 0)
        i++;
    REQUIRE(i < timings->sets.count, "no set %s", set);
    return &timings->sweeps.items->binaries.items[timings->sweeps.items->binary_of_set[i]];
}

static void test_an_application_is_checked_against_its_own_baseline(void **state)
{
    (void)state;
    need_x86_64();
    const struct {
        const char *mode;
        TimingState state;
    } cases[] = {{"near", TIMING_TIMED},
                 {"far", TIMING_DIFFERS},
                 {"crash", TIMING_FAILED},
                 {"hang", TIMING_FAILED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_application("with space", cases[i].mode);
        Run run = sweep("with space", "--sweep screen");
        REQUIRE(run.status == 0, "%s", run.err);
        Timings timings = timings_of("with space", "screen");
        assert_int_equal(binary_of(&timings, "-O2 -ffast-math")->state, cases[i].state);
        assert_ptr_equal(binary_of(&timings, "-O2 -fpeel-loops"), binary_of(&timings, "-O2"));
        assert_true(binary_of(&timings, "-O2")->runs.count >= 2);
        assert_string_equal(timings.sweeps.items->binaries.items[BINARY_CONTROL].hash,
                            binary_of(&timings, "-O2")->hash);
        assert_contains(timings.sweeps.items->compiler, "gcc ");
    }
    put_application("with space", "varies");
    Run run = sweep("with space", "--sweep screen");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "what it writes to out varies from run to run");
}

static void test_a_suite_resumes_and_keeps_what_it_cannot_carry_on(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("suite/corpus/tiny/one.c",
                 "#ifdef __FAST_MATH__\n#error\n#endif\n"
                 "int helper(void); int main(void) { return helper(); }");
    scratch_file("suite/corpus/tiny/two.c", "int main(void) { return 0; }");
    scratch_file("suite/corpus/packages/tiny.recipe",
                 LOCAL "suite:\n cp \"$SOURCE\"/* .\n"
                       " echo 'int helper(void) { return 0; }' | $CC -shared -o help.so -x c -\n");
    assert_contains(sweep("suite", "--sweep screen --kernels 'x o*'").out, "timed");
    Timings first = timings_of("suite", "screen");
    assert_int_equal(first.sweeps.count, 1);
    assert_int_equal(binary_of(&first, "-O2 -ffast-math")->state, TIMING_UNBUILT);

    const char *path = scratch_path("suite/data/timings/screen/tiny.jsonl"),
               *before = read_text(path);
    assert_contains(sweep("suite", "--sweep screen").out, "timed");
    assert_int_equal(timings_of("suite", "screen").sweeps.count, 2);
    assert_memory_equal(read_text(path), before, strlen(before));
    assert_contains(sweep("suite", "--sweep screen").out, "up to date");

    run_shell("sed -i 1s/-fpeel-loops/-fother/ '%s'", path);
    before = read_text(path);
    assert_contains(sweep("suite", "--sweep screen").err, "holds times for other sets of flags");
    assert_string_equal(read_text(path), before);
    assert_refused(sweep("suite", "tiny"), "has no 'workload'");
}

static void test_a_file_of_timings_is_refused_wherever_it_is_cut(void **state)
{
    (void)state;
    TimedRun slow[] = {{2, 1e9}, {4, 1e9}, {2, 1e9}}, fast[] = {{0.5, 2e9}, {0.5, 2e9}};
    TimedBinary binaries[] = {{"a", TIMING_TIMED, {slow, 3}},
                              {"a", TIMING_TIMED, {slow, 3}},
                              {"b", TIMING_TIMED, {fast, 2}}};
    Sweep one = {"p", "key", "cpu", "gcc", 0, 0, {binaries, 3}, (size_t[]){0, 2}};
    Timings timings = {{(const char *[]){"-O2", "-O3"}, 2}, {&one, 1}};
    Error error;
    assert_ok(timings_write(scratch_path("whole"), &timings, &error), &error);
    assert_ok(timings_read(test_arena(), scratch_path("whole"), &timings, &error), &error);
    assert_near(sweep_speedup(timings.sweeps.items, 2, RUNS_ALL), 2, 1e-9);
    assert_near(sweep_speedup(timings.sweeps.items, 2, RUNS_ODD), 4, 1e-9);

    const char *text = read_text(scratch_path("whole"));
    size_t header = strcspn(text, "\n");
    for (size_t size = 0; size + 1 < strlen(text); size++)
        assert_int_equal(
            timings_read(test_arena(), scratch_bytes("cut", text, size), &timings, &error),
            size == header || size == header + 1);
    run_shell("sed 's/\"version\":1/\"version\":2/' whole > newer");
    assert_false(timings_read(test_arena(), scratch_path("newer"), &timings, &error));
    assert_contains(error.message, "version 2");
}

static void test_applications_get_a_balanced_32(void **state)
{
    (void)state;
    assert_int_equal(space_sets(test_arena(), SPACE_PAPER, true).count, 1 + PAPER_SETS);
    StringList sets = space_sets(test_arena(), SPACE_PAPER, false);
    assert_int_equal(sets.count, 1 + 32);
    bool has[PAPER_SETS] = {0};
    for (size_t i = 1; i < sets.count; i++) {
        unsigned combination;
        assert_true(paper_combination(sets.items[i], &combination));
        has[combination] = true;
    }
    assert_true(has[0] && has[PAPER_SETS - 1]);
    for (int flag = 0; flag < PAPER_FLAGS; flag++) {
        int on = 0, pairs = 0;
        for (unsigned combination = 0; combination < PAPER_SETS; combination++) {
            on += has[combination] && combination >> flag & 1;
            pairs += has[combination] && has[combination ^ 1U << flag];
        }
        assert_int_equal(on, 16);
        assert_true(pairs >= 2 * 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_application_is_checked_against_its_own_baseline),
        cmocka_unit_test(test_a_suite_resumes_and_keeps_what_it_cannot_carry_on),
        cmocka_unit_test(test_a_file_of_timings_is_refused_wherever_it_is_cut),
        cmocka_unit_test(test_applications_get_a_balanced_32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
