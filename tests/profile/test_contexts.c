/* Random stacks, against the contexts that they are folded into. */
#include "support/support.h"

#include "profile/contexts.h"

#include <stdlib.h>

enum { FUNCTIONS = 5, DEEPEST = 60 };

static void folding_keeps_every_pair_of_caller_and_callee_and_adds_none(void **state)
{
    (void)state;
    ProfileContexts contexts = {0};
    unsigned seed = 1;
    uint32_t functions[DEEPEST], folded[DEEPEST];
    size_t depth = 0, deepest_folded = 0;
    for (int step = 0; step < 20000; step++) {
        if (depth == DEEPEST || (depth > 0 && rand_r(&seed) % 100 < 48)) {
            depth--;
            continue;
        }
        /* Each function calls two others. */
        functions[depth] =
            depth ? (functions[depth - 1] + (uint32_t)rand_r(&seed) % 2 * 2 + 1) % FUNCTIONS : 0;
        folded[depth] = contexts_enter(&contexts, depth ? folded[depth - 1] : ROOT_CONTEXT,
                                       (ContextStep){functions[depth], rand_r(&seed) % 2});
        bool real[FUNCTIONS][FUNCTIONS] = {0}, kept[FUNCTIONS][FUNCTIONS] = {0};
        for (size_t i = 0; i < depth; i++)
            real[functions[i]][functions[i + 1]] = true;
        const ProfileContext *items = contexts.items, *own = &items[folded[depth]];
        for (const ProfileContext *at = own; at->parent != ROOT_CONTEXT; at = &items[at->parent])
            kept[items[at->parent].step.function][at->step.function] = true;
        assert_int_equal(own->step.function, functions[depth]);
        assert_memory_equal(real, kept, sizeof real);
        deepest_folded = own->depth > deepest_folded ? own->depth : deepest_folded;
        depth++;
    }
    assert_in_range(deepest_folded, FUNCTIONS, DEEPEST / 2);
    contexts_free(&contexts);
}

static void there_is_a_limit_to_how_many_are_kept(void **state)
{
    (void)state;
    enum { MANY_FUNCTIONS = 40 };
    ProfileContexts contexts = {0};
    unsigned seed = 1;
    uint32_t first = contexts_enter(&contexts, ROOT_CONTEXT, (ContextStep){0}), context = first;
    for (int stack = 0; stack < MOST_CONTEXTS / 3; stack++) {
        context = first;
        for (int depth = 0; depth < 12; depth++) {
            uint32_t function = 1 + (uint32_t)rand_r(&seed) % MANY_FUNCTIONS;
            context = contexts_enter(&contexts, context, (ContextStep){function});
            assert_int_equal(contexts.items[context].step.function, function);
        }
    }
    assert_in_range(contexts.count, MOST_CONTEXTS, MOST_CONTEXTS * 3 / 2 + MANY_FUNCTIONS + 3);
    assert_int_equal(contexts.items[contexts.items[context].parent].step.function,
                     FUNCTION_OTHER_CALLS);
    assert_int_equal(contexts_enter(&contexts, ROOT_CONTEXT, (ContextStep){0}), first);
    contexts_free(&contexts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_keeps_every_pair_of_caller_and_callee_and_adds_none),
        cmocka_unit_test(there_is_a_limit_to_how_many_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
