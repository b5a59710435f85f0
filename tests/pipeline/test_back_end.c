/* Buffers, caches and prefetchers, on loops whose cost follows from one or two numbers of the
 * table. A toy core is the Skylake table with those numbers changed. */
#include "base/random.h"
#include "pipeline/harness.h"

static const Cpu *const skylake = &cpu_skylake_server;

static Cpu without_prefetch(void)
{
    Cpu cpu = *skylake;
    cpu.memory.stream_degree = cpu.memory.stride_limit = 0;
    cpu.memory.pairs_lines = false;
    return cpu;
}

/* Misses that cost the latency of DRAM and nothing else. */
static Cpu with_plain_misses(void)
{
    Cpu cpu = without_prefetch();
    cpu.memory.dram = (CacheLevel){.latency = 1000};
    return cpu;
}

static void same_word(uint64_t pass, uint64_t *addresses)
{
    (void)pass;
    addresses[0] = addresses[1] = DATA_ADDRESS;
}

static void neighbouring_bytes(uint64_t pass, uint64_t *addresses)
{
    (void)pass;
    addresses[0] = addresses[2] = DATA_ADDRESS;
    addresses[1] = DATA_ADDRESS + 1;
}

static void next_line(uint64_t pass, uint64_t *addresses)
{
    addresses[0] = DATA_ADDRESS + pass * LINE_SIZE;
    addresses[1] = addresses[0] + 8 * LINE_SIZE;
}

static void within_128_kb(uint64_t pass, uint64_t *addresses)
{
    next_line(pass % 2048, addresses);
}

static void one_line_in_each_of_100_pages(uint64_t pass, uint64_t *addresses)
{
    next_line(pass % 100 * 65, addresses);
}

static void anywhere_in_64_mb(uint64_t pass, uint64_t *addresses)
{
    Random random = random_stream(1, pass);
    next_line(random_below(&random, 1 << 20), addresses);
}

static void the_issue_width_bounds_a_loop(void **state)
{
    (void)state;
    for (uint32_t width = 1; width <= 4; width++) {
        Cpu cpu = *skylake;
        cpu.core.issue_width = width;
        Reading pass = time_loop(&cpu, ".rept 11;nop;.endr", NULL);
        assert_near(pass.cycles, 12.0 / width, 0.01);
        assert_near(share_of(pass, SHARE_RETIRING), 1, 0.001);
    }
}

static void ports_bound_at_rename_leave_some_idle(void **state)
{
    (void)state;
    static const char body[] = ".irp r,rax,rbx,rcx;add \\r,rsi;rol \\r,7;xor \\r,rdi;"
                               "lea r8,[\\r+1];add r9,r8;.endr";
    Cpu unbound = *skylake;
    unbound.core.binds_ports = false;
    Reading pass = time_loop(skylake, body, NULL);
    assert_true(time_loop(&unbound, body, NULL).cycles < 0.97 * pass.cycles);
    assert_in_range(100 * share_of(pass, SHARE_RETIRING), 70, 95);
    assert_near(share_of(pass, SHARE_RETIRING) + share_of(pass, SHARE_BACK_END), 1, 0.01);
}

static void loads_wait_for_the_stores_that_they_overlap(void **state)
{
    (void)state;
    assert_near(time_loop(skylake, "add [rsi],eax", same_word).cycles, 5 + 1, 0.1);
    assert_near(time_loop(skylake, "mov [rsi],rax;mov eax,[rsi]", same_word).cycles, 5, 0.1);
    assert_near(time_loop(skylake, "mov [rsi],rax;mov rax,[rdi]", NULL).cycles, 1, 0.1);
    const char *bytes = "mov [rsi],al;mov [rsi+1],bl;movzx eax,byte ptr [rsi];imul eax,eax";
    assert_near(time_loop(skylake, bytes, neighbouring_bytes).cycles, 5 + 3, 0.1);
}

static void a_wider_load_waits_until_the_store_has_retired(void **state)
{
    (void)state;
    static const char chain[] = "mov [rsi],eax;mov rax,[rsi]",
                      run[] = "mov [rsi],ebx;mov rax,[rsi]";
    Cpu eager = *skylake;
    eager.core.failed_forward_waits = false;
    assert_near(time_loop(&eager, chain, same_word).cycles, 15, 0.1);
    assert_in_range(time_loop(&eager, run, same_word).cycles, 1, 3);
    assert_in_range(time_loop(skylake, run, same_word).cycles, 13, 17);
}

static void a_page_apart(uint64_t pass, uint64_t *addresses)
{
    (void)pass;
    addresses[0] = DATA_ADDRESS + 4096;
    addresses[1] = DATA_ADDRESS;
}

static void a_load_is_delayed_by_a_store_at_its_place_in_another_page(void **state)
{
    (void)state;
    assert_near(time_loop(skylake, "mov [rdi],rbx;mov rsi,[rsi]", NULL).cycles, 4, 0.1);
    assert_near(time_loop(skylake, "mov [rdi],rbx;mov rsi,[rsi]", a_page_apart).cycles, 4 + 5, 0.1);
}

/* The load meets the first store, and the second one's address depends on the load. */
static void back_from_memory(uint64_t pass, uint64_t *addresses)
{
    same_word(pass, addresses);
    addresses[2] = DATA_ADDRESS + LINE_SIZE;
}

static void a_load_that_meets_stores_waits_for_all_their_addresses(void **state)
{
    (void)state;
    static const char body[] = "mov [rsi],rbx;mov rax,[rsi];imul rax,rax;mov [rdi+rax],rbx";
    Cpu cpu = *skylake;
    cpu.core.address_lead = cpu.core.computed_base_delay = 0;
    cpu.core.forward_latency = 4;
    assert_near(time_loop(&cpu, body, back_from_memory).cycles, 4 + 3 + 1, 0.2);
    assert_near(time_loop(&cpu, body, NULL).cycles, 2, 0.2);
    cpu.core.address_lead = 2;
    assert_near(time_loop(&cpu, body, back_from_memory).cycles, 4 + 3 + 1 - 2, 0.2);
}

static void a_word_is_renamed_through_memory_but_not_a_byte(void **state)
{
    (void)state;
    assert_near(time_loop(&cpu_zen4, "add [rsi],eax", same_word).cycles, 1, 0.1);
    assert_near(time_loop(&cpu_zen4, "add [rsi],al", same_word).cycles, 7 + 1, 0.1);
}

static void a_chain_of_loads_sees_each_levels_latency(void **state)
{
    (void)state;
    Cpu cpu = without_prefetch();
    assert_near(time_loop(&cpu, "mov rax,[rax]", within_128_kb).cycles, 14, 0.1);
    assert_near(time_loop(&cpu, "mov rax,[rax]", one_line_in_each_of_100_pages).cycles, 4 + 9, 0.1);
    assert_near(time_loop(&cpu, "mov rax,[rax]", next_line).cycles, 290, 2);
    cpu.memory.l2.geometry.sets = 16;
    assert_near(time_loop(&cpu, "mov rax,[rax]", within_128_kb).cycles, 74, 0.5);
}

static void chasing_pointers_through_64_mb_is_back_end_bound(void **state)
{
    (void)state;
    Reading pass = time_loop(skylake, "mov rax,[rax];add rbx,[rsi]", anywhere_in_64_mb);
    assert_true(share_of(pass, SHARE_BACK_END) > 0.99);
    assert_true(pass.cycles > 290);
}

static void check_overlap(const Cpu *cpu, const char *body, double misses)
{
    assert_near(1000 / time_loop(cpu, body, next_line).cycles, misses, misses * 0.04);
}

static void the_smallest_buffer_limits_overlapping_misses(void **state)
{
    (void)state;
    const Cpu plain = with_plain_misses();
    check_overlap(&plain, "mov rax,[rsi]", 10);
    check_overlap(&plain, "mov [rsi],rax", 10);
    Cpu cpu = plain;
    cpu.memory.l2_misses = 3;
    check_overlap(&cpu, "mov rax,[rsi]", 3);
    cpu = plain;
    cpu.core.load_buffer = 4;
    check_overlap(&cpu, "mov rax,[rsi]", 4);
    cpu = plain;
    cpu.core.pending_loads = 6;
    check_overlap(&cpu, "mov rax,[rsi]", 6);
    cpu = plain;
    cpu.core.store_buffer = 5;
    check_overlap(&cpu, "mov [rsi],rax", 5);
    cpu = plain;
    cpu.core.reorder_buffer = 20;
    check_overlap(&cpu, "mov rax,[rsi];.rept 8;nop;.endr", 2);
    cpu = plain;
    cpu.core.scheduler = 24;
    check_overlap(&cpu, "mov rax,[rsi];.rept 8;lea rbx,[rax+1];.endr", 3);
    cpu = plain;
    cpu.core.compute_scheduler = 16;
    check_overlap(&cpu, "mov rax,[rsi];.rept 8;lea rbx,[rax+1];.endr", 2);
    check_overlap(&cpu, "mov rax,[rsi]", 10);
}

static void a_prefetched_stream_runs_at_the_bandwidth(void **state)
{
    (void)state;
    Cpu cpu = *skylake;
    assert_in_range(time_loop(&cpu, "mov rax,[rax]", next_line).cycles, 14, 26);
    cpu.memory.dram.cycles_per_line = 40;
    assert_near(time_loop(&cpu, "mov rax,[rsi]", next_line).cycles, 40, 1);
    cpu.memory.dram.write_back = 10;
    assert_near(time_loop(&cpu, "mov [rsi],rax", next_line).cycles, 40 + 10, 1);
}

static void the_stride_prefetcher_hides_l2(void **state)
{
    (void)state;
    assert_in_range(time_loop(skylake, "mov rax,[rax]", within_128_kb).cycles, 4, 6);
}

static void software_prefetch_divides_the_latency_by_its_distance(void **state)
{
    (void)state;
    Cpu cpu = with_plain_misses();
    assert_near(time_loop(&cpu, "mov rax,[rax];prefetcht0 [rax+512]", next_line).cycles, 1000 / 8.0,
                4);
}

static void a_miss_is_charged_to_the_load_and_not_to_what_follows(void **state)
{
    (void)state;
    Machine machine = machine_start(skylake);
    Code load = machine_add(&machine, CODE_ADDRESS, "mov rax,[rax]");
    Code rest = machine_add(&machine, load.end, ".rept 150;mov ebx,ecx;.endr;jmp top");
    for (uint64_t pass = 0; pass < 1000; pass++) {
        uint64_t addresses[2];
        anywhere_in_64_mb(pass, addresses);
        machine_run(&machine, &load, addresses, rest.address);
        machine_run(&machine, &rest, NULL, load.address);
    }
    double all = machine_read(&machine).slots[SLOT_MEMORY];
    assert_true(block_cost(load.block, 0).slots[SLOT_MEMORY] > 0.9 * all);
    machine_stop(&machine, 4);
}

static void warming_fills_the_caches_and_charges_nothing(void **state)
{
    enum { LINES = 256 };
    (void)state;
    Cpu cpu = without_prefetch();
    Machine machine = machine_start(&cpu);
    Code code = machine_add(&machine, CODE_ADDRESS, "mov rax,[rax];jmp top");
    for (uint64_t pass = 0; pass < 21 * LINES; pass++) {
        uint64_t addresses[2];
        next_line(pass % LINES, addresses);
        BlockRun run = pass_through(&code, addresses, code.address);
        (pass < LINES ? simulator_warm : simulator_run)(machine.simulator, &run);
    }
    assert_int_equal(block_cost(code.block, 0).executions, 20 * LINES);
    assert_near(machine_read(&machine).cycles / (20 * LINES), 4, 0.1);
    machine_stop(&machine, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_issue_width_bounds_a_loop),
        cmocka_unit_test(ports_bound_at_rename_leave_some_idle),
        cmocka_unit_test(loads_wait_for_the_stores_that_they_overlap),
        cmocka_unit_test(a_wider_load_waits_until_the_store_has_retired),
        cmocka_unit_test(a_load_is_delayed_by_a_store_at_its_place_in_another_page),
        cmocka_unit_test(a_load_that_meets_stores_waits_for_all_their_addresses),
        cmocka_unit_test(a_word_is_renamed_through_memory_but_not_a_byte),
        cmocka_unit_test(a_chain_of_loads_sees_each_levels_latency),
        cmocka_unit_test(chasing_pointers_through_64_mb_is_back_end_bound),
        cmocka_unit_test(the_smallest_buffer_limits_overlapping_misses),
        cmocka_unit_test(a_prefetched_stream_runs_at_the_bandwidth),
        cmocka_unit_test(the_stride_prefetcher_hides_l2),
        cmocka_unit_test(software_prefetch_divides_the_latency_by_its_distance),
        cmocka_unit_test(a_miss_is_charged_to_the_load_and_not_to_what_follows),
        cmocka_unit_test(warming_fills_the_caches_and_charges_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
