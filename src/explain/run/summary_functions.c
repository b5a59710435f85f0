#include "explain/run/summary.h"

#include "records/function_names.h"

#include <math.h>
#include <string.h>

static const double least_instruction = 0.001, least_limited = 0.01; /* of the run */

FunctionResult *summary_find_function(const Result *result, const ProfileFunction *function)
{
    for (FunctionResult *each = result->functions.items;
         each < result->functions.items + result->functions.count; each++)
        if (each->line == function->line && strcmp(each->name, function->name) == 0 &&
            strcmp(each->file, function->file) == 0)
            return each;
    return NULL;
}

static void add_access(const ObservedInstruction *instruction, double *of)
{
    const ObservedAccess *access = instruction->access;
    of[FACT_STRIDE] = observed_stride(instruction, 0.5);
    of[FACT_FOOTPRINT] = access->footprint;
    for (int level = HIT_L1; level <= HIT_DRAM; level++)
        of[FACT_L1 + level] = access->levels[level] / access->count;
    of[FACT_TLB_MISSES] = access->tlb_misses / access->count;
    of[FACT_PAGE_WALKS] = access->page_walks / access->count;
    of[FACT_FAILED_FORWARDS] = access->failed_forwards / access->count;
}

static void add_values(const ObservedInstruction *instruction, double *of)
{
    const ObservedValue *value = instruction->values;
    Commonest usual = tally_commonest(&value->values);
    if (instruction->op.category == ZYDIS_CATEGORY_CMOV)
        of[FACT_TAKEN] = observed_rate(instruction, value->small_sum);
    of[FACT_RECURS] = observed_rate(instruction, value->repeats);
    if (op_divides(&instruction->op) && usual.share >= 0.5 && usual.value > 0 &&
        usual.value < KEPT_VALUE_LIMIT)
        of[FACT_DIVISOR] = (double)usual.value;
}

static const char *target_of(const RunReview *review, const ObservedInstruction *instruction)
{
    const ObservedInstruction *callee = observed_usual_target(instruction).to;
    if (instruction->call)
        return instruction->call->name ? instruction->call->name
               : callee                ? name_shorten(review->arena, callee->holder->name)
                                       : NULL;
    return instruction->access && instruction->op.size > 0
               ? observed_field(review->run, instruction)->name
               : NULL;
}

static InstructionFacts facts_of(Arena *arena, const RunReview *review,
                                 const ObservedInstruction *instruction)
{
    const Op *op = &instruction->op;
    const char *target = target_of(review, instruction);
    InstructionFacts facts = {
        op->address, profile_own_line(review->run->profile, instruction->site).line,
        ZydisMnemonicGetString(op->mnemonic), target ? arena_string(arena, target) : NULL};
    double *of = facts.of;
    for (InstructionFact fact = 0; fact < FACT_COUNT; fact++)
        of[fact] = NAN;
    of[FACT_EXECUTIONS] = instruction->executions;
    of[FACT_CYCLES] = instruction->cycles;
    of[FACT_CRITICAL_CYCLES] = instruction->critical_cycles;
    of[FACT_CALL_CYCLES] =
        instruction->call ? fmin(fmax(instruction->call->cycles, instruction->call->library_cycles),
                                 review->run->cycles)
                          : NAN;
    of[FACT_TRIPS] = instruction->loop && instruction->loop->header == instruction
                         ? instruction->loop->trips
                         : NAN;
    of[FACT_MISPREDICTS] =
        op_branches(op) ? observed_rate(instruction, instruction->mispredicts) : NAN;
    of[FACT_TAKEN] = op_is_conditional_jump(op) ? observed_taken_rate(instruction) : NAN;
    if (instruction->access && op->size > 0)
        add_access(instruction, of);
    if (instruction->values)
        add_values(instruction, of);
    return facts;
}

/* The largest of the ways in which it costs. A header stands for its loop. */
static double importance(const RunReview *review, const ObservedInstruction *instruction)
{
    const ObservedLoop *loop = instruction->loop;
    double cycles = fmax(fmax(instruction->cycles, instruction->critical_cycles),
                         instruction->mispredicts * review_mispredict_cycles(review));
    cycles = fmax(cycles, instruction->call ? instruction->call->library_cycles : 0);
    return fmax(cycles, loop && loop->header == instruction ? loop->cycles : 0);
}

static const char *describe_mispredicts(const RunReview *review, const ObservedFunction *function)
{
    const ObservedInstruction *worst = function->own.items[0];
    double count = 0;
    EACH_OBSERVED(instruction, &function->own) {
        worst = instruction->mispredicts > worst->mispredicts ? instruction : worst;
        count += instruction->mispredicts;
    }
    return observed_rate(worst, worst->mispredicts) >= 0.01
               ? PHRASE(review,
                        "mispredicts; %s of them are on line %d, which has %.0f in each 100 "
                        "executions",
                        phrase_percent(review, worst->mispredicts / count),
                        profile_own_line(review->run->profile, worst->site).line,
                        100 * observed_rate(worst, worst->mispredicts))
               : "mispredicts of the calls and jumps that lead to it";
}

static const char *describe_waits(const RunReview *review, const ObservedFunction *function)
{
    const ObservedInstruction *worst = NULL;
    EACH_OBSERVED(instruction, &function->own)
        if (instruction->access && (!worst || instruction->memory_cycles > worst->memory_cycles))
            worst = instruction;
    if (!worst)
        return "waiting for memory";
    if (worst->access->miss_cycles < worst->memory_cycles / 4)
        return PHRASE(review, "the latency of loads that hit L1, most of all of %s on line %d",
                      phrase_access(review, worst),
                      profile_own_line(review->run->profile, worst->site).line);
    return PHRASE(
        review,
        "waiting for memory, most of all for %s on line %d, where %s of the accesses miss L1",
        phrase_access(review, worst), profile_own_line(review->run->profile, worst->site).line,
        phrase_percent(review, 1 - worst->access->levels[HIT_L1] / worst->access->count));
}

static const char *describe_fetching(const RunReview *review, const ObservedFunction *function)
{
    double all = 0, taken = 0, decoded = 0;
    EACH_OBSERVED(instruction, &function->own) {
        all += instruction->sampled;
        decoded += instruction->decodes;
        if (op_branches(&instruction->op))
            taken +=
                instruction->sampled *
                (op_is_conditional_jump(&instruction->op) ? observed_taken_rate(instruction) : 1);
    }
    if (decoded > all / 5)
        return PHRASE(review, "decoding, since %s of its instructions miss the micro-op cache",
                      phrase_percent(review, decoded / all));
    return taken > 0
               ? PHRASE(review,
                        "fetching, which starts anew after a taken branch every %.0f instructions",
                        all / taken)
               : "fetching, which starts anew after the taken branches around it";
}

static const char *describe_limit(const RunReview *review, const ObservedFunction *function,
                                  const FunctionResult *listed)
{
    const Shares *shares = &listed->shares;
    double core = shares->of[SHARE_BACK_END] - shares->memory;
    double worst = fmax(fmax(shares->of[SHARE_BAD_SPECULATION], shares->of[SHARE_FRONT_END]),
                        fmax(shares->memory, core));
    if (listed->kernel_cycles > listed->cycles)
        return "the kernel's work for its system calls and page faults";
    if (worst < shares->of[SHARE_RETIRING] / 2)
        return PHRASE(review, "the number of its instructions, of which it retires %.1f a cycle",
                      (double)listed->instructions / (double)listed->cycles);
    if (worst == shares->of[SHARE_BAD_SPECULATION])
        return describe_mispredicts(review, function);
    if (worst == shares->memory)
        return describe_waits(review, function);
    return worst == core ? "waiting for results and for execution ports"
                         : describe_fetching(review, function);
}

void summary_add_functions(Arena *arena, const RunReview *review, Result *result)
{
    const ObservedRun *run = review->run;
    for (size_t i = 0; i < run->profile->functions.count; i++) {
        const ObservedFunction *function = &run->functions[i];
        FunctionResult *listed =
            function->cycles >= least_instruction * run->cycles
                ? summary_find_function(result, &run->profile->functions.items[i])
                : NULL;
        if (!listed)
            continue;
        EACH_OBSERVED(instruction, &function->own)
            if (instruction->samples > 0 &&
                importance(review, instruction) >= least_instruction * run->cycles)
                LIST_PUSH(arena, &listed->facts, facts_of(arena, review, instruction));
        if (listed->findings.count == 0 &&
            (double)(listed->cycles + listed->kernel_cycles) >= least_limited * run->cycles)
            listed->limit = arena_string(arena, describe_limit(review, function, listed));
    }
}
