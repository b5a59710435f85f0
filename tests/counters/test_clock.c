/* Native runs, sampled by the real CPU clock. The bounds are wide, since a busy host steals time
 * from a virtual machine. */
#include "support/measured_runs.h"

#include <string.h>

#define DATA PROJECT_ROOT "/tests/counters/data"

static Result run_timed(const char *command)
{
    need_x86_64();
    Run run = run_shell("%s", command);
    if (strstr(run.err, "cannot sample by the clock"))
        skip_for("perf-events", "%s", run.err);
    REQUIRE(run.status == 0, "%s", run.err);
    return read_saved_result("run.json");
}

static const ClockFunction *get_timed(const ClockProfile *clock, const char *name)
{
    for (size_t i = 0; i < clock->functions.count; i++)
        if (strcmp(clock->functions.items[i].place.name, name) == 0)
            return &clock->functions.items[i];
    test_fail(__FILE__, __LINE__, "no function %s", name);
}

static void time_is_found_by_function_line_and_stack(void **state)
{
    (void)state;
    compile_program("-O2 -g -pthread -fomit-frame-pointer", DATA "/busy.c", "busy");
    Result result =
        run_timed("perfcast measure --backend clock --normal-status 3 -o run.json ./busy");
    const ClockProfile *clock = result.clock;
    assert_null(result.total);
    assert_null(warnings_unfit(&result.warnings));
    assert_int_equal(clock->exit_status, 3);
    assert_true(clock->seconds > 0.39);
    assert_near(get_timed(clock, "in_main")->weight.all, 0.5, 0.2);
    assert_near(get_timed(clock, "in_child")->weight.all, 0.25, 0.15);
    assert_near(get_timed(clock, "main")->inclusive + get_timed(clock, "in_thread")->inclusive, 1,
                0.1);
    assert_int_equal(get_timed(clock, "in_thread")->lines.items[0].line, 27);

    assert_contains(run_shell("perfcast show run.json --by stack").out, "in_child < main < ");
    assert_contains(run_shell("perfcast show run.json --by line").out, "busy.c:26 in_main");
    assert_contains(run_shell("perfcast show run.json --format csv").out, ",in_main,26,clock,");
    assert_int_equal(run_shell("perfcast show run.json --format json | cmp - run.json").status, 0);
    assert_refused(run_shell("perfcast diff run.json run.json"), "too noisy");
}

static void the_kernels_time_counts_for_its_caller(void **state)
{
    (void)state;
    Result result = run_timed("perfcast measure --backend clock -o run.json -- dd if=/dev/urandom "
                              "of=/dev/null bs=1M count=100 status=none");
    assert_true(result.clock->kernel > 0.5);
    if (result.clock->places_kernel)
        assert_true(result.clock->functions.items[0].weight.kernel > 0.5);
    else
        assert_non_null(warnings_find(&result.warnings, WARNING_KERNEL_UNSEEN));
}

static void both_runs_get_the_same_input(void **state)
{
    (void)state;
    need_tracer();
    Result result = run_timed("echo word | perfcast measure --clock -o run.json -- tee -a seen");
    assert_string_equal(read_text(scratch_path("seen")), "word\nword\n");
    assert_true(result.total->cycles > 0 && result.clock->seconds > 0);
    assert_contains(run_shell("perfcast show run.json").out, " Real ");

    result = run_timed("perfcast measure --clock -o run.json -- mkdir once");
    assert_non_null(warnings_find(&result.warnings, WARNING_REPEATS_DIFFER));
}

static void a_table_that_is_far_off_disagrees_with_the_clock(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("chain.c", "int main(void) { long x = 1; for (int i = 0; i < 40000000; i++) "
                            "__asm__ volatile(\"imul %0, %0\" : \"+r\"(x)); }\n");
    compile_program("-O2 -g", scratch_path("chain.c"), "chain");
    scratch_file("slow.json", "{\"schema\": 1, \"name\": \"slow\", \"base\": \"skylake-server\", "
                              "\"fields\": {\"timings.multiply.latency\": 200}}");
    Result result = run_timed("perfcast measure --clock --cpu slow.json -o run.json ./chain");
    const Warning *warning = warnings_find(&result.warnings, WARNING_CLOCK_DIFFERS);
    REQUIRE(warning, "no warning");
    assert_contains(warning->message, "too high for the whole run, and are off for `main` (+");
    assert_null(warnings_unfit(&result.warnings));
}

static void few_samples_need_a_wider_gap_to_disagree(void **state)
{
    (void)state;
    ClockFunction function = {{"f", "a.c", "app", 1}, {0.5}};
    ClockProfile clock = {.seconds = 1, .hertz = 2000, .samples = 200, .functions = {&function, 1}};
    ClockComparison comparison = clock_profile_compare(&clock, &function.place, -1, false, 1300, 0);
    assert_near(comparison.error, 0.3, 1e-9);
    assert_false(comparison.disagrees);
    clock.samples = 20000;
    assert_true(clock_profile_compare(&clock, &function.place, -1, false, 1300, 0).disagrees);
    assert_false(clock_profile_compare(&clock, &function.place, -1, false, 1100, 500).disagrees);
    clock.places_kernel = true;
    assert_true(clock_profile_compare(&clock, &function.place, -1, false, 1100, 500).disagrees);
}

static void what_needs_simulation_is_refused(void **state)
{
    (void)state;
    need_x86_64();
    assert_refused(run_shell("perfcast measure --backend clock --cpu zen4 true"), "simulation");
    assert_refused(run_shell("perfcast measure --backend clock --save true"), "gives none");
    assert_refused(run_shell("perfcast measure --clock --function f true"), "does not go with");
    assert_refused(run_shell("perfcast measure --backend clock --by instruction true"),
                   "simulated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_found_by_function_line_and_stack),
        cmocka_unit_test(the_kernels_time_counts_for_its_caller),
        cmocka_unit_test(both_runs_get_the_same_input),
        cmocka_unit_test(a_table_that_is_far_off_disagrees_with_the_clock),
        cmocka_unit_test(few_samples_need_a_wider_gap_to_disagree),
        cmocka_unit_test(what_needs_simulation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
