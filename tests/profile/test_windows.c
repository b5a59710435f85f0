/* The sample of windows that a profile keeps. */
#include "support/support.h"

#include "profile/windows.h"

static void offer(KeptWindows *kept, size_t count, double scale, uint32_t process)
{
    for (size_t i = 0; i < count; i++)
        kept_windows_add(kept, (KeptWindow){.process = process, i, scale});
}

static double stands_for(const KeptWindows *kept, uint32_t process)
{
    double sum = 0;
    for (size_t i = 0; i < kept->count; i++)
        sum += kept->windows[i].process == process ? kept->windows[i].scale : 0;
    return sum;
}

static void each_part_of_a_long_run_keeps_its_weight(void **state)
{
    (void)state;
    KeptWindows *kept = ARENA_NEW(test_arena(), KeptWindows, 1);
    offer(kept, 100000, 1, 0);
    offer(kept, 5000, 60, 1);
    offer(kept, 40, 5000, 2);
    kept_windows_finish(kept);
    assert_in_range(kept->count, MOST_KEPT_WINDOWS / 3, MOST_KEPT_WINDOWS - 1);
    assert_near(stands_for(kept, 0), 100000, 10000);
    assert_near(stands_for(kept, 1), 300000, 10000);
    assert_near(stands_for(kept, 2), 200000, 0);
    kept_windows_free(kept);
}

static void the_order_of_the_processes_changes_nothing(void **state)
{
    (void)state;
    KeptWindows *kept = ARENA_NEW(test_arena(), KeptWindows, 2);
    for (uint32_t process = 0; process < 1000; process++) {
        offer(&kept[0], 30, 1, process);
        offer(&kept[1], 30, 1, 999 - process);
    }
    kept_windows_finish(&kept[0]);
    kept_windows_finish(&kept[1]);
    assert_true(kept[0].count > 100 && kept[0].count == kept[1].count);
    for (size_t i = 0; i < kept->count; i++)
        assert_true(kept[0].windows[i].process == kept[1].windows[i].process &&
                    kept[0].windows[i].number == kept[1].windows[i].number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_order_of_the_processes_changes_nothing),
                                       cmocka_unit_test(each_part_of_a_long_run_keeps_its_weight)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
