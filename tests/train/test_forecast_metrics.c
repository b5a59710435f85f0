/* Splits, baselines and metrics, on examples small enough to work out on paper. */
#include "support/support.h"
#include "train/forecast/calibrate.h"
#include "train/forecast/metrics.h"
#include "train/forecast/split.h"

static Recipe recipes[] = {
    {.name = "a", .family = "a"},
    {.name = "b", .family = "b", .split = "validation"},
    {.name = "c", .family = "c", .split = "test"},
    {.name = "own", .family = "own", .split = "test", .ours = true},
};
enum { A, B, C, OWN };

static Example *add(Dataset *dataset, int program, uint64_t hash, double back_end)
{
    dataset->recipes = (RecipeList){recipes, COUNT_OF(recipes)};
    Example example = {&recipes[program], .hash = hash};
    example.cycles[LEVEL_O2] = 1;
    example.shares[LEVEL_O2] = (Shares){{1 - back_end, 0, 0, back_end}};
    LIST_PUSH(test_arena(), &dataset->examples, example);
    return &dataset->examples.items[dataset->examples.count - 1];
}

static void a_copied_function_stays_on_one_side(void **state)
{
    (void)state;
    Dataset dataset = {0};
    static const struct {
        int program;
        Side side;
        uint64_t hash;
    } cases[] = {{A, SIDE_TRAIN, 1},      {A, SIDE_NONE, 2}, {A, SIDE_NONE, 3},   {B, SIDE_NONE, 3},
                 {B, SIDE_VALIDATION, 2}, {C, SIDE_TEST, 3}, {OWN, SIDE_TRAIN, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add(&dataset, cases[i].program, cases[i].hash, 0);
    Error error;
    assert_ok(split_apply(&dataset, SPLIT_PROJECT, &error), &error);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(dataset.examples.items[i].side, cases[i].side);
    assert_int_equal(split_count(&dataset, SIDE_TRAIN, LEVEL_O2), 1);
    assert_int_equal(split_count(&dataset, SIDE_TRAIN, LEVEL_O0), 0);
}

static void a_family_on_two_sides_is_refused(void **state)
{
    (void)state;
    Recipe kin[] = {{.name = "x", .family = "f"}, {.name = "y", .family = "f", .split = "test"}};
    Dataset dataset = {0};
    add(&dataset, A, 1, 0);
    dataset.recipes = (RecipeList){kin, COUNT_OF(kin)};
    Error error;
    assert_false(split_apply(&dataset, SPLIT_PROJECT, &error));
    assert_contains(error.message, "x and y share code");
}

static void the_random_split_is_80_10_10(void **state)
{
    (void)state;
    Dataset dataset = {0};
    for (uint64_t hash = 0; hash < 10000; hash++)
        add(&dataset, C, hash, 0);
    Error error;
    assert_ok(split_apply(&dataset, SPLIT_RANDOM, &error), &error);
    assert_in_range(split_count(&dataset, SIDE_VALIDATION, LEVEL_O2), 900, 1100);
    assert_in_range(split_count(&dataset, SIDE_TEST, LEVEL_O2), 900, 1100);
    assert_in_range(split_count(&dataset, SIDE_TRAIN, LEVEL_O2), 7800, 8200);
}

static void baselines_learn_only_from_real_training_functions(void **state)
{
    (void)state;
    Dataset dataset = {0};
    add(&dataset, A, 1, 0.1);
    add(&dataset, A, 2, 0.9)->side = SIDE_NONE;
    add(&dataset, A, 3, 0.2);
    add(&dataset, OWN, 4, 1);
    add(&dataset, B, 5, 1)->assigned_side = SIDE_VALIDATION;
    Baselines baselines = metrics_baselines(&dataset, LEVEL_O2);
    assert_near(baselines.mean.of[SHARE_BACK_END], 0.4, 1e-9);
    assert_near(baselines.median.of[SHARE_BACK_END], 0.2, 1e-9);
    assert_near(baselines.median.of[SHARE_RETIRING], 0.8, 1e-9);
}

static Model toy = {
    .bases[BASIS_SOURCE] = {.members = 1, .levels[LEVEL_O2] = {.tail = 0.1, .slope = 1}}};

static RawPrediction raw(const Example *example, Shares forecast)
{
    return (RawPrediction){example, .predictions[BASIS_SOURCE][LEVEL_O2] =
                                        prediction_from_label(&forecast, 1)};
}

static void metrics_follow_the_papers_formulas(void **state)
{
    (void)state;
    Dataset dataset = {0};
    add(&dataset, B, 1, 0.5);
    add(&dataset, C, 2, 0.1);
    add(&dataset, C, 3, 0.1)->cycles[LEVEL_O2] = 0;
    RawPrediction raw_predictions[] = {
        raw(&dataset.examples.items[0], (Shares){{0.42, 0.04, 0.02, 0.52}}),
        raw(&dataset.examples.items[1], (Shares){{0.70, 0, 0, 0.30}}),
        {&dataset.examples.items[2]}};
    Baselines baselines = {.mean = {{0.5, 0, 0, 0.5}}, .median = {{0.7, 0, 0, 0.3}}};
    LevelScores scores = metrics_level(test_arena(), &toy, &(RawPredictions){raw_predictions, 3},
                                       LEVEL_O2, &baselines);

    const Metrics *model = &scores.all.of[PREDICTOR_MODEL];
    assert_int_equal(scores.all.functions, 2);
    assert_near(model->absolute_error, (0.16 + 0.40) / 8, 1e-6);
    assert_near(model->within_5, 5.0 / 8, 1e-6);
    assert_near(model->within_10, 6.0 / 8, 1e-6);
    assert_near(model->error_by_share.of[SHARE_BACK_END], 0.11, 1e-6);
    assert_near(scores.all.of[PREDICTOR_MEAN].absolute_error, 0.1, 1e-6);
    assert_int_equal(scores.stalled.functions, 1);
    assert_int_equal(scores.programs.count, 2);
    assert_near(scores.to_median.low, 0.4, 1e-6);
    assert_near(scores.to_median.high, 1, 1e-6);
    assert_memory_equal(&scores.bottlenecks[SHARE_BACK_END], (&(BottleneckCounts){1, 2, 1}),
                        sizeof(BottleneckCounts));
    assert_memory_equal(&scores.stalls, (&(BottleneckCounts){1, 1, 1}), sizeof(BottleneckCounts));
    assert_near(scores.to_mean.value, 0.7, 1e-6);
}

static void lines_and_inputs_are_scored_against_each_workload(void **state)
{
    (void)state;
    LineLabel lines[] = {{0, {0.4F, 0, 0, 0.1F}}, {1, {0, 0.3F}}, {2, {0, 0, 0.1F}}};
    Label labels[] = {{"a.c", "f", 1, 7, "small", 1, 100, {{0.8, 0, 0, 0.2}}, {lines, 3}},
                      {"a.c", "f", 1, 7, "large", 1, 300, {{0.4, 0, 0, 0.6}}, {lines, 3}}};
    Dataset dataset = {0};
    dataset_add(test_arena(), &dataset, &(Map){0}, &recipes[B],
                &(LabelSet){.level = LEVEL_O2, .labels = {labels, 2}});
    Example *example = dataset.examples.items;
    example->end_line = 2;
    assert_near(example->shares[LEVEL_O2].of[SHARE_BACK_END], 0.5, 1e-9);
    RawPrediction own = raw(example, labels[0].shares);
    Prediction *prediction = &own.predictions[BASIS_SOURCE][LEVEL_O2];
    prediction->line_count = 3;
    prediction->lines = (float[][SHARE_COUNT]){{0.8F}, {0, 0, 0, 0.2F}, {0}};
    own.attention = (float[]){1, 0, 0};
    own.nodes = (float[]){0.2F, 0.3F, 0.5F};
    LevelScores scores =
        metrics_level(test_arena(), &toy, &(RawPredictions){&own, 1}, LEVEL_O2, &(Baselines){0});
    assert_near(scores.inputs.between, 0.2, 1e-6);
    assert_near(scores.inputs.model, 0.1, 1e-6);
    assert_near(scores.lines.first[LOCATOR_TRAINED], 1, 0);
    assert_near(scores.lines.overlap[LOCATOR_TRAINED], 0.6, 1e-6);
    assert_near(scores.lines.first[LOCATOR_ATTENTION], 0, 0);
    assert_near(scores.lines.overlap[LOCATOR_SIZE], 0.7, 1e-6);
}

/* Every prediction is far too sure of Back-End, which only a third of the labels have. */
static void calibration_corrects_an_overconfident_model(void **state)
{
    (void)state;
    enum { COUNT = 600 };
    static const Graph empty;
    Dataset dataset = {0};
    RawPredictions raw_predictions = {0};
    for (size_t i = 0; i < COUNT; i++)
        add(&dataset, B, i, 0.3 * (double)i / COUNT);
    Prediction vague = raw(NULL, (Shares){{0.9, 0, 0, 0.1}}).predictions[BASIS_SOURCE][LEVEL_O2];
    for (size_t i = 0; i < COUNT; i++) {
        LIST_PUSH(test_arena(), &raw_predictions,
                  raw(&dataset.examples.items[i], (Shares){{0.7, 0, 0, 0.3}}));
        prediction_blend(test_arena(),
                         &raw_predictions.items[i].predictions[BASIS_SOURCE][LEVEL_O2], &vague,
                         0.05);
        dataset.examples.items[i].graph = &empty;
    }
    Model model = toy;
    LevelScores before =
        metrics_level(test_arena(), &model, &raw_predictions, LEVEL_O2, &(Baselines){0});
    calibrate_levels(&model, &raw_predictions);
    LevelScores after =
        metrics_level(test_arena(), &model, &raw_predictions, LEVEL_O2, &(Baselines){0});
    assert_true(before.coverage < 0.7);
    assert_near(after.coverage, 0.8, 0.02);
    assert_int_equal(before.unsure, 0);
    assert_int_equal(after.unsure, COUNT);
    assert_false(model_knows(&model, BASIS_SOURCE, LEVEL_O0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copied_function_stays_on_one_side),
        cmocka_unit_test(a_family_on_two_sides_is_refused),
        cmocka_unit_test(the_random_split_is_80_10_10),
        cmocka_unit_test(baselines_learn_only_from_real_training_functions),
        cmocka_unit_test(metrics_follow_the_papers_formulas),
        cmocka_unit_test(lines_and_inputs_are_scored_against_each_workload),
        cmocka_unit_test(calibration_corrects_an_overconfident_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
