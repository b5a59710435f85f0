/* The stopwatch ends, whatever the program does. An alarm ends a test that would hang. */
#include "base/clock.h"
#include "support/support.h"
#include "timing/stopwatch.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static Lap run_in_slices(const char *script, double seconds, double deadline)
{
    const char *arguments[] = {"sh", "-c", script, NULL}, *output = scratch_file("output", "");
    Command command = {arguments, .folder = scratch_path(""), .output = output, .seconds = seconds,
                       .output_limit = 1 << 20};
    Lap lap;
    Error error;
    alarm(120);
    bool ran = stopwatch_run(&(StopwatchOptions){0.002, 0, deadline}, &command, &lap, &error);
    alarm(0);
    assert_ok(ran, &error);
    return lap;
}

static void test_a_slice_may_end_between_vfork_and_exec(void **state)
{
    (void)state;
    assert_int_equal(
        run_shell("gcc -O2 '" PROJECT_ROOT "/tests/cli/data/tune/spawn.c' -o spawn").status, 0);
    assert_int_equal(run_in_slices("exec ./spawn", 0, INFINITY).outcome.status, 0);
    assert_string_equal(read_text(scratch_path("output")), "ok\n");
}

static void test_a_program_that_stops_itself_is_ended_at_its_limit(void **state)
{
    (void)state;
    const char *script = "trap '' TERM INT HUP; while :; do kill -STOP $$; done";
    assert_true(run_in_slices(script, 0.02, INFINITY).outcome.timed_out);
}

static void test_the_deadline_comes_before_the_limit(void **state)
{
    (void)state;
    assert_true(run_in_slices("sleep 600", 600, clock_seconds() + 0.05).outcome.timed_out);
    assert_true(run_in_slices("sleep 600", 600, 0).outcome.timed_out);
}

static void test_a_flood_of_output_is_ended(void **state)
{
    (void)state;
    const char *script = "head -c 2000000 /dev/zero; sleep 600";
    assert_true(run_in_slices(script, 600, INFINITY).outcome.timed_out);
}

/* The second command keeps a core busy for as long as the first one runs. */
static void test_a_run_beside_another_program_is_disturbed(void **state)
{
    (void)state;
    if (run_shell("grep -q ' [1-9][0-9]*/' /proc/loadavg").status != 0)
        skip_for("task-count", "this kernel does not count its running tasks");
    const char *spin[] = {"sh", "-c", "while :; do :; done", NULL};
    pid_t other;
    Error error;
    Lap lap;
    assert_ok(process_start(&(Command){spin}, &other, &error), &error);
    bool ran = stopwatch_run(&(StopwatchOptions){0.004, 0.05, INFINITY},
                             &(Command){spin, .seconds = 0.1}, &lap, &error);
    process_finish(other, false);
    assert_ok(ran, &error);
    assert_true(lap.outcome.timed_out);
    assert_int_equal(lap.outcome.status, 128 + SIGKILL);
    assert_near(lap.disturbed, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_slice_may_end_between_vfork_and_exec),
        cmocka_unit_test(test_a_program_that_stops_itself_is_ended_at_its_limit),
        cmocka_unit_test(test_the_deadline_comes_before_the_limit),
        cmocka_unit_test(test_a_flood_of_output_is_ended),
        cmocka_unit_test(test_a_run_beside_another_program_is_disturbed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
