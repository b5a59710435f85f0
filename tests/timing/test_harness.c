/* The harness on a mock machine, whose times and disturbances each test makes up. */
#include "support/support.h"
#include "timing/harness.h"

#include <math.h>

enum { VARIANTS = 4, WORKLOADS = 2, MOST_ATTEMPTS = 3, FAST = 2, OTHER = 3 };

typedef struct {
    Random random;
    double seconds[VARIANTS][WORKLOADS];
    double drift, slowness;  /* the machine gets slower by `drift` with each attempt */
    int disturbed[VARIANTS]; /* how many of its next attempts are disturbed, and twice as slow */
    TimingState states[VARIANTS];
    bool skips[VARIANTS];
    bool is_late, breaks;
    LIST(size_t) order; /* the variant of every attempt */
} MockMachine;

static bool run_mock(void *context, Attempt *attempt, Error *error)
{
    MockMachine *machine = context;
    size_t variant = attempt->variant;
    LIST_PUSH(test_arena(), &machine->order, variant);
    machine->slowness += machine->drift;
    attempt->disturbed = machine->disturbed[variant]-- > 0;
    for (size_t i = 0; i < WORKLOADS; i++)
        if (attempt->workload == i || attempt->workload == ALL_WORKLOADS)
            attempt->times[i].seconds =
                machine->seconds[variant][i] * exp(machine->slowness) * (1 + attempt->disturbed);
    attempt->state = machine->states[variant];
    attempt->is_skipped = machine->skips[variant];
    attempt->is_last = machine->is_late;
    return !machine->breaks || error_set(error, "broken");
}

static Harness open_mock(MockMachine *machine, bool runs_workloads_apart)
{
    *machine = (MockMachine){.seconds = {{1, 4}, {1, 4}, {0.25, 4}, {1, 4}}};
    return harness_create(test_arena(),
                          (HarnessOptions){VARIANTS, WORKLOADS, runs_workloads_apart, MOST_ATTEMPTS,
                                           0.1, &machine->random, run_mock, machine});
}

static void run_rounds(Harness *harness, int count)
{
    Error error;
    for (int round = 0; round < count; round++)
        assert_ok(harness_run_round(harness, &error), &error);
}

static void test_each_round_runs_every_variant_once_in_a_new_order(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, false);
    run_rounds(&harness, 100);
    assert_int_equal(machine.order.count, 100 * VARIANTS);
    int firsts[VARIANTS] = {0};
    for (size_t at = 0; at < machine.order.count; at += VARIANTS) {
        unsigned seen = 0;
        for (size_t i = 0; i < VARIANTS; i++)
            seen |= 1U << machine.order.items[at + i];
        assert_int_equal(seen, (1U << VARIANTS) - 1);
        firsts[machine.order.items[at]]++;
    }
    for (size_t i = 0; i < VARIANTS; i++)
        assert_in_range(firsts[i], 12, 40);
}

static void test_a_speedup_needs_enough_rounds_and_is_a_geometric_mean(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, true);
    assert_true(isnan(harness_seconds(&harness, FAST)));
    run_rounds(&harness, FEWEST_FOR_INTERVAL - 1);
    assert_true(isnan(harness_speedup(&harness, FAST, VARIANT_BASELINE, ALL_WORKLOADS).value));
    run_rounds(&harness, 1);
    assert_near(harness_speedup(&harness, FAST, VARIANT_BASELINE, ALL_WORKLOADS).value, 2, 1e-9);
    assert_near(harness_speedup(&harness, FAST, VARIANT_BASELINE, 0).value, 4, 1e-9);
    assert_near(harness_speedup(&harness, FAST, VARIANT_BASELINE, 1).value, 1, 1e-9);
    assert_near(harness_seconds(&harness, VARIANT_BASELINE), 2, 1e-9);
}

/* The machine ends up five times slower than it began. */
static void test_drift_biases_neither_the_speedup_nor_the_control(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, false);
    machine.drift = 0.01;
    run_rounds(&harness, 40);
    Estimate fast = harness_speedup(&harness, FAST, VARIANT_BASELINE, ALL_WORKLOADS);
    assert_true(1.96 < fast.low && fast.low < fast.high && fast.high < 2.04);
    assert_false(harness_control_failed(
        harness_speedup(&harness, VARIANT_CONTROL, VARIANT_BASELINE, ALL_WORKLOADS), 1.005));
}

static void test_a_control_that_differs_either_way_fails(void **state)
{
    (void)state;
    const double seconds[] = {0.9, 1.1};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        MockMachine machine;
        Harness harness = open_mock(&machine, false);
        machine.seconds[VARIANT_CONTROL][0] = seconds[i];
        run_rounds(&harness, FEWEST_FOR_INTERVAL);
        assert_true(harness_control_failed(
            harness_speedup(&harness, VARIANT_CONTROL, VARIANT_BASELINE, ALL_WORKLOADS), 1.005));
    }
}

static void test_a_disturbed_run_is_repeated_while_attempts_and_time_last(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, false);
    machine.disturbed[FAST] = MOST_ATTEMPTS - 1;
    machine.disturbed[OTHER] = MOST_ATTEMPTS;
    run_rounds(&harness, 1);
    assert_near(harness_seconds(&harness, FAST), 1, 1e-9);
    assert_near(harness_seconds(&harness, OTHER), 2 * 2, 1e-9);
    assert_int_equal(harness.repeated, 2 * (MOST_ATTEMPTS - 1));
    assert_int_equal(harness.noisy, 1);

    harness = open_mock(&machine, false);
    machine.disturbed[FAST] = 1;
    machine.is_late = true;
    run_rounds(&harness, 1);
    assert_int_equal(machine.order.count, VARIANTS);
    assert_int_equal(harness.noisy, 1);
}

static void test_workloads_that_run_apart_are_repeated_apart(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, true);
    machine.disturbed[FAST] = 1;
    run_rounds(&harness, 1);
    assert_int_equal(machine.order.count, VARIANTS * WORKLOADS + 1);
    assert_near(harness_seconds(&harness, FAST), 1, 1e-9);
}

static void test_a_variant_that_fails_is_dropped_and_one_that_is_skipped_stays(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, false);
    run_rounds(&harness, 1);
    machine.states[FAST] = machine.states[OTHER] = TIMING_DIFFERS;
    machine.disturbed[FAST] = 1;
    machine.skips[OTHER] = true;
    harness.variants[VARIANT_CONTROL].sits_out = true;
    run_rounds(&harness, 2);
    assert_int_equal(machine.order.count, VARIANTS + 3 + 2);
    assert_int_equal(harness.variants[VARIANT_BASELINE].rounds.count, 3);
    assert_int_equal(harness.variants[VARIANT_CONTROL].rounds.count, 1);
    assert_int_equal(harness.variants[FAST].state, TIMING_DIFFERS);
    assert_int_equal(harness.variants[FAST].rounds.count, 0);
    assert_int_equal(harness.variants[OTHER].state, TIMING_TIMED);
    assert_int_equal(harness.variants[OTHER].rounds.count, 1);
}

static void test_an_error_ends_the_round(void **state)
{
    (void)state;
    MockMachine machine;
    Harness harness = open_mock(&machine, false);
    machine.breaks = true;
    Error error;
    assert_false(harness_run_round(&harness, &error));
    assert_string_equal(error.message, "broken");
    assert_int_equal(machine.order.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_round_runs_every_variant_once_in_a_new_order),
        cmocka_unit_test(test_a_speedup_needs_enough_rounds_and_is_a_geometric_mean),
        cmocka_unit_test(test_drift_biases_neither_the_speedup_nor_the_control),
        cmocka_unit_test(test_a_control_that_differs_either_way_fails),
        cmocka_unit_test(test_a_disturbed_run_is_repeated_while_attempts_and_time_last),
        cmocka_unit_test(test_workloads_that_run_apart_are_repeated_apart),
        cmocka_unit_test(test_a_variant_that_fails_is_dropped_and_one_that_is_skipped_stays),
        cmocka_unit_test(test_an_error_ends_the_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
