/* An interpreter's or a state machine's jump to its next case. */
#include "explain/run/review.h"

enum { FEWEST_CASES = 6, LONGEST_CASE = 60 /* instructions */, LONGEST_HEAD = 14, NAMED_PAIRS = 3 };

static bool dispatches(const ObservedInstruction *jump)
{
    const ObservedInstruction *target = observed_usual_target(jump).to;
    return op_is_indirect(&jump->op) && !op_calls(&jump->op) && jump->loop && target &&
           target->holder == jump->holder;
}

/* Each case gets its own copy of the head, with no check of the range and no jump to get there. */
static void propose_threading(RunReview *review, const ObservedFunction *function,
                              const ObservedInstruction *jump)
{
    Proposal proposal = {RULE_INTERPRETER_DISPATCH, REACH_MOST, jump->site,
                         .other_cycles =
                             0.15 * jump->mispredicts * review_mispredict_cycles(review)};
    const ObservedInstruction *head = jump;
    bool is_checked = false;
    for (int i = 0;
         i < LONGEST_HEAD && head->previous && head->previous->sampled >= jump->sampled / 2 &&
         head->previous->op.operation != OPERATION_JUMP;
         i++) {
        head = head->previous;
        if (!is_checked && op_is_conditional_jump(&head->op) && head->previous) {
            remedy_add(review, &proposal.remedy, (Change){head, {EDIT_DROP}});
            remedy_add(review, &proposal.remedy, (Change){head->previous, {EDIT_DROP}});
        }
        is_checked |= op_is_conditional_jump(&head->op);
    }
    if (jump->previous && jump->previous->op.mnemonic == ZYDIS_MNEMONIC_ADD)
        remedy_add(review, &proposal.remedy, (Change){jump->previous, {EDIT_DROP}});
    EACH_OBSERVED(back, &function->own) {
        const ObservedInstruction *target = observed_usual_target(back).to;
        if (back->op.category == ZYDIS_CATEGORY_UNCOND_BR && !op_is_indirect(&back->op) && target &&
            head->number <= target->number && target->number <= jump->number)
            remedy_add(review, &proposal.remedy, (Change){back, {EDIT_DROP}});
    }
    proposal.bound = proposal.other_cycles + 2 * jump->executions;
    proposal.message = PHRASE(
        review,
        "this one jump chooses among %zu cases %s times, and is mispredicted %.0f times in 100",
        jump->targets.count, phrase_count(review, jump->executions),
        100 * observed_rate(jump, jump->mispredicts));
    proposal.fix = "end each case with a jump of its own through a table of labels, as in `goto "
                   "*labels[*pc++]`";
    review_propose(review, proposal);
}

static double pair_count(const ObservedInstruction *handler)
{
    return handler->sequels.total * tally_commonest(&handler->sequels).share;
}

static void propose_fusing(RunReview *review, const ObservedFunction *function,
                           const Suspects *jumps)
{
    Profile *profile = review->run->profile;
    StringList pairs = {0};
    double fused = 0, count = SUSPECTS_SUM(jumps, sampled);
    const ObservedInstruction *first = NULL;
    for (const ObservedInstruction *last = NULL, *best; pairs.count < NAMED_PAIRS; last = best) {
        best = NULL;
        EACH_OBSERVED(handler, &function->own)
            if (pair_count(handler) > (best ? pair_count(best) : 0) &&
                (!last || pair_count(handler) < pair_count(last)))
                best = handler;
        const ObservedInstruction *sequel =
            best ? review->run->instructions.items[tally_commonest(&best->sequels).value] : NULL;
        if (!sequel || !sequel->own)
            break;
        LIST_PUSH(review->arena, &pairs,
                  PHRASE(review, "line %d before line %d",
                         profile_own_line(profile, best->site).line,
                         profile_own_line(profile, sequel->site).line));
        fused += pair_count(best);
        first = first ? first : best;
    }
    if (!first)
        return;
    Proposal proposal = suspects_proposal(review, jumps, RULE_INTERPRETER_DISPATCH, REACH_HALF,
                                          (Change){.edit = {EDIT_DROP}});
    EACH_SUSPECT(jump, jumps)
        if (jump->instruction->previous && !op_branches(&jump->instruction->previous->op))
            remedy_add(review, &proposal.remedy,
                       (Change){jump->instruction->previous, {EDIT_DROP}});
    proposal.site = first->site;
    proposal.spared = 1 - fused / count;
    proposal.message =
        PHRASE(review, "%s of the %s jumps from case to case are between the same cases: %s",
               phrase_percent(review, fused / count), phrase_count(review, count),
               phrase_list(review, &pairs));
    proposal.fix = "make each such pair one instruction, or have the first case test for the "
                   "second and go straight to it";
    review_propose(review, proposal);
}

void review_dispatch(RunReview *review, const ObservedFunction *function)
{
    Suspects jumps = {0};
    const ObservedInstruction *busiest = NULL;
    double executions = 0, cases = 0;
    EACH_OBSERVED(instruction, &function->own) {
        executions += instruction->executions;
        cases += instruction->sequels.total > 0;
        if (!dispatches(instruction))
            continue;
        suspects_add(review, &jumps, instruction,
                     2 * instruction->executions +
                         instruction->mispredicts * review_mispredict_cycles(review));
        busiest = !busiest || instruction->executions > busiest->executions ? instruction : busiest;
    }
    double count = SUSPECTS_SUM(&jumps, executions);
    if (jumps.count == 0 || cases < FEWEST_CASES || executions > LONGEST_CASE * count)
        return;
    if (busiest->executions >= 0.8 * count)
        propose_threading(review, function, busiest);
    else
        propose_fusing(review, function, &jumps);
}
