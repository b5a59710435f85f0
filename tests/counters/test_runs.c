/* The real sampling path, with the kernel's software events in place of hardware ones. */
#include "support/measured_runs.h"

#include "base/files/file.h"
#include "base/process.h"
#include "counters/group.h"
#include "counters/run.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define DATA PROJECT_ROOT "/tests/counters/data"

/* A cycle is a nanosecond, and has one slot that retires and three that stall. */
static CounterSet clocks(bool is_blurred)
{
    static const EventFormula formula = {.slots = {[EVENT_INSTRUCTIONS] = {[SHARE_RETIRING] = 1},
                                                   [EVENT_CYCLES] = {[SHARE_BACK_END] = 3}}};
    CounterSet set = {
        PERF_TYPE_SOFTWARE,
        &formula,
        4,
        is_blurred,
        2,
        {{EVENT_INSTRUCTIONS, PERF_COUNT_SW_TASK_CLOCK, true, is_blurred ? 0 : 310000},
         {EVENT_CYCLES, PERF_COUNT_SW_CPU_CLOCK, false, 250000}}};
    need_x86_64();
    CounterGroup group;
    bool opens = counter_group_open(&linux_perf_calls, &set, 0, (CounterTarget){0, -1}, &group);
    if (!opens && (errno == EACCES || errno == EPERM || errno == ENOSYS))
        skip_for("perf-events", "perf_event_open is refused here: %s", strerror(errno));
    assert_true(opens);
    counter_group_close(&linux_perf_calls, &group);
    return set;
}

typedef struct {
    bool ok;
    Error error;
    RunEnd end;
    Result result;
    RunTotal total;
} Counted;

static Counted count(const CounterSet *set, const char *const *arguments)
{
    Counted counted = {0};
    CounterMachine machine = counter_machine_detect();
    counted.ok =
        counters_run(test_arena(), &(MeasureRequest){arguments}, &machine, set, &counted.result,
                     &counted.total, &counted.end, &counted.error) == COUNTING_DONE;
    return counted;
}

static Counted count_shell(const CounterSet *set, const char *line)
{
    const char *command = arena_format(test_arena(), "cd '%s'; %s", scratch_path(""), line);
    Counted counted = count(set, (const char *[]){"sh", "-c", command, NULL});
    assert_ok(counted.ok, &counted.error);
    return counted;
}

/* The bounds are wide, since a busy host steals time from a virtual machine. */
static void check_busy_program(bool is_blurred)
{
    CounterSet set = clocks(is_blurred);
    compile_program("-O2 -g -pthread", DATA "/busy.c", "busy");
    Counted counted = count_shell(&set, "./busy; exit $?");
    assert_int_equal(counted.end.status, 3);
    assert_true(counted.end.user_seconds + counted.end.system_seconds > 0.35);
    assert_null(warnings_find(&counted.result.warnings, WARNING_CHILD_KILLED));
    assert_null(warnings_find(&counted.result.warnings, WARNING_CHILD_RUNNING));
    assert_in_range(counted.total.cycles, 3e8, 1e11);
    assert_near(counted.total.shares.of[SHARE_RETIRING], 0.25, 0.1);
    static const char *const names[] = {"in_main", "in_thread", "in_child"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const FunctionResult *function = get_measured(&counted.result, names[i]);
        assert_int_equal(function->origin, ORIGIN_COUNTED);
        assert_string_equal(function->file, DATA "/busy.c");
        assert_int_equal(function->lines.items[0].line, 26 + i);
        assert_in_range(function->cycles, 1, counted.total.cycles);
        assert_near(function->shares.of[SHARE_RETIRING], 0.25, 0.1);
        assert_false(function->shares.has_level_2);
        assert_int_equal(function->is_blurred, is_blurred);
    }
}

static void counters_that_sample_follow_threads_and_children(void **state)
{
    (void)state;
    check_busy_program(false);
}

static void a_group_follows_threads_and_children(void **state)
{
    (void)state;
    check_busy_program(true);
}

static void no_process_outlives_the_program_or_an_interruption(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    signal(SIGINT, SIG_DFL);
    static const char *const endings[] = {"exit 5", "kill -INT $PPID; wait"};
    for (int i = 0; i < 2; i++) {
        Counted counted = count_shell(
            &set, arena_format(test_arena(), "trap '' INT; sleep 500 & echo $! >sleeper; %s",
                               endings[i]));
        assert_int_equal(counted.end.status, i ? 128 + SIGINT : 5);
        assert_true(counted.total.cycles > 0);
        assert_int_equal(warnings_find(&counted.result.warnings, WARNING_CHILD_RUNNING) != NULL,
                         !i);
        assert_int_not_equal(run_shell("kill -0 $(cat sleeper)").status, 0);
    }
}

static void a_job_in_the_background_finishes_its_work(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    Counted counted =
        count_shell(&set, "(i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; : >finished) &");
    assert_true(file_exists(scratch_path("finished")));
    assert_null(warnings_find(&counted.result.warnings, WARNING_CHILD_RUNNING));
}

/* The daemon has left our process group, and its parent has ended. */
static void no_process_outlives_a_kill(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    for (int whole_group = 0; whole_group < 2; whole_group++) {
        pid_t measurer = fork();
        if (measurer == 0) {
            setpgid(0, 0);
            const char *line = arena_format(
                test_arena(),
                "cd '%s'; echo $$ >left; (setsid sleep 500 & echo $! >>left); sleep 500 & "
                "echo $! >>left; kill -9 %d; wait",
                scratch_path(""), whole_group ? 0 : getpid());
            count(&set, (const char *[]){"sh", "-c", line, NULL});
            _exit(0);
        }
        int status;
        process_reap(measurer, 0, &status);
        assert_int_equal(status, 128 + SIGKILL);
        assert_int_equal(run_shell("timeout 60 sh -c 'for p in $(cat left); do "
                                   "while kill -0 $p; do sleep 0.01; done; done'")
                             .status,
                         0);
    }
}

static void a_crash_and_the_kernels_time_are_reported(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    Counted counted = count_shell(
        &set,
        "ulimit -c 0; dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none; kill -SEGV $$");
    assert_int_equal(counted.end.status, 128 + SIGSEGV);
    assert_true(counted.end.system_seconds > counted.end.user_seconds);
}

static void a_killed_child_is_reported_and_a_closed_pipe_is_not(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    if (run_shell("printf '6.15\\n%%s\\n' $(uname -r) | sort -CV").status != 0)
        skip_for("linux-6.15", "Linux tells how a grandchild ended only since 6.15");
    Counted counted = count_shell(&set, "sleep 500 & sleep 0.5; kill -9 $!; wait");
    const Warning *warning = warnings_find(&counted.result.warnings, WARNING_CHILD_KILLED);
    REQUIRE(warning, "no warning");
    assert_contains(warning->message, "SIGKILL");
    counted = count_shell(&set, "env --default-signal yes | sleep 0.1");
    assert_null(warnings_find(&counted.result.warnings, WARNING_CHILD_KILLED));
}

static void a_program_that_cannot_start_is_named(void **state)
{
    (void)state;
    CounterSet set = clocks(false);
    Counted counted = count(&set, (const char *[]){"/none/program", NULL});
    assert_false(counted.ok);
    assert_contains(error_line(&counted.error).text, "/none/program: cannot run");

    set.counters[1].config = 9999;
    const char *touch[] = {"touch", scratch_path("ran"), NULL};
    counted = count(&set, touch);
    assert_false(counted.ok || file_exists(touch[1]));
    assert_contains(error_line(&counted.error).text, "cannot open the counters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_that_sample_follow_threads_and_children),
        cmocka_unit_test(a_group_follows_threads_and_children),
        cmocka_unit_test(no_process_outlives_the_program_or_an_interruption),
        cmocka_unit_test(a_job_in_the_background_finishes_its_work),
        cmocka_unit_test(no_process_outlives_a_kill),
        cmocka_unit_test(a_crash_and_the_kernels_time_are_reported),
        cmocka_unit_test(a_killed_child_is_reported_and_a_closed_pipe_is_not),
        cmocka_unit_test(a_program_that_cannot_start_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
