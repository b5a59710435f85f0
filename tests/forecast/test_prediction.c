/* Intervals and chances, from histograms whose answers are known. */
#include "forecast/prediction.h"
#include "support/support.h"

#include <math.h>

static const Calibration plain = {.tail = 0.1, .slope = 1};

static Prediction sure_of(Shares shares)
{
    return prediction_from_label(&shares, 1);
}

static Prediction torn_between(Shares first, Shares second, double part)
{
    Prediction prediction = sure_of(first), other = sure_of(second);
    prediction_blend(test_arena(), &prediction, &other, part);
    return prediction;
}

static const Shares missing = {{0.1, 0.02, 0.03, 0.85}}, retiring = {{0.92, 0.03, 0.02, 0.03}};

static void a_sure_prediction_names_its_bottleneck_within_a_narrow_interval(void **state)
{
    (void)state;
    Prediction prediction = sure_of(missing);
    Confidence confidence = prediction_confidence(&prediction, &plain, WORKLOAD_CLASS_ANY);
    assert_true(confidence.is_sure);
    assert_int_equal(confidence.leaning, SHARE_BACK_END);
    assert_near(confidence.chance, 1, 0.01);
    assert_near(confidence.low[SHARE_BACK_END], 0.75, 0.03);
    assert_near(confidence.high[SHARE_BACK_END], 0.95, 0.03);
    assert_near(prediction_error(&prediction), 0.02, 0.01);
}

static void a_bimodal_prediction_names_nothing_and_spans_both_cases(void **state)
{
    (void)state;
    Prediction prediction = torn_between(missing, retiring, 0.6);
    Confidence confidence = prediction_confidence(&prediction, &plain, WORKLOAD_CLASS_ANY);
    assert_int_equal(confidence.leaning, SHARE_BACK_END);
    assert_near(confidence.chance, 0.4, 0.02);
    assert_false(confidence.is_sure);
    assert_true(confidence.low[SHARE_BACK_END] <= 0.03 && confidence.high[SHARE_BACK_END] >= 0.85);
    assert_true(prediction_confidence(&prediction,
                                      &(Calibration){.slope = 1, .biases[SHARE_BACK_END] = 2},
                                      WORKLOAD_CLASS_ANY)
                    .is_sure);
}

static void the_chances_of_all_verdicts_add_up(void **state)
{
    (void)state;
    Prediction prediction =
        torn_between((Shares){{0.3, 0.3, 0.2, 0.2}}, (Shares){{0.6, 0.1, 0.1, 0.2}}, 0.5);
    for (WorkloadClass workload_class = 0; workload_class < WORKLOAD_CLASS_COUNT;
         workload_class++) {
        double total = 0;
        for (Share stall = SHARE_FRONT_END; stall <= SHARE_NONE; stall++)
            total += 1 / (1 + exp(-prediction_logit(&prediction, stall, workload_class)));
        assert_near(total, 1, 0.01);
    }
}

static void the_workload_moves_the_thresholds(void **state)
{
    (void)state;
    Prediction prediction = sure_of((Shares){{0.54, 0.01, 0, 0.45}});
    assert_int_equal(prediction_confidence(&prediction, &plain, WORKLOAD_CLASS_CLIENT).leaning,
                     SHARE_BACK_END);
    Confidence server = prediction_confidence(&prediction, &plain, WORKLOAD_CLASS_SERVER);
    assert_int_equal(server.leaning, SHARE_NONE);
    assert_true(server.is_sure);
}

static void an_interval_holds_its_forecast_whatever_the_histogram(void **state)
{
    (void)state;
    Prediction prediction = sure_of(missing);
    prediction.shares[SHARE_BACK_END] = 0.2F;
    double low, high;
    prediction_interval(&prediction, SHARE_BACK_END, 0.5, &low, &high);
    assert_near(low, 0.2, 1e-9);
    assert_near(high, 0.85, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sure_prediction_names_its_bottleneck_within_a_narrow_interval),
        cmocka_unit_test(a_bimodal_prediction_names_nothing_and_spans_both_cases),
        cmocka_unit_test(the_chances_of_all_verdicts_add_up),
        cmocka_unit_test(the_workload_moves_the_thresholds),
        cmocka_unit_test(an_interval_holds_its_forecast_whatever_the_histogram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
