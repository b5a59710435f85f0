/* `perfcast tune` as a user runs it. The puppet's times are made up, so nothing here is timed. */
#include "base/files/file.h"
#include "tunings.h"

#include <math.h>
#include <string.h>

#define BUILD "--build 'sh build.sh \"{flags}\"' "

static int set_up(void **state)
{
    (void)state;
    scratch_file("my work/puppet.c", read_text(PROJECT_ROOT "/tests/cli/data/tune/puppet.c"));
    scratch_file("my work/build.sh",
                 "echo \"$1\" >> ../builds\n"
                 "[ \"$1\" != \"$UNBUILT\" ] || { echo 'x.c:1: error: no luck' >&2; exit 1; }\n"
                 "[ \"$1\" != \"$FATAL\" ] || { kill -s $SIGNAL $(cat ../pid); sleep 60; }\n"
                 "${COMPILER:-gcc} $1 \"-DFLAGS=\\\"$1\\\"\" puppet.c -o puppet\n");
    return 0;
}

static Run tune(const char *settings, const char *arguments)
{
    run_shell("rm -f builds");
    return tune_in("my work", settings, arguments);
}

static const json_t *tune_json(const char *settings, const char *arguments)
{
    run_shell("rm -f builds");
    return tune_json_in("my work", settings, arguments);
}

static void test_keeps_just_the_flags_that_matter(void **state)
{
    (void)state;
    const json_t *result =
        tune_json("", BUILD PRINTED "--run ./puppet --run './puppet flat' --builds 20");
    const char *flags = TEXT(result, "flags");
    assert_true(strcmp(flags, "-O3 -funroll-loops -falign-loops=64") == 0 ||
                strcmp(flags, "-O3 -funroll-all-loops -falign-loops=64") == 0);
    assert_near(NUMBER(result, "levels.0.speedup.value"), sqrt(1 / 0.72) / 0.9, 1e-3);
    assert_near(NUMBER(result, "levels.1.speedup.low"), sqrt(1 / 0.72), 1e-3);
    assert_near(NUMBER(result, "workloads.0.speedup.value"), 1 / 0.72, 1e-3);
    assert_near(NUMBER(result, "workloads.1.speedup.value"), 1, 1e-3);
    assert_string_equal(TEXT(result, "parts.0.flags"), "-falign-loops=64");
    assert_near(NUMBER(result, "parts.0.share"), log(0.8) / log(0.72), 1e-3);
    assert_true(NUMBER(result, "builds") <= 20);
    assert_int_equal(json_array_size(json_at(result, "warnings")), 0);
    assert_string_equal(run_shell("wc -l < builds").out,
                        arena_format(test_arena(), "%.0f\n", NUMBER(result, "builds")));
    assert_string_equal(run_shell("tail -1 builds | tr -d '\\n'").out, flags);
}

static void test_leaves_a_share_for_flags_that_it_could_not_time(void **state)
{
    (void)state;
    const json_t *result =
        tune_json("", BUILD PRINTED "--run './puppet brief' --builds 14 --unsafe-math=1e-3");
    assert_string_equal(TEXT(result, "parts.0.flags"), "-ffast-math");
    assert_near(NUMBER(result, "parts.0.share"), log(0.5) / log(0.5 * 0.72), 1e-3);
    assert_true(json_is_null(json_at(result, "parts.1.share")));
}

static void test_says_so_when_nothing_is_better(void **state)
{
    (void)state;
    Run run = tune("", BUILD PRINTED "--run './puppet flat' --builds 4 --pgo");
    assert_string_equal(run.out, "-O3\n");
    assert_contains(run.err, "Nothing was clearly faster");
    assert_contains(run.err, "warning: It has hardly searched");
    assert_contains(run.err, "warning: --pgo was left out: the budget");
}

static void test_a_winner_that_was_built_last_is_not_built_again(void **state)
{
    (void)state;
    Run run = tune("", BUILD PRINTED "--run ./puppet --builds 4");
    assert_string_equal(read_text(scratch_path("builds")),
                        arena_format(test_arena(), "-O2\n-O3\n%s", run.out));
    assert_contains(run_shell("'my work/puppet'").out, "took 64.8");
}

static void test_drops_what_fails_and_ends_its_processes(void **state)
{
    (void)state;
    run_shell("ln -s ../faults/stray 'my work/stray'"); /* where nothing is undone */
    const json_t *result = tune_json("UNBUILT='-O3 -falign-loops=64'", BUILD PRINTED
                                     "--run './puppet faulty' --builds 8 --journal ../faults");
    assert_string_equal(TEXT(result, "flags"), "-O3 -funroll-loops");
    const char *journal = read_text(scratch_path("faults/journal.jsonl"));
    assert_contains(journal, "x.c:1: error: no luck");
    assert_contains(journal, "Segmentation fault");
    assert_contains(journal, "does not end in time");
    assert_contains(journal, "line 1 has 'answer 41, 1.0000000' in place of 'answer 42");
    assert_true(NUMBER(result, "dropped.failed") >= 2);
    assert_int_equal(
        run_shell("test -s 'my work/stray' && ! kill -0 $(cat 'my work/stray')").status, 0);
}

static void test_compares_written_files_or_asks_the_check(void **state)
{
    (void)state;
#define WRITING BUILD PRINTED "--run './puppet file' --builds 6 "
    const json_t *result = tune_json("", WRITING);
    assert_null(strstr(TEXT(result, "flags"), "-flto"));
    assert_string_equal(TEXT(result, "compared.0"), "result");
    result = tune_json("", WRITING "--output result --unwatched");
    assert_null(strstr(TEXT(result, "flags"), "-flto"));
    assert_true(NUMBER(result, "dropped.differs") >= 1);
    result = tune_json("", WRITING "--check 'grep -q 0 result && grep -q 42 \"$PERFCAST_STDOUT\"'");
    assert_null(strstr(TEXT(result, "flags"), "-flto"));
    assert_refused(tune("", WRITING "--check false"), "even at -O2, the check exits with status 1");
    assert_refused(tune("", WRITING "--output puppet.c"), "no workload writes this output");
    assert_true(file_exists(scratch_path("my work/puppet.c")));
}

static void test_notices_output_that_varies(void **state)
{
    (void)state;
    Run run = tune("", BUILD PRINTED "--run './puppet varying'");
    assert_refused(run,
                   "varies between two runs at -O2: standard output differs: line 1 has 'process");
    assert_contains(run.err, "--ignore");
    assert_int_equal(
        tune("", BUILD PRINTED "--run './puppet varying' --ignore ^process --builds 4").status, 0);
}

static void test_unsafe_math_keeps_to_its_tolerance(void **state)
{
    (void)state;
#define UNSAFE BUILD PRINTED "--run ./puppet --builds 6 --unsafe-math"
    assert_contains(TEXT(tune_json("", UNSAFE "=1e-3"), "flags"), "-ffast-math");
    assert_null(strstr(TEXT(tune_json("", UNSAFE), "flags"), "-ffast-math"));
}

static void check_resumes_after(const char *signal_name)
{
    const char *arguments = arena_format(
        test_arena(), BUILD PRINTED "--run ./puppet --builds 18 --journal ../%s", signal_name);
    Run run =
        tune(arena_format(test_arena(), "FATAL='-O3 -falign-loops=64' SIGNAL=%s", signal_name),
             arguments);
    assert_string_equal(run.out, "");
    assert_contains(read_text(scratch_path("builds")), "-flto");
    if (strcmp(signal_name, "KILL") != 0)
        assert_contains(run.err, "The best so far");
    run_shell("flock 'my work' true"); /* which the janitor holds */
    run_shell("printf '{\"event\":\"ru' >> %s/journal.jsonl", signal_name);
    run = tune("", arguments);
    assert_contains(run.err, "Going on from the journal");
    assert_contains(run.out, "-falign-loops=64");
    const char *builds = read_text(scratch_path("builds"));
    assert_null(strstr(builds, "-O3 -funroll-loops -flto -falign-loops=64 -finline-limit=300\n"));
    assert_int_equal(run_shell("test $(wc -l < builds) -le 13").status, 0);
}

static void test_resumes_with_nothing_lost(void **state)
{
    (void)state;
    check_resumes_after("TERM");
    check_resumes_after("KILL");
#define AGAIN BUILD PRINTED "--builds 4 --journal ../KILL --run "
    assert_refused(tune("", AGAIN "'./puppet flat'"), "the journal of other commands");
    assert_contains(tune("COMPILER='gcc -fstack-protector-all'", AGAIN "./puppet").err,
                    "The program has changed");
    assert_contains(read_text(scratch_path("KILL/journal-1.jsonl")), "-flto");
}

static void check_profile_steps(const char *settings)
{
    const json_t *result =
        tune_json(settings, BUILD PRINTED "--run ./puppet --pgo --fresh --builds 15");
    assert_contains(TEXT(result, "flags"), "-fprofile-use=/");
    const json_t *steps = json_at(result, "steps");
    assert_contains(TEXT(steps, "1"), "-fprofile-generate=");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        Run run = run_shell("cd 'my work'; export %s; %s", settings,
                            json_string_value(json_array_get(steps, i)));
        REQUIRE(run.status == 0 && !*run.err, "%s", run.err);
    }
    assert_int_equal(
        run_shell("ls %s/profile | grep -E 'gcda|profdata'", TEXT(result, "journal")).status, 0);
    assert_contains(TEXT(result, "compiler"), strchr(settings, '=') + 1);
}

static void test_writes_the_steps_of_a_profile(void **state)
{
    (void)state;
    check_profile_steps("COMPILER=gcc");
    check_profile_steps("COMPILER=clang");
}

/* The commands are those of the manual, with a shorter run. */
static void test_the_examples_work(void **state)
{
    (void)state;
    need_x86_64();
    Run listed =
        run_shell("cp -r '" PROJECT_ROOT "/examples/tune' example; "
                  "sed -n '/^## Build systems/,/^## [^B]/p' '" PROJECT_ROOT "/docs/tune.md' | "
                  "sed -e :a -e '/\\\\$/{N;s/\\\\\\n//;ba}' | grep 'perfcast tune' | "
                  "sed 's/blur 20/blur 1/'");
    int count = 0;
    for (char *rest = arena_string(test_arena(), listed.out); *rest; count++) {
        Run run = run_shell("export XDG_CACHE_HOME=$PWD/cache; cd example; rm -rf blur out; "
                            "%s --builds 4 --budget 5m --format json -o result.json",
                            strsep(&rest, "\n"));
        REQUIRE(run.status == 0, "%s", run.err);
        const json_t *result = parse_json(read_text(scratch_path("example/result.json")));
        assert_true(NUMBER(result, "binaries") >= 2);
        assert_int_equal(NUMBER(result, "dropped.unbuilt"), 0);
    }
    assert_int_equal(count, 5);
}

static void test_spares_the_children_that_it_was_born_with(void **state)
{
    (void)state;
    need_x86_64();
    Run run = run_shell(
        "export XDG_CACHE_HOME=$PWD/cache; "
        "cd 'my work'; sh -c 'sleep 600 > /dev/null 2>&1 & echo $! > elder; exec \"$@\"' - "
        "perfcast tune " BUILD PRINTED "--run ./puppet --builds 4 --budget 5m --journal ../elder; "
        "s=$?; grep -q '(sleep) S' /proc/$(cat elder)/stat && kill $(cat elder) && exit $s");
    REQUIRE(run.status == 0, "%s", run.err);
}

/* The first runs choose the clock, and wait long enough to be seen on a loaded machine. */
static void test_a_waiting_program_is_timed_by_the_wall_clock(void **state)
{
    (void)state;
    const json_t *result =
        tune_json("", BUILD "--ignore took --builds 4 --journal ../waits --run "
                            "'./puppet; sleep 0.01; test -s ../waits/journal.jsonl || sleep 0.3'");
    assert_string_equal(TEXT(result, "clock"), "wall");
    assert_true(NUMBER(result, "levels.0.seconds") >= 0.01);
}

static void test_adds_to_a_dataset_that_train_reads(void **state)
{
    (void)state;
    tune_json("", BUILD PRINTED "--run ./puppet --builds 7 --dataset ../team.jsonl --name one");
    tune_json("", BUILD PRINTED "--run './puppet flat' --builds 7 --dataset ../team.jsonl");
    const json_t *first = parse_json(run_shell("head -1 team.jsonl").out);
    assert_string_equal(TEXT(first, "advised.0.flags"), "-O2 -funroll-loops -falign-loops=64");
    assert_near(NUMBER(first, "advised.0.speedup"), 1 / 0.72, 1e-3);
    json_at(first, "advised.0.comparison.loops");
    assert_contains(run_shell("perfcast train --from team.jsonl -o team.model").out,
                    "2 small and 0 large");
    assert_refused(run_shell("perfcast train --from team.jsonl -o team.jsonl"), "would overwrite");
    assert_refused(tune("", BUILD "--run ./puppet --dataset puppet.c"), "puppet.c:1: not JSON");
}

static void test_refuses_what_cannot_work(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--run ./puppet", "--build"},
        {"--build make --run ./puppet", "has no {flags}"},
        {"--build 'make CFLAGS={flags}' --run ./puppet", "needs quotes"},
        {BUILD "--run ./puppet --budget 2x", "--budget takes a time"},
        {BUILD "--run ./puppet --time took", "needs a group"},
        {BUILD "--run ./puppet --time 'never (.*)'", "prints no time"},
        {BUILD "--run ./puppet --ignore '('", "regular expression"},
        {BUILD "--run ./nothing", "exits with status 127"},
        {BUILD "--run true", "no workload uses anything that the build makes"},
        {BUILD "--run ./puppet --binary puppet.c", "no executable or shared library there"},
        {BUILD "--run './puppet; sleep 60' --budget 3s", "budget"},
        {BUILD "--run './puppet; truncate -s 3G /dev/stdout; sleep 60'", "prints more than 2 GB"},
        {BUILD "--run ./puppet --journal .", "holds other files"},
        {BUILD "--run ./puppet --pgo --journal here", "must be plain"},
        {"--build 'gcc {flags} missing.c' --run ./puppet", "missing.c: No such file"},
        {"--build 'echo {flags}' --run ./puppet", "makes no new executable"},
        {"--build 'gcc {flags} -O2 puppet.c -o puppet' --run ./puppet",
         "all give the same program"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(tune("", cases[i][0]), cases[i][1]);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_keeps_just_the_flags_that_matter),
        cmocka_unit_test(test_leaves_a_share_for_flags_that_it_could_not_time),
        cmocka_unit_test(test_says_so_when_nothing_is_better),
        cmocka_unit_test(test_a_winner_that_was_built_last_is_not_built_again),
        cmocka_unit_test(test_drops_what_fails_and_ends_its_processes),
        cmocka_unit_test(test_compares_written_files_or_asks_the_check),
        cmocka_unit_test(test_notices_output_that_varies),
        cmocka_unit_test(test_unsafe_math_keeps_to_its_tolerance),
        cmocka_unit_test(test_resumes_with_nothing_lost),
        cmocka_unit_test(test_writes_the_steps_of_a_profile),
        cmocka_unit_test(test_the_examples_work),
        cmocka_unit_test(test_spares_the_children_that_it_was_born_with),
        cmocka_unit_test(test_a_waiting_program_is_timed_by_the_wall_clock),
        cmocka_unit_test(test_adds_to_a_dataset_that_train_reads),
        cmocka_unit_test(test_refuses_what_cannot_work),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, set_up, NULL);
}
