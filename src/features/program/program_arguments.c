/* Each parameter starts with no value at all and only ever grows, so recursion settles. */
#include "features/program/program_arguments.h"

#include <string.h>

typedef struct {
    PassedValues *values;
    bool (*has_value)[INTEGER_ARGUMENTS];
} ArgumentSolution;

static bool has_unseen_callers(const ProgramFunction *function, bool is_closed)
{
    return function->is_address_taken || function->is_entry || function->callers.count == 0 ||
           !(is_closed || function->summary->is_static);
}

/* Returns whether the callee has learned something. */
static bool pass(const ArgumentSolution *solution, const ProgramCall *call, size_t index)
{
    PassedValue value = call->call->passed.of[index];
    PassedValue *own = &solution->values[call->callee].of[index], before = *own;
    bool *has_own = &solution->has_value[call->callee][index], had_own = *has_own;
    if (value.kind == PASSED_PARAMETER && !solution->has_value[call->caller][value.value])
        return false;
    value = value.kind == PASSED_PARAMETER ? solution->values[call->caller].of[value.value] : value;
    *own = had_own ? passed_value_join(before, value) : value;
    *has_own = true;
    return !had_own || memcmp(&before, own, sizeof before) != 0;
}

const PassedValues *program_arguments_solve(Arena *arena, const ProgramGraph *graph, bool is_closed)
{
    const ProgramFunction *functions = graph->functions.items;
    size_t count = graph->functions.count;
    ArgumentSolution solution = {ARENA_NEW(arena, PassedValues, count),
                                 arena_alloc(arena, count, sizeof *solution.has_value)};
    for (size_t i = 0; i < count; i++)
        memset(solution.has_value[i], has_unseen_callers(&functions[i], is_closed),
               sizeof *solution.has_value);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i + 1 < count; i++)
            for (const ProgramCall *call = functions[i].calls.items;
                 call < functions[i].calls.items + functions[i].calls.count; call++)
                for (size_t index = 0; index < INTEGER_ARGUMENTS; index++)
                    has_changed |= pass(&solution, call, index);
    }
    return solution.values;
}
