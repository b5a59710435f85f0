/* Values that are kept in memory, and could be in registers. */
#include "explain/run/review.h"

#include "base/files/file.h"

#include <string.h>

enum { NAMED_VARIABLES = 6 };

static const double access_cycles = 0.7; /* roughly, for one that hits L1 */

static bool is_plain_access(const ObservedInstruction *instruction)
{
    const Op *op = &instruction->op;
    return instruction->access && op->size > 0 && op->size <= 2 * sizeof(uint64_t) &&
           op->index == NO_REGISTER && !op->prefixes && !op_branches(op) &&
           instruction->access->falsely_shared + instruction->access->truly_shared == 0;
}

static bool is_in_frame(const ObservedInstruction *instruction)
{
    return instruction->op.base == RSP ||
           (instruction->op.base == RBP && instruction->op.displacement < 0 &&
            instruction->access->on_stack > 0);
}

/* The variables that are costliest to reload come first. */
static StringList name_variables(const RunReview *review, const Suspects *accesses)
{
    StringList names = {0};
    double *cycles = ARENA_NEW(review->arena, double, accesses->count);
    EACH_SUSPECT(access, accesses) {
        const char *name = review_matters(review, 50 * access->cycles)
                               ? observed_field(review->run, access->instruction)->name
                               : NULL;
        size_t at = 0;
        name = name && !file_has_suffix(name, "]") ? PHRASE(review, "`%s`", name) : NULL;
        while (name && at < names.count && strcmp(names.items[at], name) != 0)
            at++;
        if (name && at == names.count)
            LIST_PUSH(review->arena, &names, name);
        cycles[at] += name ? access->cycles : 0;
    }
    StringList sorted = {0};
    while (sorted.count < earlier(names.count, NAMED_VARIABLES)) {
        size_t best = 0;
        for (size_t i = 1; i < names.count; i++)
            best = cycles[i] > cycles[best] ? i : best;
        LIST_PUSH(review->arena, &sorted, names.items[best]);
        cycles[best] = -1;
    }
    return sorted;
}

static void review_reloads(RunReview *review, const ObservedFunction *function)
{
    Suspects reloads = {0};
    EACH_OBSERVED(instruction, &function->own)
        if (instruction->loop && is_plain_access(instruction) && !is_in_frame(instruction) &&
            observed_rate(instruction, instruction->access->repeats) >= 0.7)
            suspects_add(review, &reloads, instruction,
                         instruction->access->repeats * access_cycles +
                             instruction->critical_cycles);
    if (!review_matters(review, reloads.cycles))
        return;
    StringList names = name_variables(review, &reloads);
    Proposal proposal = suspects_proposal(review, &reloads, RULE_ALIASING, REACH_HALF,
                                          (Change){.edit = {EDIT_IN_REGISTER}});
    double count = SUSPECTS_ACCESS_SUM(&reloads, repeats);
    proposal.spared = 1 - count / SUSPECTS_SUM(&reloads, sampled);
    suspects_settle(review, &reloads);
    proposal.site = reloads.items->instruction->site;
    proposal.message = PHRASE(review,
                              "%s loads and stores, most of all %s, go to a variable that was just "
                              "used, with no call in between%s%s",
                              phrase_count(review, count), phrase_lines(review, &reloads),
                              names.count > 0 ? ": " : "", phrase_list(review, &names));
    proposal.fix =
        "copy them to local variables before the loop, and write them back after it and before any "
        "call; the compiler reloads what is volatile, or what a store through a pointer may change";
    review_propose(review, proposal);
}

static void review_spills(RunReview *review, const ObservedFunction *function)
{
    Suspects spills = {0};
    double in_loops = 0;
    EACH_OBSERVED(instruction, &function->own) {
        const ObservedLoop *loop = instruction->loop;
        if (!loop || loop->has_inner_loops || loop->calls > 0.1 || loop->trips < 4)
            continue;
        in_loops += instruction->executions;
        if (is_plain_access(instruction) && is_in_frame(instruction))
            suspects_add(review, &spills, instruction,
                         instruction->executions * access_cycles + instruction->critical_cycles);
    }
    double part = in_loops > 0 ? SUSPECTS_SUM(&spills, executions) / in_loops : 0;
    if (part < 0.1 || part > 0.3 || !review_matters(review, spills.cycles))
        return;
    Proposal proposal = suspects_proposal(review, &spills, RULE_SPILLS, REACH_HALF,
                                          (Change){.edit = {EDIT_IN_REGISTER}});
    suspects_settle(review, &spills);
    proposal.site = spills.items->instruction->site;
    proposal.message = PHRASE(review,
                              "%s of the instructions in its inner loops move values to and from "
                              "the stack, most of all %s",
                              phrase_percent(review, part), phrase_lines(review, &spills));
    proposal.fix =
        "keep fewer values live in the loop: move it to a function of its own that is not inlined, "
        "move rare cases out of it, and take the address of no variable that it uses";
    review_propose(review, proposal);
}

void review_registers(RunReview *review, const ObservedFunction *function)
{
    review_reloads(review, function);
    review_spills(review, function);
}
