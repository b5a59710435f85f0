/* Averaging made-up runs. */
#include "support/support.h"

#include "measure/repeat.h"

#include <math.h>

static Result run_with(double back_end, uint64_t cycles, bool has_rare)
{
    Shares shares = {{1 - back_end, 0, 0, back_end}};
    RunTotal *total = ARENA_NEW(test_arena(), RunTotal, 1);
    *total = (RunTotal){shares, 2 * cycles, cycles, .samples = 10};
    Result run = {.total = total};
    FunctionResult function = {"a.c", "steady", .shares = shares, .cycles = cycles, .samples = 10};
    LIST_PUSH(test_arena(), &function.lines, (LineResult){has_rare ? 7 : 8, 1, shares});
    LIST_PUSH(test_arena(), &run.functions, function);
    if (has_rare)
        LIST_PUSH(test_arena(), &run.functions, (FunctionResult){"a.c", "rare", .shares = shares});
    return run;
}

/* The median is 0.5 and its deviation 0.01, so the limit lies 0.0519 away. */
static Result average_with(double back_end, uint64_t cycles)
{
    Result runs[] = {run_with(0.49, 1000, true), run_with(0.49, 1010, false),
                     run_with(0.50, 990, false), run_with(0.51, 1000, false),
                     run_with(back_end, cycles, false)};
    return repeat_average(test_arena(), runs, COUNT_OF(runs));
}

static void a_run_is_dropped_just_past_the_limit(void **state)
{
    (void)state;
    assert_int_equal(average_with(0.551, 1000 + 10).total->spread->kept, 5);
    assert_int_equal(average_with(0.553, 1000 + 10).total->spread->kept, 4);
    assert_int_equal(average_with(0.51, 1051).total->spread->kept, 5);
    assert_int_equal(average_with(0.51, 1053).total->spread->kept, 4);
}

static void the_rest_give_the_mean_and_the_spread(void **state)
{
    (void)state;
    Result result = average_with(0.9, 1010);
    const FunctionResult *steady = result.functions.items;
    assert_int_equal(steady->spread->runs, 5);
    assert_near(steady->shares.of[SHARE_BACK_END], 0.4975, 1e-9);
    assert_near(steady->spread->shares[SHARE_BACK_END], sqrt(0.000275 / 3), 1e-9);
    assert_near(steady->spread->cycles, sqrt(200.0 / 3) / 1000, 1e-9);
    assert_int_equal(steady->cycles, 1000);
    assert_int_equal(steady->samples, 40);
    assert_int_equal(steady->lines.items[0].line, 8);
    assert_near(steady->lines.items[0].weight, 0.75, 1e-9);
    assert_near(steady->lines.items[0].shares.of[SHARE_BACK_END], 0.5, 1e-9);
    assert_int_equal(result.functions.count, 1);
    assert_contains(result.skipped.items[0].reason, "1 of 5 runs");
}

static void runs_that_all_but_agree_are_kept(void **state)
{
    (void)state;
    Result runs[] = {run_with(0.5, 100000, true), run_with(0.5, 100000, true),
                     run_with(0.5001, 100001, true)};
    assert_int_equal(repeat_average(test_arena(), runs, 3).total->spread->kept, 3);
    assert_int_equal(repeat_average(test_arena(), runs, 1).total->spread->kept, 1);
}

static void the_warnings_of_every_run_are_kept(void **state)
{
    (void)state;
    assert_int_equal(average_with(0.5, 1900).warnings.count, 0);
    Result unequal = average_with(0.5, 2100);
    assert_non_null(warnings_find(&unequal.warnings, WARNING_REPEATS_DIFFER));
    Result runs[] = {run_with(0.5, 1000, false), run_with(0.5, 1000, false)};
    warnings_add(test_arena(), &runs[1].warnings, WARNING_CHILD_KILLED, "A child died.");
    Result mean = repeat_average(test_arena(), runs, COUNT_OF(runs));
    assert_non_null(warnings_find(&mean.warnings, WARNING_CHILD_KILLED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_dropped_just_past_the_limit),
        cmocka_unit_test(the_rest_give_the_mean_and_the_spread),
        cmocka_unit_test(runs_that_all_but_agree_are_kept),
        cmocka_unit_test(the_warnings_of_every_run_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
