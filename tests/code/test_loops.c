/* Trip counts, frequencies and the cost of a path, on assembly whose answers are known. */
#include "code/block_frequency.h"
#include "flags/loop_cost.h"
#include "support/support.h"

#include <string.h>

typedef struct {
    Image image;
    Cfg cfg;
} Assembled;

/* `function NAME` starts a function, and the first is main. */
static Assembled assemble(const char *assembly)
{
    need_x86_64();
    Arena *arena = test_arena();
    scratch_file("f.s", arena_format(arena,
                                     ".intel_syntax noprefix\n.macro function name\n"
                                     ".type \\name, @function\n\\name:\n.endm\nfunction main\n%s\n",
                                     assembly));
    Run run = run_shell("gcc -c f.s");
    REQUIRE(run.status == 0, "%s", run.err);
    Assembled built;
    Bytes file;
    Error error;
    assert_ok(file_read(arena, scratch_path("f.o"), 1 << 20, &file, &error) &&
                  image_load(arena, "f.o", file, &built.image, &error) &&
                  cfg_from_image(arena, "f.o", &built.image, &built.cfg, &error),
              &error);
    return built;
}

static const Frequencies *frequencies_of(const char *assembly)
{
    Assembled built = assemble(assembly);
    return block_frequency_estimate(test_arena(), &built.image, &built.cfg);
}

static LoopCost cost_of(const char *body)
{
    Arena *arena = test_arena();
    Assembled built =
        assemble(arena_format(arena, "xor eax, eax; 1: %s; cmp rax, rdx; jne 1b; ret", body));
    const CfgFunction *function = built.cfg.functions.items;
    Error error;
    Simulator *simulator = simulator_create(cpu_find(arena, "skylake-server", &error));
    LoopPath path = loop_path_find(arena, &built.image, function, 0);
    LoopCost cost = loop_cost(arena, simulator, &built.image, &path,
                              *loop_entry_states(arena, &built.image, function));
    simulator_destroy(simulator);
    return cost;
}

static void test_trip_counts(void **state)
{
    (void)state;
    const struct {
        const char *code;
        double trips;
    } cases[] = {
        {"mov ecx, 100; 1: dec ecx; jne 1b", 100},
        {"lea rdx, [rdi + 4000]; 1: add rdi, 16; cmp rdi, rdx; jne 1b", 250},
        {"mov qword ptr [rsp - 8], 0; 1: add qword ptr [rsp - 8], 1; call other;"
         "cmp qword ptr [rsp - 8], 70; jne 1b",
         70},
        {"xor eax, eax; 1: inc eax; cmp eax, esi; jne 1b", 0},
        {"1: add rdi, 8; cmp rdi, rsi; jne 1b", 0},
        {"1: mov rdi, [rdi]; test rdi, rdi; jne 1b", 0},
        {"mov eax, 1; 1: add eax, eax; cmp eax, 1024; jne 1b", 0},
        {"mov ecx, 100; call other; 1: dec ecx; jne 1b", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double trips =
            frequencies_of(arena_format(test_arena(), "%s; ret", cases[i].code))->trips[0];
        REQUIRE(trips == cases[i].trips, "%g trips in: %s", trips, cases[i].code);
    }
}

static void test_frequencies_pass_through_loops_branches_and_calls(void **state)
{
    (void)state;
    const Frequencies *found = frequencies_of("mov ebx, 10\n"
                                              "1: test rdi, rdi; je 2f\n"
                                              "call inner\n"
                                              "2: dec ebx; jne 1b\n"
                                              "ret\n"
                                              "function inner\n"
                                              "mov ecx, 8; 1: dec ecx; jne 1b; ret");
    const double expected[] = {1, 10, 5, 10, 1};
    for (size_t block = 0; block < COUNT_OF(expected); block++)
        assert_near(found[0].blocks[block], expected[block], 1e-9);
    assert_near(found[1].calls, 5, 1e-9);
    assert_near(found[1].blocks[1], 40, 1e-9);
}

static void test_work_grows_with_the_width_of_an_iteration(void **state)
{
    (void)state;
    LoopCost scalar = cost_of("addss xmm0, [rdi + rax]; movss [rsi + rax], xmm0; add rax, 4");
    LoopCost wide =
        cost_of("addps xmm0, [rdi + rax]; movups [rsi + rax], xmm0;"
                "addps xmm1, [rdi + rax + 16]; movups [rsi + rax + 16], xmm1; add rax, 32");
    assert_near(scalar.loaded, 4, 0);
    assert_near(scalar.stored, 4, 0);
    assert_near(scalar.lanes, 1, 0);
    assert_near(scalar.vector_instructions, 0, 0);
    assert_near(wide.loaded, 32, 0);
    assert_near(wide.stored, 32, 0);
    assert_near(wide.lanes, 8, 0);
    assert_near(wide.vector_instructions, 4, 0);
    /* Both wait for an addition, which takes 4 cycles. */
    assert_near(scalar.cycles, 4, 0.2);
    assert_near(wide.cycles, 4, 0.2);
}

static void test_what_stays_put_is_no_work_and_a_stride_takes_a_line(void **state)
{
    (void)state;
    LoopCost cost =
        cost_of("mov ecx, [rdi + rax]; test ecx, ecx; je 2f; imul ecx, [rsi]; call other;"
                "2: add rbx, 1024; mov rax, rbx; mov rdi, rbp; mov rsi, r12");
    assert_near(cost.loaded, 4, 0);
    assert_near(cost.lines, 1, 0);
    assert_near(cost.branches, 1, 0);
    assert_near(cost.calls, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_trip_counts),
        cmocka_unit_test(test_frequencies_pass_through_loops_branches_and_calls),
        cmocka_unit_test(test_work_grows_with_the_width_of_an_iteration),
        cmocka_unit_test(test_what_stays_put_is_no_work_and_a_stride_takes_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
