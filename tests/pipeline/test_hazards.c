/* Costs that the instructions alone do not show. Each is compared with a table that lacks it. */
#include "pipeline/harness.h"

static const Cpu *const skylake = &cpu_skylake_server;

static void a_bit_count_waits_for_its_results_old_value(void **state)
{
    (void)state;
    assert_near(time_loop(skylake, "popcnt rax,rdx", NULL).cycles, 3, 0.05);
    assert_near(time_loop(skylake, "xor eax,eax;popcnt rax,rdx", NULL).cycles, 1, 0.05);
    assert_near(time_loop(&cpu_zen4, "popcnt rax,rdx", NULL).cycles, 1, 0.05);
}

static void sse_waits_while_an_upper_half_is_dirty(void **state)
{
    (void)state;
#define DIRTY "vaddps ymm5,ymm6,ymm6;"
#define SSE_WORK "movups xmm2,[rsi];addps xmm2,xmm3"
    assert_near(time_loop(skylake, DIRTY SSE_WORK, NULL).cycles, 4 + 1, 0.1);
    assert_true(time_loop(skylake, DIRTY "vzeroupper;" SSE_WORK, NULL).cycles < 2.5);
    assert_true(time_loop(&cpu_zen4, DIRTY SSE_WORK, NULL).cycles < 1.5);
}

static void a_computed_address_costs_a_load_one_more_cycle(void **state)
{
    (void)state;
    assert_near(time_loop(skylake, "mov rax,[rax]", NULL).cycles, 4, 0.05);
    assert_near(time_loop(skylake, "mov rax,[rax];add rax,rcx", NULL).cycles, 5 + 1, 0.05);
}

static void across_two_lines(uint64_t pass, uint64_t *addresses)
{
    (void)pass;
    addresses[0] = addresses[1] = DATA_ADDRESS + LINE_SIZE - 2;
}

static void a_locked_update_across_two_lines_stops_the_core(void **state)
{
    (void)state;
    assert_in_range(time_loop(skylake, "lock add [rsi],eax", across_two_lines).cycles, 1500, 1560);
    assert_true(time_loop(skylake, "lock add [rsi],eax", NULL).cycles < 30);
    assert_true(time_loop(skylake, "add [rsi],eax", across_two_lines).cycles < 30);
}

static void meeting_once_in_100(uint64_t pass, uint64_t *addresses)
{
    addresses[0] = DATA_ADDRESS + (pass % 100 == 0 ? 0 : LINE_SIZE);
    addresses[1] = DATA_ADDRESS;
}

static void a_load_that_passes_its_store_clears_the_machine(void **state)
{
    (void)state;
    static const char body[] = "mov rdi,rdx;.rept 4;imul rdi,rdi;.endr;mov [rdi],rbx;mov rax,[rsi]";
    Cpu cpu = *skylake;
    cpu.core.ordering_clear = 0;
    assert_near(time_loop(&cpu, body, meeting_once_in_100).slots[SLOT_BAD_SPECULATION], 0, 0);
    double lost = 100 * time_loop(skylake, body, meeting_once_in_100).slots[SLOT_BAD_SPECULATION];
    assert_in_range(lost / 4, 20, 120);
    assert_near(time_loop(skylake, body, NULL).slots[SLOT_BAD_SPECULATION], 0, 0);
}

static void sixteen_lines_of_one_set(uint64_t pass, uint64_t *addresses)
{
    addresses[0] = DATA_ADDRESS + pass % 16 * 4096;
}

static void a_store_misses_again_if_its_line_leaves_while_it_waits(void **state)
{
    (void)state;
    Cpu cpu = *skylake;
    cpu.core.stores_miss_again = false;
    assert_true(time_loop(skylake, "mov [rsi],rax", sixteen_lines_of_one_set).cycles >
                2 * time_loop(&cpu, "mov [rsi],rax", sixteen_lines_of_one_set).cycles);
    assert_near(time_loop(skylake, "mov [rsi],rax", NULL).cycles, 1, 0.05);
}

static void a_schedulers_entry_is_freed_some_time_after_its_dispatch(void **state)
{
    (void)state;
    Cpu cpu = *skylake;
    cpu.core.scheduler = 13;
    static const char body[] = ".rept 12;lea rax,[rsi+1];.endr";
    double slow = time_loop(&cpu, body, NULL).cycles;
    assert_near(slow, cpu.core.issue_to_dispatch + cpu.core.release_delay, 1.1);
    cpu.core.release_delay = 0;
    assert_true(time_loop(&cpu, body, NULL).cycles < 0.6 * slow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bit_count_waits_for_its_results_old_value),
        cmocka_unit_test(sse_waits_while_an_upper_half_is_dirty),
        cmocka_unit_test(a_computed_address_costs_a_load_one_more_cycle),
        cmocka_unit_test(a_locked_update_across_two_lines_stops_the_core),
        cmocka_unit_test(a_load_that_passes_its_store_clears_the_machine),
        cmocka_unit_test(a_store_misses_again_if_its_line_leaves_while_it_waits),
        cmocka_unit_test(a_schedulers_entry_is_freed_some_time_after_its_dispatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
