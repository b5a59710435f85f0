/* Summing slots by function and by line. */
#include "support/support.h"

#include "profile/totals.h"

static void a_line_is_summed_once_and_an_unknown_one_counts_for_the_function(void **state)
{
    (void)state;
    FunctionTotal function = {0};
    function_total_add(test_arena(), &function, 7, (Slots){{[SLOT_RETIRING] = 1}}.of);
    function_total_add(test_arena(), &function, 0, (Slots){{[SLOT_CORE] = 2}}.of);
    function_total_add(test_arena(), &function, 9, (Slots){{[SLOT_MEMORY] = 4}}.of);
    function_total_add(test_arena(), &function, 7, (Slots){{[SLOT_MEMORY] = 8}}.of);
    assert_near(slots_total(function.slots.of), 15, 0);
    assert_int_equal(function.lines.count, 2);
    assert_int_equal(function.lines.items[0].line, 7);
    assert_near(function.lines.items[0].slots.of[SLOT_RETIRING], 1, 0);
    assert_near(function.lines.items[0].slots.of[SLOT_MEMORY], 8, 0);
    assert_near(slots_total(function.lines.items[1].slots.of), 4, 0);
}

static void lines_come_by_falling_weight_and_then_by_number(void **state)
{
    (void)state;
    Profile profile = {0};
    InstructionProfile site = *profile_site(&profile, profile_object(&profile, "/none/f"), 0);
    ProfileTotals totals = profile_totals_create(test_arena(), &profile, ORIGIN_SIMULATED);
    static const int costs[][2] = {{30, 1}, {20, 1}, {40, 5}, {0, 3}};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        site.line = costs[i][0];
        profile_totals_add(&totals, &site, &(Slots){{[SLOT_CORE] = costs[i][1]}});
    }
    FunctionResult function = profile_totals_result(test_arena(), &totals, 0);
    profile_free(&profile);
    assert_string_equal(function.name, "f");
    assert_int_equal(function.lines.count, 3);
    assert_int_equal(function.lines.items[0].line, 40);
    assert_near(function.lines.items[0].weight, 0.5, 1e-12);
    assert_int_equal(function.lines.items[1].line, 20);
    assert_int_equal(function.lines.items[2].line, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_summed_once_and_an_unknown_one_counts_for_the_function),
        cmocka_unit_test(lines_come_by_falling_weight_and_then_by_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
