/* Slow operands, the kernel's work and lines that threads fight over, in a traced program. */
#include "pipeline/cpu.h"
#include "support/measured_runs.h"

static const KernelTable *const kernel = &cpu_skylake_server.kernel;

static Result run(MeasureRequest request, const char *group)
{
    need_tracer();
    compile_program("-O2 -g -pthread -Wl,-z,now",
                    PROJECT_ROOT "/tests/simulate/data/hidden_costs.c", "program");
    return measure_command(request, arena_format(test_arena(), "./program %s", group));
}

static double cycles(const Result *result, const char *name)
{
    return (double)get_measured(result, name)->cycles;
}

static void slow_operands_cost_what_the_table_says(void **state)
{
    (void)state;
    Result intel = run((MeasureRequest){0}, "products"),
           amd = run((MeasureRequest){.cpu = "zen4"}, "products");
    assert_near(cycles(&intel, "normal") / 3e6, 4, 0.2);
    assert_in_range(cycles(&intel, "denormal") / 3e6, 100, 150);
    assert_near(cycles(&amd, "denormal") / cycles(&amd, "normal"), 1, 0.05);

    intel = run((MeasureRequest){0}, "divisions");
    amd = run((MeasureRequest){.cpu = "zen4"}, "divisions");
    assert_near(cycles(&intel, "long_quotient") / cycles(&intel, "short_quotient"), 1, 0.05);
    assert_true(cycles(&intel, "wide_dividend") > 2 * cycles(&intel, "long_quotient"));
    assert_near((cycles(&amd, "long_quotient") - cycles(&amd, "short_quotient")) / 1e4, 7, 0.5);
}

static void flushing_to_zero_spares_the_assists(void **state)
{
    (void)state;
    Result result = run((MeasureRequest){0}, "flushed");
    assert_near(cycles(&result, "denormal") / 3e6, 4, 0.2);
}

/* Its code may have a fault of its own. */
static void check_kernel(const Result *result, const char *name, double expected)
{
    assert_near((double)get_measured(result, name)->inclusive->kernel_cycles, expected,
                2 * kernel->file_fault + kernel->call + kernel->path_call);
}

static void a_page_faults_when_it_is_first_touched(void **state)
{
    (void)state;
    Result result = run((MeasureRequest){0}, "kernel");
    check_kernel(&result, "first_touch", 2048.0 * kernel->fault);
    check_kernel(&result, "second_touch", 0);
    check_kernel(&result, "after_emptying", 2048.0 * kernel->fault);
    check_kernel(&result, "huge_touch", 4.0 * kernel->huge_fault);
    const FunctionResult *first = get_measured(&result, "first_touch");
    assert_int_equal(first->lines.items[0].kernel_cycles, first->kernel_cycles);
    assert_int_equal(result_bottleneck(&result, first), SHARE_NONE);
}

static void a_call_costs_by_its_kind_and_size(void **state)
{
    (void)state;
    Result result = run((MeasureRequest){0}, "kernel");
    double call = kernel->call + kernel->write_call;
    check_kernel(&result, "small_writes", 1000 * (call + kernel->write_kilobyte / 1024.0));
    check_kernel(&result, "large_writes", 10 * (call + 100.0 * kernel->write_kilobyte));
    check_kernel(&result, "discarded_writes", 10.0 * kernel->call);
    assert_int_equal(get_measured(&result, "small_writes")->kernel_cycles, 0);
    assert_int_equal(run((MeasureRequest){0}, "kernel").total->kernel_cycles,
                     result.total->kernel_cycles);

    Result inside = run((MeasureRequest){.function = "large_writes"}, "kernel");
    assert_near((double)inside.total->kernel_cycles,
                (double)get_measured(&result, "large_writes")->inclusive->kernel_cycles, 0);
}

static void every_view_shows_the_kernels_part(void **state)
{
    (void)state;
    run((MeasureRequest){0}, "kernel");
    Run shown = run_shell("perfcast measure --backend simulated -o run.json ./program kernel && "
                          "perfcast show run.json | grep ' first_touch'");
    assert_contains(shown.out, "Kernel\n");
    assert_contains(run_shell("perfcast show run.json --by line | grep -A1 first_touch").out,
                    "Kernel\n");
    assert_contains(run_shell("perfcast show run.json --format csv | head -1").out,
                    ",kernel_cycles");
    assert_int_equal(run_shell("perfcast show run.json --format json | cmp - run.json").status, 0);
}

static void threads_pay_for_a_line_that_both_write(void **state)
{
    (void)state;
    Result shared = run((MeasureRequest){0}, "one_line"),
           apart = run((MeasureRequest){0}, "two_lines");
    assert_near(cycles(&apart, "count_up") / 1e7, 6, 0.5);
    assert_true(cycles(&shared, "count_up") > 2 * cycles(&apart, "count_up"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_operands_cost_what_the_table_says),
        cmocka_unit_test(flushing_to_zero_spares_the_assists),
        cmocka_unit_test(a_page_faults_when_it_is_first_touched),
        cmocka_unit_test(a_call_costs_by_its_kind_and_size),
        cmocka_unit_test(every_view_shows_the_kernels_part),
        cmocka_unit_test(threads_pay_for_a_line_that_both_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
