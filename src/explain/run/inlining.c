/* Short own functions whose calls cost much of their time. */
#include "explain/run/review.h"

#include "binary/debug.h"

#include <math.h>
#include <string.h>

enum { LONGEST_BODY = 90 /* instructions in a call */, FEWEST_FOR_LTO = 3, NAMED_CALLEES = 5 };

/* The calls of one function. Each suspect's cycles are its number of calls. */
typedef struct {
    const ObservedInstruction *entry;
    Suspects callers;
    double across_files, through_stubs, through_pointers, recursive;
    Remedy remedy;
    double bound;
} Callee;

static const char *unit_of(const RunReview *review, const ObservedInstruction *instruction)
{
    DebugInfo *debug =
        binary_debug(profile_binary(review->run->profile, instruction->site->object));
    return PHRASE(review, "%s", debug ? debug_unit(debug, instruction->op.address).file : "");
}

static void drop(const RunReview *review, Callee *callee, const ObservedInstruction *instruction,
                 double executions)
{
    remedy_add(review, &callee->remedy, (Change){instruction, {EDIT_DROP}});
    callee->bound += executions * (op_branches(&instruction->op) ? 2 : 0.5);
}

/* A stub is one jump. */
static const ObservedInstruction *stub_jump(const ObservedInstruction *entry)
{
    const ObservedInstruction *jump = observed_past_nop(entry);
    return !entry->holder->is_own && op_is_indirect(&jump->op) && !op_calls(&jump->op) ? jump
                                                                                       : NULL;
}

static void add_call(const RunReview *review, Callee *callees, const ObservedInstruction *call)
{
    ObservedEdge edge = observed_usual_target(call);
    const ObservedInstruction *stub = edge.to ? stub_jump(edge.to) : NULL;
    const ObservedInstruction *entry = stub ? observed_usual_target(stub).to : edge.to;
    if (!entry || !entry->holder->is_own || observed_rate(call, edge.count) < 0.9)
        return;
    Callee *callee =
        &callees[observed_function(review->run, entry->holder) - review->run->functions];
    callee->entry =
        callee->entry && callee->entry->executions > entry->executions ? callee->entry : entry;
    suspects_add(review, &callee->callers, call, call->executions);
    drop(review, callee, call, call->executions);
    const Op *before = call->previous ? &call->previous->op : NULL;
    if (before && op_is_copy(before) && !before->loads && !before->stores)
        drop(review, callee, call->previous, call->executions);
    if (stub)
        drop(review, callee, stub, call->executions);
    if (entry->holder == call->holder)
        callee->recursive += call->executions;
    else if (stub || (op_is_indirect(&call->op) && call->call && call->call->name))
        callee->through_stubs += call->executions;
    else if (op_is_indirect(&call->op))
        callee->through_pointers += call->executions;
    else if (strcmp(unit_of(review, call), unit_of(review, entry)) != 0)
        callee->across_files += call->executions;
}

static bool is_frame_work(const Op *op)
{
    return op->category == ZYDIS_CATEGORY_PUSH || op->category == ZYDIS_CATEGORY_POP ||
           op->category == ZYDIS_CATEGORY_RET || op->mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
           (op->operands[0].kind == OPERAND_REGISTER && op->operands[0].number == RSP);
}

static const char *describe_callers(const RunReview *review, Callee *callee)
{
    double calls = callee->callers.cycles, scale = review->run->cycles / calls;
    Suspects callers = {0};
    EACH_SUSPECT(caller, &callee->callers)
        suspects_add(review, &callers, caller->instruction, caller->cycles * scale);
    suspects_settle(review, &callers);
    StringList places = {0};
    double named = 0;
    EACH_SUSPECT(caller, &callers) {
        const char *place = phrase_place(review, caller->instruction->site);
        if (places.count == 3 && !strings_contain(&places, place))
            break;
        strings_add_once(review->arena, &places, place);
        named += caller->cycles / scale;
    }
    return PHRASE(review, "%s of the calls are from %s", phrase_percent(review, named / calls),
                  phrase_list(review, &places));
}

static const char *choose_fix(const Callee *callee)
{
    double half = callee->callers.cycles / 2;
    if (callee->recursive > half / 2)
        return "it is recursive and most calls are short, so handle the simple cases inline before "
               "each call, or loop with a stack of your own";
    if (callee->through_pointers > half)
        return "the calls go through a pointer that nearly always leads here, so test for this "
               "function and call it "
               "directly, where it can be inlined";
    if (callee->through_stubs > half)
        return "the calls go through the PLT, so define it as static inline in a header, or link "
               "statically with -flto";
    if (callee->across_files > half)
        return "its callers are in other files, so move it, or its usual path, to a header as "
               "static inline";
    return "mark it always_inline; if it is large, inline only its usual path, and move the rest "
           "to a function of its own";
}

/* Returns whether it is short. */
static bool review_callee(RunReview *review, Callee *callee)
{
    const ObservedFunction *function = observed_function(review->run, callee->entry->holder);
    double instructions = 0, overhead = 0, calls = callee->callers.cycles;
    double part = fmin(calls / callee->entry->executions, 1);
    EACH_OBSERVED(instruction, &function->held) {
        instructions += instruction->executions / callee->entry->executions;
        if (!is_frame_work(&instruction->op))
            continue;
        overhead += instruction->executions / callee->entry->executions;
        drop(review, callee, instruction, part * instruction->executions);
    }
    if (instructions > LONGEST_BODY || part < 0.5)
        return false;
    if (review_matters(review, callee->bound))
        review_propose(review,
                       (Proposal){RULE_CALL_OVERHEAD,
                                  callee->through_pointers > calls / 2 ? REACH_HALF : REACH_MOST,
                                  callee->entry->site, callee->bound,
                                  PHRASE(review,
                                         "%s is called %s times and runs %.0f instructions each "
                                         "time; entering and leaving it take %.0f; %s",
                                         phrase_function(review, callee->entry->holder),
                                         phrase_count(review, calls), instructions, overhead + 1,
                                         describe_callers(review, callee)),
                                  choose_fix(callee), callee->remedy, .is_on_name = true});
    return true;
}

static void propose_lto(RunReview *review, Callee **across, size_t count)
{
    Proposal proposal = {RULE_MISSED_INLINING, REACH_MOST, .is_on_name = true};
    StringList names = {0};
    double calls = 0, through_stubs = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t other = i + 1; other < count; other++)
            if (across[other]->bound > across[i]->bound) {
                Callee *larger = across[other];
                across[other] = across[i];
                across[i] = larger;
            }
        for (size_t j = 0; j < across[i]->remedy.changes.count; j++)
            remedy_add(review, &proposal.remedy, across[i]->remedy.changes.items[j]);
        if (i < NAMED_CALLEES)
            LIST_PUSH(review->arena, &names, phrase_function(review, across[i]->entry->holder));
        proposal.bound += across[i]->bound;
        calls += across[i]->callers.cycles;
        through_stubs += across[i]->through_stubs;
    }
    proposal.site = across[0]->entry->site;
    proposal.message = PHRASE(review,
                              "%zu short functions are called %s times from other files, where the "
                              "compiler cannot inline them; the costliest are %s",
                              count, phrase_count(review, calls), phrase_list(review, &names));
    proposal.fix = through_stubs > calls / 2
                       ? "link the library statically, and compile and link with -flto; or build "
                         "it with -flto and -fno-semantic-interposition"
                       : "compile and link with -flto, or build the files as one";
    review_propose(review, proposal);
}

void review_inlining(RunReview *review)
{
    const ObservedRun *run = review->run;
    size_t count = run->profile->functions.count, across_count = 0;
    Callee *callees = ARENA_NEW(review->arena, Callee, count),
           **across = ARENA_NEW(review->arena, Callee *, count);
    EACH_OBSERVED(instruction, &run->instructions)
        if (instruction->own && op_calls(&instruction->op) && instruction->executions > 0)
            add_call(review, callees, instruction);
    for (Callee *callee = callees; callee < callees + count; callee++)
        if (callee->entry && callee->entry->executions > 0 && review_callee(review, callee) &&
            callee->across_files + callee->through_stubs > callee->callers.cycles / 2 &&
            review_matters(review, 10 * callee->bound))
            across[across_count++] = callee;
    if (across_count >= FEWEST_FOR_LTO)
        propose_lto(review, across, across_count);
}
