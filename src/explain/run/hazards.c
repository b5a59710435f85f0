/* Single instructions that are slow for a reason of their own. */
#include "explain/run/review.h"

/* The cycles that an instruction may lose to one hazard, or 0. */
typedef double HazardCycles(const Cpu *cpu, const ObservedInstruction *instruction);
/* Fills in the texts and the rest of the remedy. */
typedef void HazardAdvice(const RunReview *review, const Suspects *suspects, Proposal *proposal);

static double division_cycles(const Cpu *cpu, const ObservedInstruction *instruction)
{
    bool is_steady = op_divides(&instruction->op) && instruction->values &&
                     observed_rate(instruction, instruction->values->repeats) >= 0.9;
    return is_steady ? instruction->executions * cpu->timings[instruction->op.operation].latency
                     : 0;
}

static void advise_division(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    const ObservedInstruction *first = suspects->items->instruction;
    Commonest usual = tally_commonest(&first->values->values);
    bool is_float = first->op.operation >= OPERATION_DIVIDE_SINGLE;
    bool is_named = !is_float && usual.share >= 0.9 && usual.value < KEPT_VALUE_LIMIT;
    proposal->message = PHRASE(
        review, "%s divisions run %s, and here %s have %s",
        phrase_count(review, SUSPECTS_SUM(suspects, executions)), phrase_lines(review, suspects),
        phrase_percent(review,
                       is_named ? usual.share : observed_rate(first, first->values->repeats)),
        is_named ? PHRASE(review, "the divisor %s", text_count(review->arena, (double)usual.value))
                 : "the same divisor as the one before");
    proposal->fix = is_float
                        ? "multiply by the reciprocal, worked out once; that changes the rounding"
                    : is_named && !(usual.value & (usual.value - 1))
                        ? "it is a power of two, so test for that, and shift or mask"
                    : is_named ? "test for that divisor and divide by it as a constant, which "
                                 "compiles to a multiplication; or keep its reciprocal beside it"
                               : "keep the divisor's fixed-point reciprocal beside it, and "
                                 "multiply by that; or wrap a counter with a comparison";
}

static double flip_rate(const ObservedInstruction *move)
{
    return 1 - observed_rate(move, move->values->repeats);
}

static double cmov_cycles(const Cpu *cpu, const ObservedInstruction *move)
{
    enum { LONGEST_CHAIN = 5 };
    (void)cpu;
    bool is_steady =
        move->op.category == ZYDIS_CATEGORY_CMOV && move->values && flip_rate(move) <= 0.02;
    return is_steady ? LONGEST_CHAIN * move->critical_cycles : 0;
}

static void advise_cmov(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    for (size_t i = 0; i < suspects->count; i++) {
        const ObservedInstruction *move = suspects->items[i].instruction;
        proposal->remedy.changes.items[i].edit.kind =
            observed_rate(move, move->values->small_sum) > 0.5 ? EDIT_ALWAYS_MOVE : EDIT_NEVER_MOVE;
        proposal->other_cycles -=
            flip_rate(move) * move->executions * review_mispredict_cycles(review);
    }
    proposal->message = PHRASE(
        review,
        "a conditional move %s is on the critical path, and waits for its condition and both "
        "values, though the condition is as it was the time before in %s of its executions",
        phrase_lines(review, suspects),
        phrase_percent(review, 1 - flip_rate(suspects->items->instruction)));
    proposal->fix = "make it a branch, which is predicted: use __builtin_expect, with an empty asm "
                    "volatile in the rare arm if the compiler still selects";
}

static double forwarding_cycles(const Cpu *cpu, const ObservedInstruction *load)
{
    return load->access ? load->access->failed_forwards * cpu->core.failed_forward_latency : 0;
}

static void advise_forwarding(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    const ObservedInstruction *load = suspects->items->instruction, *store = load->access->blocker;
    proposal->message =
        PHRASE(review,
               "%s loads %s overlap a recent store that holds only a part of them, so they wait "
               "until it is written; this one reads %d bytes%s",
               phrase_count(review, SUSPECTS_ACCESS_SUM(suspects, failed_forwards)),
               phrase_lines(review, suspects), load->op.size,
               store && store->own ? PHRASE(review, ", after a store of %d in %s", store->op.size,
                                            phrase_place(review, store->site))
                                   : "");
    proposal->fix =
        "read the data in the same pieces as it was written, or build it in registers and write it "
        "whole; if the compiler joined the accesses, try -fno-tree-slp-vectorize";
}

static double denormal_cycles(const Cpu *cpu, const ObservedInstruction *instruction)
{
    return instruction->denormals * cpu->core.denormal_assist;
}

static void advise_denormals(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    proposal->message = PHRASE(
        review,
        "%s of the products and quotients %s involve a denormal number, and each of those takes %u "
        "cycles more",
        phrase_percent(review, SUSPECTS_SUM(suspects, denormals) / SUSPECTS_SUM(suspects, sampled)),
        phrase_lines(review, suspects), review->run->cpu->core.denormal_assist);
    proposal->fix = "set flush-to-zero and denormals-are-zero in MXCSR, or add a tiny offset that "
                    "keeps the values normal";
}

static double popcnt_cycles(const Cpu *cpu, const ObservedInstruction *count)
{
    const Op *op = &count->op;
    bool waits = cpu->core.counts_wait && op->mnemonic == ZYDIS_MNEMONIC_POPCNT &&
                 !(op->reads & REGISTER_BIT(op->operands[0].number));
    return waits ? count->executions * cpu->timings[op->operation].latency : 0;
}

static void advise_popcnt(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    proposal->message = PHRASE(
        review,
        "on this CPU, each `popcnt` %s waits for the old value of the register that it overwrites",
        phrase_lines(review, suspects));
    proposal->fix = "clear that register with xor first, or use __builtin_popcountll, for which "
                    "the compiler does";
}

static double merge_cycles(const Cpu *cpu, const ObservedInstruction *instruction)
{
    return cpu->core.merges_upper ? instruction->merges : 0;
}

static void advise_upper(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    proposal->remedy.cleans_upper = true;
    proposal->message =
        PHRASE(review,
               "AVX code %s leaves the upper halves of the YMM registers in use, so each SSE "
               "instruction after it waits for its register's old value",
               phrase_lines(review, suspects));
    proposal->fix = "end the AVX code with vzeroupper, or compile the rest with -mavx too";
}

static double false_sharing_cycles(const Cpu *cpu, const ObservedInstruction *instruction)
{
    return instruction->access ? instruction->access->falsely_shared * cpu->memory.line_transfer
                               : 0;
}

static double true_sharing_cycles(const Cpu *cpu, const ObservedInstruction *instruction)
{
    return instruction->access ? instruction->access->truly_shared * cpu->memory.line_transfer : 0;
}

static void advise_sharing(const RunReview *review, const Suspects *suspects, Proposal *proposal)
{
    bool is_false = proposal->rule == RULE_FALSE_SHARING;
    proposal->remedy.shares_no_lines = true;
    proposal->message = PHRASE(
        review, "accesses to %s %s wait for a cache line in which another thread uses %s bytes",
        phrase_access(review, suspects->items->instruction), phrase_lines(review, suspects),
        is_false ? "other" : "the same");
    proposal->fix =
        is_false ? "give each thread's data a line of its own, by aligning it to 128 bytes"
                 : "have each thread work on a copy of its own, and combine the copies at the end";
}

static const struct {
    Rule rule;
    Reach reach;
    InstructionEdit edit;
    HazardCycles *cycles;
    HazardAdvice *advise;
} hazards[] = {
    {RULE_DIVISION, REACH_MOST, {EDIT_MULTIPLY, 3}, division_cycles, advise_division},
    {RULE_PREDICTABLE_CMOV, REACH_MOST, {EDIT_NONE}, cmov_cycles, advise_cmov},
    {RULE_FAILED_FORWARDING, REACH_MOST, {EDIT_NARROW, 1}, forwarding_cycles, advise_forwarding},
    {RULE_DENORMALS, REACH_WHOLE, {EDIT_NORMAL}, denormal_cycles, advise_denormals},
    {RULE_FALSE_DEPENDENCY, REACH_WHOLE, {EDIT_UNCHAIN}, popcnt_cycles, advise_popcnt},
    {RULE_DIRTY_UPPER, REACH_WHOLE, {EDIT_NONE}, merge_cycles, advise_upper},
    {RULE_FALSE_SHARING, REACH_WHOLE, {EDIT_NONE}, false_sharing_cycles, advise_sharing},
    {RULE_TRUE_SHARING, REACH_MOST, {EDIT_NONE}, true_sharing_cycles, advise_sharing},
};

void review_hazards(RunReview *review, const ObservedFunction *function)
{
    for (size_t i = 0; i < COUNT_OF(hazards); i++) {
        Suspects suspects = {0};
        EACH_OBSERVED(instruction, &function->own)
            suspects_add(review, &suspects, instruction,
                         hazards[i].cycles(review->run->cpu, instruction));
        if (!suspects_settle(review, &suspects))
            continue;
        Proposal proposal = suspects_proposal(review, &suspects, hazards[i].rule, hazards[i].reach,
                                              (Change){.edit = hazards[i].edit});
        hazards[i].advise(review, &suspects, &proposal);
        review_propose(review, proposal);
    }
}
