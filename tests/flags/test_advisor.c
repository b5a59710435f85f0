/* The advisor's arithmetic and its choice, on made-up comparisons. */
#include "flags/advisor.h"
#include "support/support.h"

#include <math.h>

static void fill(float *values, size_t count, double scale, Random *random)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(scale * (random_unit(random) - 0.5));
}

static void test_gradients_against_finite_differences(void **state)
{
    (void)state;
    Random random = {3};
    LoopChange loops[2] = {{.share = 0.5F}, {.share = 0.3F}};
    BuildFeatures comparison = {.loops = {loops, 2}, .rest = 0.2F};
    GainWeights weights, gradients = {0};
    float *values = (float *)&weights;
    fill(values, GAIN_WEIGHT_COUNT, 0.6, &random);
    fill(loops[0].inputs, LOOP_INPUT_COUNT, 2, &random);
    fill(loops[1].inputs, LOOP_INPUT_COUNT, 2, &random);
    fill(comparison.inputs, BUILD_INPUT_COUNT, 2, &random);
    gain_net_backward(&gradients, &weights, &comparison, gain_net_forward(&weights, &comparison),
                      3);
    for (size_t i = 0; i < GAIN_WEIGHT_COUNT; i++) {
        float kept = values[i];
        values[i] = kept + 0.01F;
        double higher = gain_net_forward(&weights, &comparison);
        values[i] = kept - 0.01F;
        assert_near(((float *)&gradients)[i],
                    3 * (higher - gain_net_forward(&weights, &comparison)) / 0.02, 1e-3);
        values[i] = kept;
    }
}

/* It believes the replay, and errs by up to `error` spreads either way. */
static Advisor *believer(double error)
{
    Advisor *advisor = ARENA_NEW(test_arena(), Advisor, 1);
    for (int i = 0; i < ADVISOR_NETWORKS; i++)
        advisor->weights.networks[i].direct[LOOP_CYCLE_GAIN] = 1;
    for (int i = 0; i < ERROR_QUANTILES; i++)
        advisor->weights.errors[i] = (float)(error * (2.0 * i / (ERROR_QUANTILES - 1) - 1));
    return advisor;
}

static BuildFeatures with_loop(float share, double speedup)
{
    LoopChange *loop = ARENA_NEW(test_arena(), LoopChange, 1);
    *loop = (LoopChange){.share = share, .inputs[LOOP_CYCLE_GAIN] = (float)log(speedup)};
    return (BuildFeatures){.loops = {loop, 1}, .rest = 1 - share};
}

static void test_loops_add_up_by_amdahls_law(void **state)
{
    (void)state;
    BuildFeatures comparison = with_loop(0.5F, 4);
    Estimate speedup = advisor_speedup(believer(1), &comparison);
    assert_near(speedup.value, 1.6, 1e-5);
    assert_near(log(speedup.high / speedup.value), advisor_spread(log(1.6)), 1e-5);
    comparison.is_same = true;
    assert_near(advisor_speedup(believer(1), &comparison).high, 1, 0);
}

static void test_a_small_gain_is_not_worth_a_risk(void **state)
{
    (void)state;
    BuildFeatures candidates[] = {with_loop(1, 0.8), with_loop(1, 1.015), with_loop(1, 1.5),
                                  with_loop(1, 1.501)};
    assert_null(advisor_choose(believer(0), candidates, 1));
    assert_ptr_equal(advisor_choose(believer(0), candidates, 2), &candidates[1]);
    assert_null(advisor_choose(believer(1), candidates, 2));
    assert_ptr_equal(advisor_choose(believer(1), candidates, 4), &candidates[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gradients_against_finite_differences),
        cmocka_unit_test(test_loops_add_up_by_amdahls_law),
        cmocka_unit_test(test_a_small_gain_is_not_worth_a_risk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
