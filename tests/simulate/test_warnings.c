/* A traced program runs as it does natively, or the result says how it did not. */
#include "base/files/file.h"
#include "profile/system_time.h"
#include "support/measured_runs.h"

#include <string.h>

#define DATA PROJECT_ROOT "/tests/simulate/data"

static Result run_perfcast(const char *options, const char *command)
{
    Run run =
        run_shell("ulimit -c 0; rm -f mark; perfcast measure --backend simulated %s -o run.json "
                  "-- %s",
                  options, command);
    REQUIRE(run.status == 0, "%s", run.err);
    Result result = read_saved_result("run.json");
    assert_int_equal(strstr(run.err, "perfcast: wrote run.json: ") != run.err,
                     result.warnings.count > 0);
    return result;
}

static void build(void)
{
    need_tracer();
    compile_program("-O2 -g -pthread -Wl,--no-as-needed -lm", DATA "/changed.c", "changed");
}

static Result changed(const char *mode)
{
    build();
    return run_perfcast("", arena_format(test_arena(), "./changed %s", mode));
}

static Result assert_clean(const char *mode)
{
    Result result = changed(mode);
    REQUIRE(result.warnings.count == 0, "%s: %s", mode, result.warnings.items[0].message);
    return result;
}

static Result assert_warned(const char *mode, WarningKind kind, const char *part)
{
    Result result = changed(mode);
    const Warning *warning = warnings_find(&result.warnings, kind);
    REQUIRE(warning, "%s: no warning of the kind %s", mode, warning_key(kind));
    assert_contains(warning->message, part);
    return result;
}

static void an_ordinary_program_has_no_warnings(void **state)
{
    (void)state;
    Result result = assert_clean("ordinary");
    assert_string_equal(result.command.items[1], "ordinary");
}

static void the_stack_is_as_large_as_its_limit(void **state)
{
    (void)state;
    assert_clean("deep_after_exec");
    assert_warned("too_deep", WARNING_CRASH, "SIGSEGV");
    assert_contains(run_shell("perfcast show run.json").out, "?\n\nSimulated");
    assert_null(strstr(read_text(scratch_path("run.json")), "\"bottleneck\": \""));
    assert_string_equal(
        run_shell("perfcast show run.json --format csv | cut -d, -f11 | sort -u").out,
        "\nbottleneck\n");
}

static void large_mappings_new_calls_and_many_threads_work(void **state)
{
    (void)state;
    assert_clean("reserve");
    assert_int_equal(changed("many_threads").total->exit_status, 0);
}

static void what_valgrind_refuses_is_named(void **state)
{
    (void)state;
    assert_warned("fixed_map", WARNING_MEMORY, "mmap failed");
    assert_warned("big_break", WARNING_MEMORY, "sbrk");
    assert_warned("unknown_call", WARNING_SYSTEM_CALL, "`changed` made system call 923,");
    assert_warned("caught_avx_512", WARNING_INSTRUCTION, "AVX-512");
}

static void arithmetic_that_differs_is_named(void **state)
{
    (void)state;
    assert_warned("rounding", WARNING_FLOATING_POINT, "rounding mode");
    assert_warned("flushing", WARNING_FLOATING_POINT, "flush-to-zero");
    assert_warned("trapping", WARNING_FLOATING_POINT, "SIGFPE");
    assert_warned("long_double", WARNING_FLOATING_POINT, "computes in `long double`");
    Result little = assert_warned("one_long_double", WARNING_LONG_DOUBLE, "a little");
    assert_null(warnings_unfit(&little.warnings));
}

static void hidden_features_are_noted_where_code_asks(void **state)
{
    (void)state;
    if (run_shell("grep -qwE 'adx|sha_ni|avx512f' /proc/cpuinfo").status != 0)
        skip_for("new-cpu-features", "this CPU has nothing that Valgrind hides");
    Result result = assert_warned("choosing", WARNING_CPU_FEATURES, "`changed` checks");
    assert_null(warnings_unfit(&result.warnings));
}

static void a_stack_that_moves_loses_its_calls(void **state)
{
    (void)state;
    Result result = assert_clean("moving");
    assert_null(get_measured(&result, "work")->inclusive);
    result = run_perfcast("--function work", "./changed moving");
    assert_non_null(warnings_find(&result.warnings, WARNING_CALLS_LOST));
}

static void a_normal_status_may_be_other_than_0(void **state)
{
    (void)state;
    assert_warned("no_match", WARNING_EXIT_STATUS, "--normal-status 1");
    Result result = run_perfcast("--normal-status 1", "./changed no_match");
    assert_int_equal(result.warnings.count, 0);
    assert_int_equal(result.total->exit_status, 1);
    assert_int_equal(run_shell("perfcast diff run.json run.json --fail-on unclear").status, 0);
    assert_int_equal(run_perfcast("--normal-status 1", "./changed").warnings.count, 1);
}

static void threads_that_work_side_by_side_are_named(void **state)
{
    (void)state;
    assert_warned("two_threads", WARNING_THREADS, "runs them in turns");
}

static void a_child_that_dies_is_named(void **state)
{
    (void)state;
    assert_warned("child_crashes", WARNING_CHILD_KILLED, "`changed` was killed by SIGABRT");
    assert_warned("child_is_killed", WARNING_CHILD_KILLED, "SIGKILL");
}

static void a_daemon_finishes_its_work_or_is_named(void **state)
{
    (void)state;
    Result result = assert_clean("daemon_works");
    assert_true(file_exists(scratch_path("mark")));
    assert_true(get_measured(&result, "work")->instructions > 100000);
    assert_warned("daemon_sleeps", WARNING_CHILD_RUNNING, "`changed` still ran");
}

static void a_privileged_program_runs_untraced(void **state)
{
    (void)state;
    build();
    assert_int_equal(run_shell("cp changed privileged && chmod u+s privileged").status, 0);
    assert_warned("privileged", WARNING_UNTRACED, "`privileged` ran untraced");
    assert_true(file_exists(scratch_path("mark")));
    assert_refused(run_shell("perfcast measure --backend simulated ./privileged"), "set-user-ID");
}

static void a_sanitizer_is_named(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("plain.c", "int main(void) { return 0; }\n");
    if (run_shell("gcc -fsanitize=address plain.c -o sanitized").status != 0)
        skip_for("gcc-sanitizers", "GCC has no AddressSanitizer");
    Result result = run_perfcast("", "./sanitized");
    assert_non_null(warnings_find(&result.warnings, WARNING_SANITIZER));
}

/* The kernel splits a counted run's time by its ticks, and none may fall in the program. */
static void a_run_may_have_no_user_time_at_all(void **state)
{
    (void)state;
    Result result = {.total = &(RunTotal){.system_time = system_time_create(test_arena(), 0.3, 0)}};
    system_time_review(test_arena(), &result);
    assert_non_null(warnings_find(&result.warnings, WARNING_SYSTEM_TIME));
}

/* `cat` ends only when every process that holds the pipe has. */
static void nothing_outlives_a_killed_measure(void **state)
{
    (void)state;
    need_tracer();
    Run run = run_shell("mkfifo never asleep; perfcast measure --backend simulated -- sh -c "
                        "'(: >asleep; read a <never) & : <asleep; kill -9 $PPID; read a <never' | "
                        "timeout 60 cat");
    assert_int_equal(run.status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordinary_program_has_no_warnings),
        cmocka_unit_test(the_stack_is_as_large_as_its_limit),
        cmocka_unit_test(large_mappings_new_calls_and_many_threads_work),
        cmocka_unit_test(what_valgrind_refuses_is_named),
        cmocka_unit_test(arithmetic_that_differs_is_named),
        cmocka_unit_test(hidden_features_are_noted_where_code_asks),
        cmocka_unit_test(a_stack_that_moves_loses_its_calls),
        cmocka_unit_test(a_normal_status_may_be_other_than_0),
        cmocka_unit_test(threads_that_work_side_by_side_are_named),
        cmocka_unit_test(a_child_that_dies_is_named),
        cmocka_unit_test(a_daemon_finishes_its_work_or_is_named),
        cmocka_unit_test(a_privileged_program_runs_untraced),
        cmocka_unit_test(a_sanitizer_is_named),
        cmocka_unit_test(a_run_may_have_no_user_time_at_all),
        cmocka_unit_test(nothing_outlives_a_killed_measure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
