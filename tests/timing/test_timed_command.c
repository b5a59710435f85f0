/* Hang limits, and telling whether a program is CPU-bound. */
#include "support/support.h"
#include "timing/timed_command.h"

#include <math.h>
#include <sched.h>

#define SPIN "i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done"

static void test_the_limit_follows_the_baseline_up_to_the_commands_own(void **state)
{
    (void)state;
    Command command = {.seconds = 100};
    assert_near(timed_command_limit(&(TimedCommandOptions){RUN_PLAIN, 3, 4}, &command), 14, 0);
    assert_near(timed_command_limit(&(TimedCommandOptions){RUN_PLAIN, 3, 50}, &command), 100, 0);
    assert_near(timed_command_limit(&(TimedCommandOptions){RUN_PLAIN, INFINITY, 4}, &command), 100,
                0);
}

static void test_a_hung_command_is_ended_in_every_mode(void **state)
{
    (void)state;
    const char *arguments[] = {"sleep", "300", NULL};
    for (RunMode mode = RUN_PLAIN; mode <= RUN_SAMPLED; mode++) {
        TimedCommandOptions options = {mode, 0, 4, {0.1, 0, INFINITY}};
        Lap lap;
        Error error;
        assert_ok(timed_command_run(&options, (Command){arguments, .seconds = 600}, &lap, &error),
                  &error);
        assert_true(lap.outcome.timed_out);
        assert_true(lap.seconds > 1.9);
    }
}

/* The script shares one CPU with two busy loops. */
static bool is_cpu_bound_under_load(const char *script)
{
    const char *spin[] = {"sh", "-c", "while :; do :; done", NULL},
               *own[] = {"sh", "-c", script, NULL};
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    pid_t others[2];
    Error error;
    Lap lap;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_ok(process_start(&(Command){spin}, &others[i], &error), &error);
    bool ran = timed_command_run(&(TimedCommandOptions){RUN_SAMPLED, INFINITY, 1},
                                 (Command){own, .seconds = 200}, &lap, &error);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        process_finish(others[i], false);
    sched_setaffinity(0, sizeof all, &all);
    assert_ok(ran, &error);
    assert_int_equal(lap.outcome.status, 0);
    return lap.is_cpu_bound;
}

static void test_load_does_not_change_what_counts_as_cpu_bound(void **state)
{
    (void)state;
    assert_true(is_cpu_bound_under_load("(" SPIN "); true"));
    assert_false(is_cpu_bound_under_load("(" SPIN ") & (" SPIN ") & wait"));
    assert_false(is_cpu_bound_under_load("sleep 0.2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_limit_follows_the_baseline_up_to_the_commands_own),
        cmocka_unit_test(test_a_hung_command_is_ended_in_every_mode),
        cmocka_unit_test(test_load_does_not_change_what_counts_as_cpu_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
