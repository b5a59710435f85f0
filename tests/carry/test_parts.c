/* The pieces that need no compiler: tokens, alignment, and the flow through a graph. */
#include "base/buffer.h"
#include "base/random.h"
#include "carry/align.h"
#include "carry/chain.h"
#include "carry/edge_counts.h"
#include "support/support.h"

#include <string.h>

static void the_expansion_splits_into_the_compilers_tokens(void **state)
{
    (void)state;
    ExpandedUnit expansion;
    expansion_split(
        test_arena(),
        "# 1 \"/usr/include/x.h\" 1 3 4\nint system(void);\n#define GONE 1\n# 7 \"a.c\" 2\n"
        "x->y<<=0x1p-3+.5e+2;\n#pragma GCC unroll 2\n# 9 \"a.c\" 3 4\nL\"a \\\" b\"'\\''--z",
        &expansion);
    Buffer all = {0};
    EACH_OF(token, &expansion.tokens)
        buffer_format(&all, "%d:%.*s|", token->line, (int)token->size, token->text);
    assert_string_equal(all.bytes,
                        "1:int system(void);|7:x|7:->|7:y|7:<<=|7:0x1p-3|7:+|7:.5e+2|7:;|"
                        "8:#pragma GCC unroll 2|9:L\"a \\\" b\"|9:'\\''|9:--|9:z|");
    buffer_free(&all);
}

/* The longer sequence is past what one table may hold. */
static void alignment_sees_through_insertions(void **state)
{
    (void)state;
    enum { EVERY = 97, INSERTED = 5, FOREIGN = 1000 };
    for (uint32_t length = 300; length <= 9000; length *= 30) {
        AlignItem *old = ARENA_NEW(test_arena(), AlignItem, length);
        AlignItem *new = ARENA_NEW(test_arena(), AlignItem, 2 * length);
        uint32_t *places = ARENA_NEW(test_arena(), uint32_t, length), size = 0;
        Random random = {length};
        for (uint32_t i = 0; i < length; i++) {
            for (int k = 0; i % EVERY == EVERY / 2 && k < INSERTED; k++)
                new[size++] = (AlignItem){FOREIGN, 4};
            new[places[i] = size++] = old[i] = (AlignItem){(uint32_t)random_below(&random, 40), 4};
        }
        Aligner aligner = {test_arena(), {old, new}};
        align_in_order(&aligner, (AlignSpan){0, length}, (AlignSpan){0, size});
        assert_int_equal(aligner.pairs.count, length);
        EACH_OF(pair, &aligner.pairs)
            assert_int_equal(pair->at[1], places[pair->at[0]]);
    }
}

/* 0 enters a loop at 1, which goes by 2 or straight to 3, which goes back or ends at 4. */
static CarryProgram make_loop(void)
{
    static const CodeBlock plain;
    static const uint32_t ways[][2] = {{1}, {2, 3}, {3}, {4, 1}, {0}};
    CarryProgram program = {0};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        CarryNode node = {&plain, .first_edge = (uint32_t)program.edges.count, .stop = !ways[i][0]};
        for (size_t k = 0; k < 2 && ways[i][k]; k++)
            LIST_PUSH(test_arena(), &program.edges, (CarryEdge){ways[i][k], k > 0});
        node.end_edge = (uint32_t)program.edges.count;
        LIST_PUSH(test_arena(), &program.nodes, node);
    }
    LIST_PUSH(test_arena(), &program.routines, (CarryRoutine){.end_node = COUNT_OF(ways)});
    return program;
}

/* The sampled branches are wrong here, and the exact counts overrule them. */
static void counts_give_chances_and_chances_give_the_counts_back(void **state)
{
    (void)state;
    const double counts[] = {2, 4e9, 1e9, 4e9, 2}, taken[] = {0, 0.5, 0, 1, 0};
    CarryProgram program = make_loop();
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        program.nodes.items[i].count = counts[i];
    edge_counts_infer(test_arena(), &program, taken);
    Chain *chain = chain_open(test_arena(), &program, program.routines.items);
    double visits[COUNT_OF(counts)], values[] = {0, 0, 1, 0, 0};
    chain_update(chain);
    chain_visits(chain, visits);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_near(2 * visits[i] / counts[i], 1, 1e-9);
    chain_values(chain, values);
    assert_near(values[0] / visits[2], 1, 1e-9);
    assert_near(values[4], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_expansion_splits_into_the_compilers_tokens),
        cmocka_unit_test(alignment_sees_through_insertions),
        cmocka_unit_test(counts_give_chances_and_chances_give_the_counts_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
