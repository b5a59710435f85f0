/* What the shipped models say of data/sample.c, whichever kernels compute it. */
#include "flags/advisor.h"
#include "flags/paper.h"
#include "models/pinned.h"
#include "models/sample.h"
#include "support/support.h"

#include <math.h>

/* The forecast rounds to 8 bits between layers, which magnifies a change in a last digit. */
#define FORECAST_TOLERANCE 0.002
#define FLAGS_TOLERANCE 0.001
#define MEANING                                                                                    \
    "A shipped model answers differently. If the model is not new and the test of its inputs "     \
    "passes, the code that runs it has changed: score it again with `perfcast eval`."

static void put_forecast(const FunctionResult *result)
{
    for (Share share = 0; share < SHARE_COUNT; share++) {
        pinned_word("%s=%.4f", share_key(share), result->shares.of[share]);
        pinned_word("low=%.4f", result->confidence.low[share]);
        pinned_word("high=%.4f", result->confidence.high[share]);
    }
    pinned_word("error=%.4f", result->error);
    pinned_word("chance=%.4f", result->confidence.chance);
    pinned_word("cost=%.4f", result->confidence.cost);
    if (result->lines.count > 0)
        pinned_word("top_line_weight=%.4f", result->lines.items->weight);
}

static void put_forecasts(Basis basis, Level level)
{
    const Model *model = shipped_model();
    SampleFunctions functions = sample_functions(basis);
    for (size_t i = 0; i < functions.count; i++) {
        FunctionResult result = {0};
        forecast_function(test_arena(), test_arena(), model, &functions.items[i].graphs, level,
                          WORKLOAD_CLASS_ANY, &result);
        pinned_heading("%s at -%s", functions.items[i].name, level_name(level));
        put_forecast(&result);
    }
}

static void forecasts_from_source_stay(void **state)
{
    (void)state;
    put_forecasts(BASIS_SOURCE, LEVEL_O0);
    put_forecasts(BASIS_SOURCE, LEVEL_O2);
    pinned_check("source_forecasts.txt", FORECAST_TOLERANCE, MEANING);
}

static void compiled_forecasts_stay(void **state)
{
    (void)state;
    put_forecasts(BASIS_COMPILED, LEVEL_O2);
    pinned_check("compiled_forecasts.txt", FORECAST_TOLERANCE, MEANING);
}

static void put_speedup(Estimate speedup)
{
    pinned_word("speedup=%.4f low=%.4f high=%.4f", speedup.value, speedup.low, speedup.high);
}

static void the_advisors_answers_stay(void **state)
{
    (void)state;
    Error error;
    const Advisor *advisor = advisor_open(test_arena(), NULL, &error);
    assert_ok(advisor, &error);
    BuildFeatures features = sample_build_features(advisor->cpu);
    pinned_heading("%s", features.set);
    put_speedup(advisor_speedup(advisor, &features));
    pinned_word(advisor_choose(advisor, &features, 1) ? "chosen" : "declined");
    for (size_t i = 0; i < features.loops.count; i++)
        pinned_number(features.loops.items[i].function,
                      exp(advisor_loop_gain(advisor, &features, &features.loops.items[i])));
    Estimate usual;
    const char *set = advisor_usual_set(advisor, 0, &usual);
    REQUIRE(set, "a large program keeps -O2");
    pinned_heading("a large program gets %s", set);
    put_speedup(usual);
    pinned_check("advice.txt", FLAGS_TOLERANCE, MEANING);
}

static void the_paper_models_answers_stay(void **state)
{
    (void)state;
    Error error;
    PaperModel model;
    assert_ok(paper_model_open(test_arena(), NULL, &model, &error), &error);
    const char *const levels[] = {"O2", "O3"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        GcnGraph graph;
        assert_ok(paper_graph_read(test_arena(), sample_program(levels[i]), &graph, &error),
                  &error);
        pinned_heading("the chance that each flag speeds up sample.%s.s", levels[i]);
        for (int flag = 0; flag < PAPER_FLAGS; flag++) {
            float probabilities[GCN_MOST_WIDTH];
            classifier_predict(&model.of_flag[flag], &graph, probabilities);
            pinned_word("%s=%.4f", paper_flag(flag), probabilities[1]);
        }
    }
    pinned_check("paper_advice.txt", FLAGS_TOLERANCE, MEANING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forecasts_from_source_stay),
        cmocka_unit_test(compiled_forecasts_stay),
        cmocka_unit_test(the_advisors_answers_stay),
        cmocka_unit_test(the_paper_models_answers_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
