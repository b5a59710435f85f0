/* Extrapolation, on made-up profiles. Each object has no file, and so is one function. */
#include "support/support.h"

#include "simulate/extrapolate.h"

enum { WIDTH = 4 };

static void add(Profile *profile, const char *object, uint64_t passes, SampledCost startup,
                SampledCost windows)
{
    InstructionProfile *site =
        profile_site(profile, profile_object(profile, object), profile->sites.count);
    site->passes = site->executions = passes;
    site->detailed_executions = (uint64_t)(startup.passes + windows.passes);
    startup.time = slots_total(startup.slots);
    windows.time = slots_total(windows.slots);
    site->startup = startup;
    site->windows = windows;
}

static RunTotal extrapolate(Profile *profile, Result *result)
{
    *result = (Result){0};
    RunTotal total = extrapolate_profile(test_arena(), profile, WIDTH, result);
    profile_free(profile);
    return total;
}

static void the_startup_stands_only_for_itself(void **state)
{
    (void)state;
    Profile profile = {0};
    add(&profile, "/none/a", 1100, (SampledCost){100, {[SLOT_FETCH_LATENCY] = 1000}},
        (SampledCost){10, {[SLOT_RETIRING] = 30}});
    Result result;
    RunTotal total = extrapolate(&profile, &result);
    assert_int_equal(total.cycles, (1000 + 3000) / WIDTH);
    assert_int_equal(total.detailed_instructions, 110);
    assert_near(result.functions.items[0].shares.of[SHARE_FRONT_END], 0.25, 1e-12);
}

static void cycles_follow_the_time_to_retire_and_shares_the_slots(void **state)
{
    (void)state;
    Profile profile = {0};
    add(&profile, "/none/a", 100, (SampledCost){0}, (SampledCost){10, {[SLOT_CORE] = 40}});
    profile.sites.items[0]->windows.time = 80;
    profile.sites.items[0]->kernel_cycles = 7;
    Result result;
    RunTotal total = extrapolate(&profile, &result);
    assert_int_equal(total.cycles, 800 / WIDTH);
    assert_int_equal(total.kernel_cycles, 7);
    assert_near(total.shares.of[SHARE_BACK_END], 1, 1e-12);
}

static void an_unseen_instruction_takes_its_functions_rate(void **state)
{
    (void)state;
    Profile profile = {0};
    add(&profile, "/none/light", 100, (SampledCost){0}, (SampledCost){10, {[SLOT_RETIRING] = 40}});
    add(&profile, "/none/light", 50, (SampledCost){0}, (SampledCost){0});
    add(&profile, "/none/heavy", 100, (SampledCost){0}, (SampledCost){10, {[SLOT_MEMORY] = 400}});
    Result result;
    extrapolate(&profile, &result);
    assert_string_equal(result.functions.items[0].name, "heavy");
    assert_int_equal(result.functions.items[1].cycles, 150);
    assert_near(result.functions.items[1].shares.of[SHARE_RETIRING], 1, 1e-12);
}

static void an_unseen_function_gets_no_shares(void **state)
{
    (void)state;
    Profile profile = {0};
    add(&profile, "/none/seen", 1, (SampledCost){0}, (SampledCost){1, {[SLOT_RETIRING] = WIDTH}});
    add(&profile, "/none/unseen", 10000, (SampledCost){0}, (SampledCost){0});
    add(&profile, "/none/brief", 9999, (SampledCost){0}, (SampledCost){0});
    Result result;
    RunTotal total = extrapolate(&profile, &result);
    assert_int_equal(total.instructions, 20000);
    assert_int_equal(total.cycles, 20000);
    assert_int_equal(result.functions.count, 1);
    assert_int_equal(result.skipped.count, 1);
    assert_string_equal(result.skipped.items[0].name, "unseen");
}

static void a_cold_start_is_not_scaled_up(void **state)
{
    (void)state;
    for (int warm = 0; warm <= 1; warm++) {
        Profile profile = {0};
        add(&profile, "/none/seen", 1, (SampledCost){0},
            (SampledCost){1, {[SLOT_RETIRING] = WIDTH}});
        double passes = UNDERSAMPLED_INSTRUCTIONS - 1 + warm;
        add(&profile, "/none/main", 20000,
            (SampledCost){passes, {[SLOT_FETCH_LATENCY] = 10 * WIDTH * passes}}, (SampledCost){0});
        Result result;
        RunTotal total = extrapolate(&profile, &result);
        assert_int_equal(total.cycles, 1 + (warm ? 200000 : 10 * 999 + 19001));
        assert_int_equal(result.skipped.count, !warm);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_startup_stands_only_for_itself),
        cmocka_unit_test(cycles_follow_the_time_to_retire_and_shares_the_slots),
        cmocka_unit_test(an_unseen_instruction_takes_its_functions_rate),
        cmocka_unit_test(a_cold_start_is_not_scaled_up),
        cmocka_unit_test(an_unseen_function_gets_no_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
