/* Made-up readings must give the table that they were made from. */
#include "support/support.h"

#include "calibrate/readings.h"
#include "pipeline/cpu_fields.h"

#include <string.h>

static const double cycle = 0.4e-9;

static Cpu fit(const Readings *cycles, bool models_host)
{
    Readings readings = *cycles;
    readings.seconds[TIME_CYCLE] = 1;
    for (int i = 0; i < READING_COUNT; i++)
        readings.seconds[i] *= cycle;
    Cpu cpu = cpu_skylake_server;
    fit_table(&readings, models_host, &cpu);
    return cpu;
}

static void a_missing_reading_leaves_its_field_alone(void **state)
{
    (void)state;
    Cpu cpu = fit(&(Readings){0}, false);
    CpuFields fields = cpu_fields(test_arena(), &cpu);
    for (const CpuField *field = fields.items; field < fields.items + fields.count; field++)
        REQUIRE(cpu_field_get(&cpu, field) == cpu_field_get(&cpu_skylake_server, field),
                "%s has changed", field->name);
}

static void latencies_and_calls_follow_their_readings(void **state)
{
    (void)state;
    Cpu cpu = fit(&(Readings){{[CHAIN_LOAD] = 5.1,
                               [CHAIN_INDEXED_LOAD] = 7,
                               [CHAIN_SAME_SLOT] = 1,
                               [CHAIN_FORWARD] = 8.1,
                               [CHAIN_MULTIPLY] = 3.9,
                               [CHAIN_SHORT_DIVIDE] = 10,
                               [CHAIN_LONG_DIVIDE] = 17,
                               [RUN_BIT_COUNTS] = 0.3,
                               [KERNEL_CALL] = 200,
                               [KERNEL_SMALL_READ] = 200 + 500 + 4 * 100,
                               [KERNEL_LARGE_READ] = 200 + 500 + 64 * 100}},
                  true);
    assert_int_equal(cpu.memory.l1.latency, 5);
    assert_int_equal(cpu.core.indexed_load_delay, 2);
    assert_true(cpu.core.renames_memory);
    assert_int_equal(cpu.core.forward_latency, 8);
    assert_int_equal(cpu.timings[OPERATION_MULTIPLY].latency, 4);
    assert_int_equal(cpu.core.quotient_bits, 9);
    assert_false(cpu.core.counts_wait);
    assert_int_equal(cpu.kernel.read_call, 500);
    assert_int_equal(cpu.kernel.read_kilobyte, 100);
}

static void only_an_unknown_core_is_resized(void **state)
{
    (void)state;
    Readings readings = {{[RUN_NO_OPS] = 1 / 6.0}};
    for (int step = 0; step < WINDOW_STEPS; step++)
        readings.seconds[MISS_PAIR + step] = (step + 1) * WINDOW_STEP > 448 ? 600 : 300;
    Cpu cpu = fit(&readings, false);
    assert_int_equal(cpu.core.issue_width, 6);
    assert_near(cpu.core.reorder_buffer, 448, WINDOW_STEP);
    assert_near(cpu.core.store_buffer, 2 * 56, 4);
    assert_int_equal(fit(&readings, true).core.reorder_buffer, 224);
}

static void l3_is_as_large_as_the_chases_found_it(void **state)
{
    (void)state;
    Readings readings = {{[CHASE_DRAM_DENSE] = 300}, .l2 = {1024, 8}};
    for (int i = 0; i < L3_SIZES; i++) {
        double hits = i <= 2 ? 1 : 4.0 / (1 << i); /* the first chase is of 1 MB */
        readings.seconds[CHASE_L3 + i] = 50 * hits + 300 * (1 - hits);
    }
    CacheGeometry l3 = fit(&readings, true).memory.l3.geometry;
    assert_int_equal(l3.sets * l3.ways * LINE_SIZE, 4 << 20);
}

static void wild_readings_still_give_a_table_that_is_safe(void **state)
{
    (void)state;
    static const double extremes[] = {1e-9, 1, 1e12};
    for (size_t shift = 0; shift < COUNT_OF(extremes); shift++) {
        Readings readings = {.l1 = {3, 100}, .l2 = {1 << 30, 1}};
        for (int i = 0; i < READING_COUNT; i++)
            readings.seconds[i] = extremes[(i + shift) % COUNT_OF(extremes)];
        Cpu cpu = fit(&readings, false);
        CpuFields fields = cpu_fields(test_arena(), &cpu);
        for (const CpuField *field = fields.items; field < fields.items + fields.count; field++)
            REQUIRE(cpu_field_allows(field, cpu_field_get(&cpu, field)), "%s", field->name);
        Error error;
        assert_ok(cpu_check_order(&cpu, &error), &error);
    }
}

static void the_command_writes_a_table_for_this_machine(void **state)
{
    (void)state;
    need_tracer();
    Run run = run_shell("perfcast doctor --calibrate --time-limit 1 -o host.json && "
                        "perfcast measure --cpu host.json true");
    REQUIRE(run.status == 0, "%s", run.err);
    assert_contains(run.err, "a model of calibrated-");
    assert_null(strstr(run.err, "another CPU"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_reading_leaves_its_field_alone),
        cmocka_unit_test(latencies_and_calls_follow_their_readings),
        cmocka_unit_test(only_an_unknown_core_is_resized),
        cmocka_unit_test(l3_is_as_large_as_the_chases_found_it),
        cmocka_unit_test(wild_readings_still_give_a_table_that_is_safe),
        cmocka_unit_test(the_command_writes_a_table_for_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
