/* The scores, the model of effects and the proposals, on made-up times from fixed seeds. */
#include "base/statistics.h"
#include "support/support.h"
#include "tune/search/propose.h"

#include <math.h>
#include <string.h>

static FlagSpace safe_space(void)
{
    FlagSpace space = {0};
    LIST_PUSH(test_arena(), &space, (Choice){"-O2", shared_options.rows, "-O2"});
    for (const OptionRow *row = gcc_options.rows; row < gcc_options.rows + gcc_options.count; row++)
        for (size_t i = 0; !row->needs && i < MOST_CHOICES && row->choices[i]; i++)
            LIST_PUSH(test_arena(), &space, (Choice){row->choices[i], row, row->choices[i]});
    REQUIRE(space.count > 0, "the table is empty");
    return space;
}

static size_t add(History *history, const FlagSpace *space, const Selection *selection, bool builds)
{
    const char *flags = selection_flags(test_arena(), space, selection);
    size_t candidate = history_add_build(history, flags, selection, builds ? flags : "");
    return history->candidates.items[candidate].binary;
}

static double noise(Random *random, double size)
{
    return size * (random_unit(random) + random_unit(random) + random_unit(random) - 1.5) * 2;
}

static double made_up_time(const char *flags)
{
    return -0.1 * flag_set_has(flags, "-fno-if-conversion") -
           0.06 * flag_set_has(flags, "-frename-registers") +
           0.3 * flag_set_has(flags, "-fno-tree-vectorize") +
           0.1 * flag_set_has(flags, "-funroll-all-loops");
}

/* Returns the best set after 35 builds, of which those with `poison` fail. */
static const char *search(uint64_t seed, const char *poison, int *failures)
{
    FlagSpace space = safe_space();
    History history = {test_arena()};
    Effects *effects = ARENA_NEW(test_arena(), Effects, 1);
    Random random = {seed};
    Selection next = {0};
    for (int build = 0; build < 35; build++) {
        const char *flags = selection_flags(test_arena(), &space, &next);
        assert_int_equal(history_find_candidate(&history, flags), NONE);
        size_t binary = add(&history, &space, &next, !flag_set_has(flags, poison));
        *failures += flag_set_has(flags, poison);
        double time = made_up_time(flags) + noise(&random, 0.01);
        for (int run = 0; run < 3 && !flag_set_has(flags, poison); run++)
            history_add_sample(&history, binary, time + noise(&random, 0.005), 0);
        effects_update(effects, &space, &history, DOMAIN_KERNELS, 24, &random);
        Selection best = history.candidates.items[history_best(&history)].selection;
        assert_int_equal(propose_next(&space, &history, effects, &best, &random, &next, 1), 1);
    }
    return history.candidates.items[history_best(&history)].flags;
}

static void test_finds_two_flags_among_many_and_avoids_a_broken_one(void **state)
{
    (void)state;
    int found = 0, failures = 0;
    for (uint64_t seed = 0; seed < 5; seed++)
        found += made_up_time(search(seed, "-funroll-loops", &failures)) < -0.15;
    assert_in_range(found, 3, 5);
    assert_in_range(failures, 1, 5 * 4);
}

/* The leader is always whoever was luckiest, which must not pass for progress. */
static void test_equal_binaries_keep_equal_scores(void **state)
{
    (void)state;
    History history = {test_arena()};
    Random random = {1};
    for (int i = 0; i < 200; i++) {
        const char *name = arena_format(test_arena(), "%d", i);
        size_t best = history_best(&history),
               own = history_add_build(&history, name, &(Selection){0}, name);
        for (int run = 0; run < 6; run++)
            history_add_sample(&history, run % 3 == 1 && best != NONE ? best : own,
                               noise(&random, 0.005) + (random_unit(&random) < 0.5 ? 0.06 : 0), 0);
    }
    assert_near(history_binary(&history, history_best(&history))->score, 0, 0.025);
}

static void test_a_slower_session_does_not_hide_a_better_binary(void **state)
{
    (void)state;
    History history = {test_arena()};
    history_add_build(&history, "old", &(Selection){0}, "old");
    history_add_build(&history, "new", &(Selection){0}, "new");
    for (int run = 0; run < 10; run++)
        history_add_sample(&history, 0, 0, 0);
    history_start_session(&history);
    for (int run = 0; run < 8; run++)
        history_add_sample(&history, run >= 4, run >= 4 ? 0.25 : 0.3, 0);
    assert_near(history.binaries.items[1].score - history.binaries.items[0].score, -0.05, 0.01);
}

static void test_the_interval_covers_nineteen_in_twenty(void **state)
{
    (void)state;
    Random random = {2};
    for (size_t count = FEWEST_FOR_INTERVAL; count <= 40; count += 17) {
        int missed = 0;
        for (int trial = 0; trial < 1000; trial++) {
            double values[40];
            for (size_t i = 0; i < count; i++)
                values[i] = noise(&random, random_unit(&random) < 0.1 ? 20 : 1);
            Estimate centre = robust_centre(values, count);
            missed += centre.low > 0 || centre.high < 0;
        }
        assert_in_range(missed, 15, 65);
    }
}

static void test_sets_survive_their_text(void **state)
{
    (void)state;
    FlagSpace space = safe_space();
    Random random = {3};
    for (int trial = 0; trial < 200; trial++) {
        Selection selection = {0};
        for (int i = 0; i < 30; i++)
            selection_set(&space, &selection, random_below(&random, space.count));
        selection_tidy(&space, &selection);
        Selection read = selection_parse(&space, selection_flags(test_arena(), &space, &selection));
        assert_memory_equal(&read, &selection, sizeof read);
    }
    Selection idle =
        selection_parse(&space, "-O2 -fno-peel-loops --param=max-unroll-times=4 -flto");
    assert_string_equal(selection_flags(test_arena(), &space, &idle), "-O2 -flto");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_two_flags_among_many_and_avoids_a_broken_one),
        cmocka_unit_test(test_equal_binaries_keep_equal_scores),
        cmocka_unit_test(test_a_slower_session_does_not_hide_a_better_binary),
        cmocka_unit_test(test_the_interval_covers_nineteen_in_twenty),
        cmocka_unit_test(test_sets_survive_their_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
