/* Fetch limits, branch prediction and the cost of a mispredict. */
#include "base/random.h"
#include "pipeline/harness.h"
#include "pipeline/predictor.h"

static const Cpu *const skylake = &cpu_skylake_server;

enum { PASSES = 20000 };

static Predictor new_predictor(void)
{
    Predictor predictor;
    predictor_init(&predictor, test_arena(), &skylake->branch);
    return predictor;
}

static bool misses(Predictor *predictor, BranchKind kind, uint64_t pc_hash, uint64_t next)
{
    return predictor_resolve(predictor, kind, pc_hash, next) == MISPREDICTED;
}

static bool misses_direction(Predictor *predictor, uint64_t pc_hash, bool taken)
{
    return misses(predictor, BRANCH_CONDITIONAL, pc_hash, pc_hash + 16 * taken);
}

/* Mispredicts for each run of an inner loop. */
static double loop_exit_misses(int trips)
{
    enum { RUNS = 1000 };
    Predictor predictor = new_predictor();
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        for (int trip = 1; trip <= trips; trip++)
            count += misses_direction(&predictor, 0x1000, trip < trips);
        count += misses_direction(&predictor, 0x2000, true);
    }
    return (double)count / RUNS;
}

static void a_loops_exit_is_learned_while_it_fits_the_history(void **state)
{
    (void)state;
    assert_near(loop_exit_misses(3), 0, 0.02);
    assert_near(loop_exit_misses(40), 0, 0.02);
    assert_near(loop_exit_misses(200), 1, 0.02);
}

static double late_part(int sites, int period)
{
    Predictor predictor;
    predictor_init(&predictor, test_arena(), &cpu_zen4.branch);
    double late = 0;
    for (int pass = 0; pass < 5 * PASSES; pass++) {
        uint64_t pc_hash = 0x1000 + 32 * (pass % sites);
        bool taken = pass % period != period - 1 || period == 1;
        late += predictor_resolve(&predictor, BRANCH_CONDITIONAL, pc_hash, pc_hash + 16 * taken) ==
                PREDICTED_LATE;
        if (!taken)
            predictor_resolve(&predictor, BRANCH_JUMP, pc_hash + 8, pc_hash - 8);
    }
    return late / (5 * PASSES);
}

static void history_and_a_large_footprint_make_predictions_late(void **state)
{
    (void)state;
    assert_near(late_part(100, 1), 0, 0.01);
    assert_near(late_part(4000, 1), 0.95, 0.05);
    assert_near(late_part(1, 4), 0.25, 0.01);
}

static void a_coin_is_not_learned_but_a_branch_that_repeats_it_is(void **state)
{
    (void)state;
    Predictor predictor = new_predictor();
    Random random = {1};
    double coin = 0, copy = 0, biased = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        bool heads = random_below(&random, 2);
        coin += misses_direction(&predictor, 0x1000, heads);
        copy += misses_direction(&predictor, 0x2000, heads);
        biased += misses_direction(&predictor, 0x3000, random_below(&random, 10));
    }
    assert_near(coin / PASSES, 0.5, 0.02);
    assert_near(copy / PASSES, 0, 0.03);
    assert_near(biased / PASSES, 0.115, 0.015);
}

static void indirect_targets_are_learned_from_history(void **state)
{
    static const uint64_t program[] = {1, 2, 1, 3, 1, 1, 4, 2, 5};
    (void)state;
    Predictor predictor = new_predictor();
    Random random = {1};
    double cyclic = 0, chosen = 0;
    for (int pass = 0; pass < PASSES; pass++)
        cyclic += misses(&predictor, BRANCH_INDIRECT_JUMP, 0x1000,
                         program[pass % COUNT_OF(program)] << 8);
    for (int pass = 0; pass < PASSES; pass++)
        chosen += misses(&predictor, BRANCH_INDIRECT_JUMP, 0x2000, random_below(&random, 4) << 8);
    assert_near(cyclic / PASSES, 0, 0.01);
    assert_near(chosen / PASSES, 0.75, 0.02);
}

static void the_return_stack_holds_sixteen_calls(void **state)
{
    (void)state;
    Predictor predictor = new_predictor();
    for (uint64_t depth = 1; depth <= 17; depth++)
        assert_int_equal(predictor_resolve(&predictor, BRANCH_CALL, depth << 8, 0x9000),
                         FOUND_BY_DECODER);
    for (uint64_t depth = 17; depth >= 1; depth--)
        assert_int_equal(misses(&predictor, BRANCH_RETURN, 0x9001, depth << 8), depth == 1);
}

/* A loop around a branch that goes either way at random. */
static Reading run_coin(Machine *machine)
{
    Code head = machine_add(machine, CODE_ADDRESS, "mov eax,[rsi+rdi];test eax,eax;je top");
    Code arms[] = {machine_add(machine, head.end, "inc ebx;jmp top"),
                   machine_add(machine, head.end + 4, "inc ecx;jmp top")};
    Random random = {1};
    for (int pass = 0; pass < PASSES; pass++) {
        const Code *arm = &arms[random_below(&random, 2)];
        machine_run(machine, &head, NULL, arm->address);
        machine_run(machine, arm, NULL, head.address);
    }
    return machine_since(machine, (Reading){0}, PASSES);
}

static void a_random_branch_is_mostly_bad_speculation(void **state)
{
    (void)state;
    Machine machine = machine_start(skylake);
    Reading pass = run_coin(&machine);
    assert_in_range(100 * share_of(pass, SHARE_BAD_SPECULATION), 50, 75);
    /* Every other pass pays the penalty and the load before the branch; fetch takes 1 or 2. */
    assert_near(pass.cycles, (18 + 5) / 2.0 + 1.5, 0.5);

    /* The wrong path is the branch's; recovery and refetch belong to the code that runs next. */
    const Code *code = machine.code.items;
    InstructionCost branch = block_cost(code[0].block, 2), arm = block_cost(code[1].block, 0);
    assert_true(branch.slots[SLOT_BAD_SPECULATION] > 0);

    assert_near((double)arm.slots[SLOT_BAD_SPECULATION] / arm.executions,
                skylake->branch.recovery * 4 / 2.0, 1);
    assert_near((double)arm.slots[SLOT_FETCH_LATENCY] / arm.executions, 4 * 4 / 2.0, 1.5);
    machine_stop(&machine, 4);
}

static void the_wrong_path_ends_when_the_reorder_buffer_is_full(void **state)
{
    (void)state;
    Cpu cpu = *skylake;
    cpu.core.indexed_load_delay = 250;
    cpu.branch.recovery = 0;
    Machine machine = machine_start(&cpu);
    Reading pass = run_coin(&machine);
    assert_near(pass.slots[SLOT_BAD_SPECULATION], cpu.core.reorder_buffer / 2.0, 8);
    assert_true(share_of(pass, SHARE_BACK_END) > 0.5);
    machine_stop(&machine, 4);
}

static void two_runs_agree_exactly(void **state)
{
    (void)state;
    Machine first = machine_start(skylake), second = machine_start(skylake);
    Reading one = run_coin(&first), other = run_coin(&second);
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        assert_near(one.slots[kind], other.slots[kind], 0);
    machine_stop(&first, 4);
    machine_stop(&second, 4);
}

/* The steady cost of one block, in a loop through `count` copies of it. */
static Reading time_copies(const Cpu *cpu, const char *assembly, int count)
{
    enum { ITERATIONS = 50 };
    Machine machine = machine_start(cpu);
    BlockShape shape = assemble(CODE_ADDRESS, assembly);
    for (int i = 0; i < count; i++)
        shape.address = machine_add_shape(&machine, &shape).end;
    Reading start = {0};
    for (int iteration = -ITERATIONS; iteration < ITERATIONS; iteration++) {
        if (iteration == 0)
            start = machine_read(&machine);
        for (int i = 0; i < count; i++)
            machine_run(&machine, &machine.code.items[i], NULL,
                        machine.code.items[(i + 1) % count].address);
    }
    Reading reading = machine_since(&machine, start, ITERATIONS * count);
    machine_stop(&machine, 4);
    return reading;
}

/* Each takes eight bytes. */
#define LONG_NO_OP ".byte 0x0f,0x1f,0x84,0,0,0,0,0;"
#define LONG_BRANCH ".byte 0x3e,0x3e;{disp32} jne top;"

static void a_jump_that_ends_at_a_boundary_keeps_its_line_from_the_cache(void **state)
{
    (void)state;
    static const char at_end[] = ".rept 7;" LONG_NO_OP ".endr;" LONG_BRANCH;
    static const char inside[] = ".rept 6;" LONG_NO_OP ".endr;" LONG_BRANCH LONG_NO_OP;
    assert_near(time_copies(skylake, at_end, 32).cycles, 64 / 16.0, 0.05);
    assert_in_range(100 * time_copies(skylake, inside, 32).cycles, 200, 250);
}

static void a_line_with_too_many_micro_ops_is_decoded_whole(void **state)
{
    (void)state;
    static const char line[] = ".rept 32;nop;.endr;.rept 4;" LONG_NO_OP ".endr";
    Cpu cpu = *skylake;
    cpu.fetch.rejects_dense_lines = false;
    assert_true(time_loop(skylake, line, NULL).cycles >= time_loop(&cpu, line, NULL).cycles + 1);
}

static void larger_code_is_fetched_more_slowly(void **state)
{
    (void)state;
    const char *line = ".rept 7;" LONG_NO_OP ".endr;" LONG_BRANCH;
    Cpu cpu = *skylake;
    cpu.fetch.has_jump_erratum = false;
    assert_near(time_copies(&cpu, line, 32).cycles, 8 / 4.0, 0.05);
    Reading decoded = time_copies(&cpu, line, 400);
    assert_near(decoded.cycles, 64 / 16.0, 0.05);
    assert_near(share_of(decoded, SHARE_FRONT_END), 0.5, 0.01);
    assert_in_range(time_copies(&cpu, line, 2000).cycles, 6, 7);
}

static void taken_branches_limit_fetch(void **state)
{
    (void)state;
    Cpu cpu = *skylake;
    cpu.fetch.taken_branch_spacing = 2;
    assert_near(time_loop(&cpu, "nop", NULL).cycles, 1, 0.01);
    Reading jump = time_copies(&cpu, "xchg ax,ax;jmp top", 7);
    assert_near(jump.cycles, 2, 0.05);
    assert_near(share_of(jump, SHARE_FRONT_END), 0.75, 0.01);
    assert_true(time_copies(&cpu, "nop;jmp top", 10000).cycles > skylake->branch.decode_resteer);
}

static void slow_fetch_behind_a_stalled_back_end_costs_nothing(void **state)
{
    (void)state;
    Reading pass = time_copies(skylake, "imul rax,rax;jmp top", 20);
    assert_near(pass.cycles, 3, 0.05);
    assert_near(share_of(pass, SHARE_FRONT_END), 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loops_exit_is_learned_while_it_fits_the_history),
        cmocka_unit_test(history_and_a_large_footprint_make_predictions_late),
        cmocka_unit_test(a_coin_is_not_learned_but_a_branch_that_repeats_it_is),
        cmocka_unit_test(indirect_targets_are_learned_from_history),
        cmocka_unit_test(the_return_stack_holds_sixteen_calls),
        cmocka_unit_test(a_random_branch_is_mostly_bad_speculation),
        cmocka_unit_test(the_wrong_path_ends_when_the_reorder_buffer_is_full),
        cmocka_unit_test(two_runs_agree_exactly),
        cmocka_unit_test(a_jump_that_ends_at_a_boundary_keeps_its_line_from_the_cache),
        cmocka_unit_test(a_line_with_too_many_micro_ops_is_decoded_whole),
        cmocka_unit_test(larger_code_is_fetched_more_slowly),
        cmocka_unit_test(taken_branches_limit_fetch),
        cmocka_unit_test(slow_fetch_behind_a_stalled_back_end_costs_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
