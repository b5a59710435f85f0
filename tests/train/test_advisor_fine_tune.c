/* Adapting the shipped advisor to a made-up CPU, on which its usual choices lose. */
#include "support/support.h"
#include "train/flags/advisor_fine_tune.h"

#include <math.h>
#include <string.h>

#define PLAIN_SET "-O3 -falign-loops=64"

/* The replay says that unrolling wins, and the clock that it loses. */
static TuningRecord made_up(int number, bool is_large)
{
    Arena *arena = test_arena();
    TuningRecord record = {arena_format(arena, "program %d", number), "Toy", "gcc 99.1.0", "wall",
                           is_large};
    for (size_t i = 0; i < CANDIDATES; i++) {
        const char *set = space_candidate(0, i);
        bool unrolls = strcmp(set, PLAIN_SET) != 0;
        float gain = unrolls ? 0.6F + 0.01F * (float)number : 0.3F;
        BuildFeatures *comparison = ARENA_NEW(arena, BuildFeatures, 1);
        *comparison = (BuildFeatures){set, .rest = 0.1F,
                                      .inputs = {[BUILD_O3] = 1, [BUILD_UNROLL] = unrolls}};
        LIST_PUSH(arena, &comparison->loops,
                  (LoopChange){.share = 0.9F,
                               .inputs = {[LOOP_CYCLE_GAIN] = gain,
                                          [LOOP_CACHED_GAIN] = gain,
                                          [LOOP_HOSTILE_GAIN] = gain,
                                          [LOOP_INSTRUCTION_GAIN] = gain,
                                          [LOOP_WIDENING] = unrolls}});
        LIST_PUSH(arena, &record.advised,
                  (TimedSet){set, unrolls ? -0.2 : 0.1, 3, is_large ? NULL : comparison});
    }
    return record;
}

static Adaptation adapt_to(const char *name, bool is_large, Advisor *adapted)
{
    Error error;
    const char *path = scratch_path(name);
    for (int i = 0; i < 7; i++) { /* the last is the first again */
        TuningRecord record = made_up(i % 6, is_large);
        assert_ok(tuning_dataset_add(path, &record, &error), &error);
    }
    TuningDataset dataset = {0};
    Adaptation adaptation;
    const Advisor *base = advisor_open(test_arena(), NULL, &error);
    assert_ok(base && tuning_dataset_read(test_arena(), path, &dataset, &error) &&
                  advisor_fine_tune(test_arena(), base, &dataset, adapted, &adaptation, &error),
              &error);
    return adaptation;
}

static void test_the_networks_learn_that_the_replay_is_wrong(void **state)
{
    (void)state;
    Advisor adapted;
    Adaptation adaptation = adapt_to("small.jsonl", false, &adapted);
    assert_int_equal(adaptation.small, 6);
    assert_near(adaptation.before, exp(-0.2), 1e-3);
    assert_near(adaptation.after, exp(0.1), 1e-3);
    assert_string_equal(adapted.compiler, "gcc 99.1.0");
}

static void test_large_programs_get_the_teams_best_set(void **state)
{
    (void)state;
    Advisor adapted;
    Estimate speedup;
    assert_near(adapt_to("large.jsonl", true, &adapted).after, exp(0.1), 1e-3);
    assert_string_equal(advisor_usual_set(&adapted, 0, &speedup), PLAIN_SET);
    assert_near(speedup.value, exp(0.1 * 6 / 7), 1e-3);
}

/* The dataset is that of the test before. */
static void test_only_a_better_model_is_written(void **state)
{
    (void)state;
    need_x86_64();
    assert_int_equal(
        run_shell("perfcast train --from large.jsonl -o one.model && test -s one.model").status, 0);
    assert_int_equal(run_shell("echo 'int x;' > x.c; perfcast flags --model one.model x.c").status,
                     0);
    Run run =
        run_shell("perfcast train --from large.jsonl --model one.model -o two.model --format json");
    assert_true(json_is_null(json_object_get(parse_json(run.out), "model")));
    assert_int_equal(run_shell("test ! -e two.model").status, 0);
}

static void test_refuses_mixed_and_later_datasets(void **state)
{
    (void)state;
    Error error;
    TuningRecord record = made_up(0, true);
    assert_ok(tuning_dataset_add(scratch_path("one.jsonl"), &record, &error), &error);
    assert_refused(run_shell("sed s/Toy/Other/ one.jsonl > two.jsonl; perfcast train --from "
                             "one.jsonl --from two.jsonl -o m"),
                   "for each CPU and compiler");
    assert_refused(run_shell("sed 's/\"version\":1/\"version\":2/' one.jsonl > two.jsonl; perfcast "
                             "train --from two.jsonl -o m"),
                   "two.jsonl:1: a dataset of tunings of version 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_networks_learn_that_the_replay_is_wrong),
        cmocka_unit_test(test_large_programs_get_the_teams_best_set),
        cmocka_unit_test(test_only_a_better_model_is_written),
        cmocka_unit_test(test_refuses_mixed_and_later_datasets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
