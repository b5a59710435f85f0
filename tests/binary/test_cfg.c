/* Control-flow graphs, from assembly of known shape and from C built in many ways. */
#include "support/support.h"

#include "base/buffer.h"
#include "base/random.h"
#include "binary/cfg.h"

#include <string.h>

#define FLOWS PROJECT_ROOT "/tests/binary/data/flows.c"

static Bytes build(const char *command)
{
    need_x86_64();
    Run run = run_shell("%s", command);
    REQUIRE(run.status == 0, "%s", run.err);
    Bytes file;
    Error error;
    assert_ok(file_read(test_arena(), scratch_path("built"), 1 << 24, &file, &error), &error);
    return file;
}

static Cfg graph_of(Bytes file)
{
    Cfg cfg;
    Error error;
    assert_ok(cfg_build(test_arena(), "built", file, &cfg, &error), &error);
    return cfg;
}

static const CfgFunction *get(const Cfg *cfg, const char *name)
{
    for (size_t i = 0; i < cfg->functions.count; i++)
        if (strcmp(cfg->functions.items[i].name, name) == 0)
            return &cfg->functions.items[i];
    test_fail(__FILE__, __LINE__, "no function %s", name);
}

/* `function NAME` starts a function, and the first is f. */
static Cfg assembled(const char *assembly)
{
    scratch_file("f.s", arena_format(test_arena(),
                                     ".intel_syntax noprefix\n.macro function name\n"
                                     ".type \\name, @function\n\\name:\n.endm\nfunction f\n%s\n",
                                     assembly));
    return graph_of(build("gcc -c f.s -o built"));
}

/* Each block's successors, with `!` for a call and `^` for a tail call. */
static const char *shape_of(const CfgFunction *function)
{
    Buffer text = {0};
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        buffer_format(&text, "%s%u:", block ? " " : "", block);
        for (size_t i = 0; i < function->calls.count; i++)
            if (function->calls.items[i].block == block)
                buffer_put_char(&text, function->calls.items[i].is_tail ? '^' : '!');
        for (size_t i = 0; i < function->edges.count; i++)
            if (function->edges.items[i].from == block)
                buffer_format(&text, "%u", function->edges.items[i].to);
    }
    const char *shape = arena_string(test_arena(), buffer_text(&text));
    buffer_free(&text);
    return shape;
}

static void blocks_and_edges_follow_the_code(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"jz 1f; inc eax; 1: ret", "0:12 1:2 2:"},
        {"jz 1f; 1: ret", "0:1 1:"},
        {"inc eax; jnz f; ret", "0:10 1:"},
        {"call puts; ret", "0:!1 1:"},
        {"call abort; nop; ret", "0:!"},
        {"call [rip + abort@GOTPCREL]; ret", "0:!"},
        {"call g; ret; function g; call h; ret; function h; jmp exit", "0:!"},
        {"call g; ret; function g; jz 1f; call g; 1: ret", "0:!1 1:"},
        {"jz g; jmp puts; function g; ret", "0:^1 1:^"},
        {"call rax; jmp rdx", "0:!1 1:^"},
        {"jz 1f; ud2; 1: ret", "0:12 1: 2:"},
        {"jz 1f; lock; 1: add [rdi], eax; ret", "0:12 1:3 2:3 3:"},
        {"jz f.cold; 1: ret; .section .text.unlikely; function f.cold; jmp 1b", "0:12 1: 2:1"},
        {"cmp dword ptr [rdi], 1; ja 3f; mov eax, [rdi]; jmp [9f + rax*8]; 1: ret; 2: ret; 3: ret;"
         ".data; 9: .quad 1b, 2b, 3b",
         "0:14 1:23 2: 3: 4:"},
        {"lea rbx, [rip + 9f]; call puts; and eax, 1; movsxd rax, dword ptr [rbx + rax*4];"
         "add rax, rbx; jmp rax; 1: ret; 2: ret; 3: ret; .data; 9: .long 2b-9b, 1b-9b, 3b-9b",
         "0:!1 1:32 2: 3:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Cfg cfg = assembled(cases[i][0]);
        const char *shape = shape_of(get(&cfg, "f"));
        REQUIRE(strcmp(shape, cases[i][1]) == 0, "%s gives %s", cases[i][0], shape);
    }
}

static void loops_nest_and_need_one_way_in(void **state)
{
    (void)state;
    Cfg cfg = assembled("nop; 1: nop; 2: jz 3f; nop; 3: jc 2b; js 1b; ret;"
                        "function tangle; jz 2f; 1: nop; 2: jc 1b; ret");
    const CfgFunction *nest = get(&cfg, "f");
    static const uint32_t depths[] = {0, 1, 2, 2, 2, 1, 0};
    static const uint32_t dominators[] = {CFG_NONE, 0, 1, 2, 2, 4, 5};
    assert_int_equal(nest->blocks.count, COUNT_OF(depths));
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        assert_int_equal(nest->blocks.items[i].features[FEATURE_LOOP_DEPTH], depths[i]);
        assert_int_equal(nest->blocks.items[i].dominator, dominators[i]);
    }
    assert_int_equal(nest->loops.items[1].header, 2);
    assert_int_equal(nest->loops.items[1].parent, 0);
    assert_int_equal(get(&cfg, "tangle")->loops.count, 0);
}

static void a_block_has_the_papers_features(void **state)
{
    (void)state;
    Cfg cfg = assembled("push rbx; add eax, [rdi + rsi]; lea rcx, [rax + 1]; paddd xmm1, xmm2;"
                        "movsd xmm0, [rdi]; mulsd xmm0, xmm1; vfmadd231pd ymm0, ymm1, [rdi];"
                        "ucomisd xmm0, xmm1; test eax, eax; jnz f; call puts; ret");
    const CfgBlock *blocks = get(&cfg, "f")->blocks.items;
    static const uint32_t expected[FEATURE_COUNT] = {3, 2, 2, 2, 2, 1, 0, 0, 19, 10, 1, 2, 1};
    for (BlockFeature feature = 0; feature < FEATURE_COUNT; feature++)
        REQUIRE(blocks[0].features[feature] == expected[feature], "%s is %u", feature_key(feature),
                blocks[0].features[feature]);
    assert_int_equal(blocks[1].features[FEATURE_CALLS], 1);
    assert_int_equal(blocks[2].features[FEATURE_RETURNS], 1);
}

static uint32_t widest_table(const CfgFunction *function)
{
    uint32_t widest = 0;
    for (size_t i = 0; i < function->edges.count; i++) {
        FlowEdge edge = function->edges.items[i];
        uint32_t width = function->blocks.items[edge.from].features[FEATURE_SUCCESSORS];
        widest = edge.kind == FLOW_TABLE && width > widest ? width : widest;
    }
    return widest;
}

static void every_kind_of_build_gives_its_tables_and_calls(void **state)
{
    (void)state;
    static const char *const builds[] = {"-O0",
                                         "-O2",
                                         "-O2 -c",
                                         "-O2 -fno-pie -no-pie",
                                         "-O2 -fno-pie -c",
                                         "-O2 -shared -fPIC",
                                         "-O2 -fcf-protection -fno-plt",
                                         "-O2 -c -ffunction-sections -fPIC"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        Cfg cfg =
            graph_of(build(arena_format(test_arena(), "gcc %s '%s' -o built", builds[i], FLOWS)));
        uint32_t cases = widest_table(get(&cfg, "chooses"));
        uint32_t steps = widest_table(get(&cfg, "interprets"));
        /* From GCC 15 on, a switch is a chain of comparisons at -O0. */
        bool has_table = i > 0 || run_shell("objdump --disassemble=chooses built | "
                                            "grep -q 'jmp  *[*]'")
                                          .status == 0;
        REQUIRE(cases == (has_table ? 7 : 0) && steps == 3, "%s gives tables of %u and %u",
                builds[i], cases, steps);
        assert_false(get(&cfg, "passes_on")->returns);
        assert_string_equal(get(&cfg, "gives_up")->calls.items[0].name, "exit");
        assert_true(get(&cfg, "main")->returns);
    }
}

static void a_stripped_file_has_the_same_graph(void **state)
{
    (void)state;
    scratch_file("cold.c",
                 "__attribute__((cold)) int rare(int);\n"
                 "int warm(int x) { return x == 7 ? rare(x) + rare(2) : warm(x / 3) + x; }\n");
    Cfg whole = graph_of(build("gcc -O2 -shared -fPIC cold.c '" FLOWS "' -o built"));
    Cfg stripped = graph_of(build("strip built"));
    const CfgFunction *warm = get(&stripped, "warm");
    assert_true(warm->blocks.items[1].is_cold);
    static const char *const names[] = {"warm", "chooses", "interprets", "main"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(shape_of(get(&stripped, names[i])), shape_of(get(&whole, names[i])));
}

static bool accepts(Bytes file, size_t size, Random *damage, Error *error)
{
    Arena arena = {0};
    Bytes copy = {arena_copy(&arena, file.bytes, size), size};
    for (int i = 0; damage && size > 0 && i < 12; i++)
        copy.bytes[random_below(damage, size)] = (char)random_below(damage, 256);
    Cfg cfg;
    bool ok = cfg_build(&arena, "built", copy, &cfg, error);
    arena_free(&arena);
    return ok;
}

static void a_damaged_file_gives_a_graph_or_a_message(void **state)
{
    (void)state;
    static const char *const kinds[] = {"-c", "-s -shared -fPIC -Wl,-z,noseparate-code"};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        Bytes file =
            build(arena_format(test_arena(), "gcc -O2 %s '%s' -o built", kinds[kind], FLOWS));
        Error error;
        for (size_t size = 0; size < file.size; size += 7) {
            assert_false(accepts(file, size, NULL, &error));
            assert_contains(error.message, "cut short");
        }
        int accepted = 0;
        Random random = {1};
        for (int iteration = 0; iteration < 3000; iteration++)
            accepted += accepts(file, file.size, &random, &error);
        assert_in_range(accepted, 300, 2999);
        file.bytes[18] = (char)183; /* AArch64 */
        assert_false(accepts(file, file.size, NULL, &error));
        assert_contains(error.message, "other than x86-64");
    }
}

static void a_function_of_unknown_instructions_has_an_empty_block(void **state)
{
    (void)state;
    Cfg cfg = assembled(".byte 0x06");
    assert_int_equal(get(&cfg, "f")->blocks.count, 1);
    assert_int_equal(get(&cfg, "f")->blocks.items[0].size, 0);
    scratch_file("odd.c", "void odd(void) { __asm__ volatile(\".byte 0x06\"); }\n");
    assert_int_equal(run_shell("perfcast explain odd.c").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_edges_follow_the_code),
        cmocka_unit_test(loops_nest_and_need_one_way_in),
        cmocka_unit_test(a_block_has_the_papers_features),
        cmocka_unit_test(every_kind_of_build_gives_its_tables_and_calls),
        cmocka_unit_test(a_stripped_file_has_the_same_graph),
        cmocka_unit_test(a_damaged_file_gives_a_graph_or_a_message),
        cmocka_unit_test(a_function_of_unknown_instructions_has_an_empty_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
