/* Hot code that was built without optimization. */
#include "explain/run/review.h"

#include "binary/debug.h"

#include <string.h>

/* GCC lists its options. Clang does not, so there only the code can tell. */
static bool may_be_unoptimized(const RunReview *review, const ObservedInstruction *instruction)
{
    DebugInfo *debug =
        binary_debug(profile_binary(review->run->profile, instruction->site->object));
    const char *level = NULL;
    for (const char *at = debug ? debug_unit(debug, instruction->op.address).producer : "";
         (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    return !level || *level == '0';
}

static bool uses_frame(const ObservedInstruction *instruction)
{
    const Op *op = &instruction->op;
    return instruction->access && (op->base == RBP || op->base == RSP) &&
           op->index == NO_REGISTER && op->size > 0 && instruction->access->on_stack > 0;
}

/* Saving and restoring the frame pointer chains one call to the next. */
static EditKind optimize(const ObservedInstruction *instruction)
{
    const Op *op = &instruction->op;
    if (op->mnemonic == ZYDIS_MNEMONIC_PUSH || op->mnemonic == ZYDIS_MNEMONIC_POP)
        return EDIT_DROP;
    return uses_frame(instruction) ? EDIT_IN_REGISTER : EDIT_NONE;
}

void review_optimization(RunReview *review)
{
    const ObservedRun *run = review->run;
    Proposal proposal = {RULE_UNOPTIMIZED, REACH_MORE, .is_on_name = true};
    double all = 0, in_frames = 0, most = 0;
    for (const ObservedFunction *function = run->functions;
         function < run->functions + run->profile->functions.count; function++) {
        double executions = 0, in_frame = 0, cycles = 0;
        EACH_OBSERVED(instruction, &function->held) {
            executions += instruction->executions;
            in_frame += uses_frame(instruction) ? instruction->executions : 0;
            cycles += instruction->cycles;
        }
        const ObservedInstruction *first =
            function->held.count > 0 ? function->held.items[0] : NULL;
        if (!first || !first->holder->is_own || in_frame <= executions / 4 ||
            !may_be_unoptimized(review, first))
            continue;
        EACH_OBSERVED(instruction, &function->held)
            if (optimize(instruction) != EDIT_NONE)
                remedy_add(review, &proposal.remedy,
                           (Change){instruction, {optimize(instruction)}});
        proposal.site = cycles > most ? first->site : proposal.site;
        most = cycles > most ? cycles : most;
        proposal.bound += cycles;
        all += executions;
        in_frames += in_frame;
    }
    if (proposal.bound < run->cycles / 5)
        return;
    proposal.message =
        PHRASE(review,
               "%s of the run is in code that keeps every variable on the stack, which takes %s of "
               "its instructions",
               phrase_share(review, proposal.bound), phrase_percent(review, in_frames / all));
    proposal.fix =
        "build with -O2, or in release mode, and measure again before you change anything else";
    review_propose(review, proposal);
}
