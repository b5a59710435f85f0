/* The figures that the models of flags are judged by, on cases small enough to work out. */
#include "support/support.h"
#include "train/flags/classifier_metrics.h"
#include "train/flags/speedup_metrics.h"

#include <math.h>

static const char *sets[] = {"-O2", "-O3", "-O2 -flto", "-O3 -ffast-math"};

/* Each set but the first has two runs, and -O2 takes 1 s. A first run of 0 stands for wrong output.
 */
static TimedProgram timed(const char *family, Domain domain, const double seconds[3][2])
{
    Arena *arena = test_arena();
    Sweep *sweep = ARENA_NEW(arena, Sweep, 1);
    sweep->binary_of_set = ARENA_NEW(arena, size_t, COUNT_OF(sets));
    for (size_t i = 0; i <= COUNT_OF(sets); i++) {
        TimedBinary binary = {"", i > 1 && seconds[i - 2][0] == 0 ? TIMING_DIFFERS : TIMING_TIMED};
        for (int run = 0; run < 2; run++)
            LIST_PUSH(arena, &binary.runs, (TimedRun){i > 1 ? seconds[i - 2][run] : 1});
        LIST_PUSH(arena, &sweep->binaries, binary);
        if (i > 1)
            sweep->binary_of_set[i - 1] = i;
    }
    static const StringList list = {sets, COUNT_OF(sets)};
    return (TimedProgram){family, family, domain, &list, sweep};
}

static void test_the_fixed_set_comes_from_the_training_side_of_one_domain(void **state)
{
    (void)state;
    TimedProgram programs[] = {
        timed("a", DOMAIN_KERNELS, (double[3][2]){{0.9, 0.9}, {1, 1}, {0.1, 0.1}}),
        timed("b", DOMAIN_KERNELS, (double[3][2]){{1, 1}, {0.5, 0.5}, {0, 0}}),
        timed("c", DOMAIN_APPLICATIONS, (double[3][2]){{2, 2}, {2, 2}, {2, 2}})};
    FlagDataset data = {{programs, 3}};
    assert_string_equal(best_fixed_set(&data, (bool[]){1, 0, 1}, DOMAIN_KERNELS, 0), "-O3");
    assert_string_equal(best_fixed_set(&data, (bool[]){1, 1, 1}, DOMAIN_KERNELS, 0), "-O2 -flto");
    assert_string_equal(best_fixed_set(&data, (bool[]){1, 1, 1}, DOMAIN_KERNELS, NEEDS_UNSAFE_MATH),
                        "-O3 -ffast-math");
    assert_string_equal(best_fixed_set(&data, (bool[]){1, 1, 1}, DOMAIN_APPLICATIONS, 0), "-O2");
}

static void test_a_lucky_run_does_not_raise_the_best(void **state)
{
    (void)state;
    TimedProgram lucky = timed("a", DOMAIN_KERNELS, (double[3][2]){{0.5, 1}, {1, 0.5}, {0.1, 0.1}});
    assert_near(speedup_metrics_program(&lucky, "-O2", "-O2", 0).speedups[CHOOSER_BEST], 1, 1e-9);
}

static void test_means_and_the_gap(void **state)
{
    (void)state;
    TimedProgram a = timed("a", DOMAIN_KERNELS, (double[3][2]){{0.5, 0.5}, {0.125, 0.125}, {0, 0}});
    TimedProgram b = timed("b", DOMAIN_KERNELS, (double[3][2]){{2, 2}, {0, 0}, {0, 0}});
    ProgramSpeedups programs[] = {speedup_metrics_program(&a, "-O3", "-O3", 0),
                                  speedup_metrics_program(&b, "-O2 -flto", "-O3", 0)};
    SpeedupScores scores = {.programs = {programs, 2}};
    speedup_metrics_summarize(&scores);
    assert_near(scores.speedups[CHOOSER_MODEL].value, sqrt(2), 1e-9);
    assert_near(scores.speedups[CHOOSER_MODEL].low, 1, 1e-9);
    assert_near(scores.speedups[CHOOSER_MODEL].high, 2, 1e-9);
    assert_near(scores.speedups[CHOOSER_FIXED].value, 1, 1e-9);
    assert_near(scores.gap_closed.value, 1.0 / 3, 1e-9);
    assert_true(isnan(scores.speedups[CHOOSER_ALL_EIGHT].value));
    assert_int_equal(scores.slowed[CHOOSER_FIXED], 1);
    assert_int_equal(scores.slowed[CHOOSER_MODEL], 0);
    assert_int_equal(scores.rejected, 1);
}

static void test_a_family_stays_in_one_fold(void **state)
{
    (void)state;
    TimedProgram programs[] = {{.family = "a"}, {.family = "b"}, {.family = "c"}, {.family = "b"}};
    const int *folds = flag_dataset_folds(test_arena(), &(FlagDataset){{programs, 4}}, 2);
    assert_memory_equal(folds, ((int[]){1, 0, 1, 0}), 4 * sizeof(int));
}

static void test_class_scores(void **state)
{
    (void)state;
    const ClassPrediction predictions[] = {{1, {0.1F, 0.9F}},
                                           {0, {0.2F, 0.8F}},
                                           {1, {0.6F, 0.4F}},
                                           {0, {0.9F, 0.1F}},
                                           {0, {0.9F, 0.1F}}};
    ClassScores scores = classifier_metrics(predictions, COUNT_OF(predictions), 2);
    assert_near(scores.accuracy, 0.6, 1e-9);
    assert_near(scores.f1, 0.5, 1e-9);
    assert_near(scores.average_precision, (1 + 2.0 / 3) / 2, 1e-9);
    assert_near(scores.precisions[4], 1, 1e-9);
    assert_near(scores.precisions[5], 2.0 / 3, 1e-9);

    const ClassPrediction tied[] = {{1, {1}}, {0, {1}}, {0, {1}}, {0, {1}}};
    assert_near(classifier_metrics(tied, 4, 2).average_precision, 0.25, 1e-9);
    assert_true(isnan(classifier_metrics(tied + 1, 3, 2).f1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_fixed_set_comes_from_the_training_side_of_one_domain),
        cmocka_unit_test(test_a_lucky_run_does_not_raise_the_best),
        cmocka_unit_test(test_means_and_the_gap),
        cmocka_unit_test(test_a_family_stays_in_one_fold),
        cmocka_unit_test(test_class_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
