/* How `perfcast tune` builds, and what it tries beyond a line of flags. Nothing here is timed. */
#include "tunings.h"

#include <string.h>

#define MAKE "--build 'make clean all CFLAGS=\"{flags}\"' "

static int set_up(void **state)
{
    (void)state;
    run_shell("rm -rf tree cache made");
    scratch_file("tree/app.c", read_text(PROJECT_ROOT "/tests/cli/data/tune/levers.c"));
    scratch_file("tree/cold.c", "int cold(int x) { return x + 1; }\n");
    scratch_file("tree/Makefile", "all: app\n\techo >> ../made\n"
                                  "app: app.o libcold.a\n\t$(CC) $(CFLAGS) $^ -o $@\n"
                                  "libcold.a: cold.o\n\tar rcs $@ $^\n"
                                  "clean:\n\trm -f app *.o *.a\n");
    return 0;
}

static const char *journal_of(const json_t *result)
{
    return read_text(arena_format(test_arena(), "%s/journal.jsonl", TEXT(result, "journal")));
}

/* Beside the search, it builds -O2, the plain build, -O3 and the winner. */
static void test_the_search_needs_no_build_system(void **state)
{
    (void)state;
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run ./app --builds 12");
    assert_true(NUMBER(result, "builds") >= 10);
    assert_true(strlen(read_text(scratch_path("made"))) <= 4);
    assert_int_equal(run_shell("make -q -C tree app").status, 0);
}

static void test_several_sources_start_with_the_openings(void **state)
{
    (void)state;
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run ./app --builds 6");
    assert_contains(journal_of(result), "-O2 -flto -falign-loops=1 -finline-limit=1000");
    assert_contains(journal_of(result), "-O3 -flto -finline-limit=1000");
    assert_int_equal(NUMBER(result, "dropped.unbuilt"), 0);
}

static void test_the_search_compiles_only_the_hot_files(void **state)
{
    (void)state;
    run_shell("for i in $(seq 150); do echo \"void f$i(int *a, int n) "
              "{ while (n--) a[n] += a[n / $i] %% 7; }\"; done >> tree/cold.c");
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run './app busy' --builds 6");
    assert_contains(tuning_notes(result), "only the hot files, 1 of 2: app.c.");
    assert_null(strstr(TEXT(result, "flags"), "HOT"));
}

static void test_all_finds_the_compiler_and_huge_pages(void **state)
{
    (void)state;
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run ./app --all --builds 20");
    assert_contains(TEXT(result, "cc"), "clang");
    assert_contains(TEXT(result, "compiler"), "clang");
    assert_string_equal(TEXT(result, "environment.0"), "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    assert_near(NUMBER(result, "levels.0.speedup.value"), 2.5, 1e-3);
    run_shell("make -C tree clean");
    const json_t *steps = json_at(result, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        run_shell("cd tree; %s", json_string_value(json_array_get(steps, i)));
    assert_contains(run_shell("tree/app").out, "took 50");
}

static void test_no_other_compiler_is_tried_unasked(void **state)
{
    (void)state;
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run ./app --builds 8");
    assert_null(strstr(journal_of(result), "CC="));
    assert_null(strstr(journal_of(result), "GLIBC"));
}

static void test_a_build_that_names_its_compiler_needs_the_mark(void **state)
{
    (void)state;
#define REST PRINTED "--run ./app --all --builds 14"
    const json_t *result =
        tune_json_in("tree", "", "--build 'make clean all CC=gcc CFLAGS=\"{flags}\"' " REST);
    assert_contains(tuning_warnings(result, "lever_untried"), "pays no heed to $CC");
    assert_true(json_is_null(json_at(result, "cc")));
    result = tune_json_in("tree", "", "--build 'make clean all CC={cc} CFLAGS=\"{flags}\"' " REST);
    assert_contains(TEXT(result, "cc"), "clang");
}

static void test_a_second_workload_confirms_or_refuses(void **state)
{
    (void)state;
#define UNSAFE MAKE PRINTED "--run ./app --unsafe-math --builds 7 --confirm "
    const json_t *result = tune_json_in("tree", "", UNSAFE "'./app alike'");
    assert_contains(TEXT(result, "flags"), "-ffast-math");
    assert_near(NUMBER(result, "confirmations.0.speedup.value"), 2, 1e-3);
    result = tune_json_in("tree", "", UNSAFE "'./app contrary'");
    assert_null(strstr(TEXT(result, "flags"), "-ffast-math"));
    assert_contains(tuning_warnings(result, "not_confirmed"), "not clearly faster");
    result = tune_json_in("tree", "", UNSAFE "'./app wrong'");
    assert_false(json_is_true(json_at(result, "is_gain")));
    assert_contains(tuning_warnings(result, "not_confirmed"), "standard output differs");
}

static void test_a_saved_runs_findings_come_first(void **state)
{
    (void)state;
    need_tracer();
    run_shell("cd tree && make CFLAGS='-O2 -g' && "
              "perfcast measure --backend simulated --cpu zen3 --save -- ./app calls");
    const json_t *result = tune_json_in("tree", "", MAKE PRINTED "--run ./app --builds 4");
    assert_contains(tuning_notes(result), "findings: call-overhead");
    assert_contains(journal_of(result), "-finline-limit=1000");
}

/* Only unsafe math lets the sum be vectorized. */
static void test_simulation_chooses_and_is_never_called_measured(void **state)
{
    (void)state;
    need_tracer();
#define SIMULATED MAKE "--run './app sum' --ignore took --builds 6 --simulate "
    const json_t *result = tune_json_in("tree", "", SIMULATED "zen3 --unsafe-math");
    assert_contains(TEXT(result, "flags"), "-ffast-math");
    assert_string_equal(TEXT(result, "origin"), "simulated");
    assert_string_equal(TEXT(result, "cpu"), "zen3");
    assert_string_equal(TEXT(result, "simulated.0.flags"), "-O2");
    assert_true(NUMBER(result, "levels.0.speedup.value") > 1.5);
    assert_true(json_is_null(json_at(result, "levels.0.speedup.low")));
    assert_refused(tune_in("tree", "", SIMULATED "abacus"), "no CPU table called 'abacus'");
    assert_refused(tune_in("tree", "", SIMULATED "host --native"), "--simulate times nothing");
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_the_search_needs_no_build_system, set_up),
        cmocka_unit_test_setup(test_several_sources_start_with_the_openings, set_up),
        cmocka_unit_test_setup(test_the_search_compiles_only_the_hot_files, set_up),
        cmocka_unit_test_setup(test_all_finds_the_compiler_and_huge_pages, set_up),
        cmocka_unit_test_setup(test_no_other_compiler_is_tried_unasked, set_up),
        cmocka_unit_test_setup(test_a_build_that_names_its_compiler_needs_the_mark, set_up),
        cmocka_unit_test_setup(test_a_second_workload_confirms_or_refuses, set_up),
        cmocka_unit_test_setup(test_a_saved_runs_findings_come_first, set_up),
        cmocka_unit_test_setup(test_simulation_chooses_and_is_never_called_measured, set_up),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
