/* Hot code that is laid out so that the front end cannot keep up. */
#include "explain/run/review.h"

#include "base/text.h"
#include "pipeline/block.h"

#include <math.h>

/* Whether its usual target could follow it. A loop must still jump back. */
static bool could_fall_through(const ObservedInstruction *jump)
{
    ObservedEdge edge = observed_usual_target(jump);
    const Op *op = &jump->op;
    if (!edge.to || edge.to == jump->next || op_calls(op) || op_is_indirect(op) ||
        edge.to->holder != jump->holder)
        return false;
    bool closes_loop = edge.to->number <= jump->number && jump->loop && edge.to->loop == jump->loop;
    return !closes_loop && observed_rate(jump, edge.count) >= 0.75 &&
           edge.count >= 0.6 * edge.to->sampled;
}

static Change straighten(const ObservedInstruction *jump)
{
    return (Change){jump, {op_is_conditional_jump(&jump->op) ? EDIT_INVERT : EDIT_DROP}};
}

void review_layout(RunReview *review, const ObservedFunction *function)
{
    Suspects jumps = {0};
    EACH_OBSERVED(jump, &function->own)
        if (could_fall_through(jump) && !jump->site->is_borrowed)
            suspects_add(review, &jumps, jump,
                         jump->executions * review->run->cpu->fetch.taken_branch_spacing);
    if (!suspects_settle(review, &jumps))
        return;
    Proposal proposal = {RULE_TAKEN_BRANCHES,
                         REACH_MOST,
                         jumps.items->instruction->site,
                         jumps.cycles,
                         PHRASE(review,
                                "the usual path jumps %s times %s, over code that seldom runs, and "
                                "each taken branch ends a cycle's fetching",
                                phrase_count(review, SUSPECTS_SUM(&jumps, executions)),
                                phrase_lines(review, &jumps)),
                         "tell the compiler which way is usual, with __builtin_expect or a "
                         "profile, or move the rare code to a cold function"};
    EACH_SUSPECT(jump, &jumps)
        remedy_add(review, &proposal.remedy, straighten(jump->instruction));
    review_propose(review, proposal);
}

/* The bytes of the cache lines that hold the instructions which run once in 20,000 or more often.
 */
static double hot_code_size(const ObservedRun *run, double executions)
{
    uint64_t last = 0, lines = 0;
    EACH_OBSERVED(instruction, &run->instructions) {
        if (instruction->executions < executions / 20000)
            continue;
        lines += instruction->op.address >> LINE_BITS != last;
        last = instruction->op.address >> LINE_BITS;
    }
    return (double)lines * LINE_SIZE;
}

/* Executions of own code, and how many of them came from the decoders. */
typedef struct {
    double executions, decodes;
} Decodes;

/* Simple arithmetic is fused with the conditional jump after it. */
static bool meets_erratum(const ObservedInstruction *instruction)
{
    const Op *op = &instruction->op, *first = op;
    if (op_is_conditional_jump(op) && instruction->previous &&
        text_matches(ZydisMnemonicGetString(instruction->previous->op.mnemonic),
                     "cmp test add sub and inc dec"))
        first = &instruction->previous->op;
    return op_branches(op) && (first->address ^ (op->address + op->length)) >> WINDOW_BITS;
}

/* Whether a jump in its cache line keeps all that line out of the micro-op cache. */
static bool is_barred(const ObservedRun *run, const ObservedInstruction *instruction)
{
    if (!run->cpu->fetch.has_jump_erratum)
        return false;
    ObservedInstruction *const *all = run->instructions.items;
    uint64_t line = instruction->op.address >> LINE_BITS;
    size_t at = instruction->number;
    while (at > 0 && all[at - 1]->op.address >> LINE_BITS == line)
        at--;
    for (; at < run->instructions.count && all[at]->op.address >> LINE_BITS == line; at++)
        if (meets_erratum(all[at]))
            return true;
    return false;
}

/* A proposal for the whole program goes on the function that suffers most. */
typedef struct {
    Proposal proposal;
    Decodes all;
    double most;
} DecodingCause;

static void add_function(const RunReview *review, const ObservedFunction *function, Decodes own,
                         DecodingCause *cause)
{
    cause->all.executions += own.executions;
    cause->all.decodes += own.decodes;
    if (own.decodes > cause->most && review_matters(review, function->cycles / 2)) {
        cause->most = own.decodes;
        cause->proposal.site = function->held.items[0]->site;
    }
}

static void propose_profile(RunReview *review, DecodingCause *size, double decodes, double all)
{
    size->proposal.message = PHRASE(
        review,
        "%s of the run's instructions are own code that misses the micro-op cache, most of all in "
        "this function; the hot code is spread over %s, with rare code in between",
        phrase_percent(review, decodes / all),
        text_bytes(review->arena, hot_code_size(review->run, all)));
    size->proposal.fix = "build with -fprofile-generate, run a typical input, and build again with "
                         "-fprofile-use, which packs the hot paths together";
    review_propose(review, size->proposal);
}

static void propose_padding(RunReview *review, DecodingCause *erratum, double all)
{
    erratum->proposal.message = PHRASE(
        review,
        "%s of the run's instructions lie near a jump that crosses or ends at a 32-byte boundary, "
        "most of all in this function; Skylake and its derivatives keep such code out of the "
        "micro-op cache, and other CPUs gain nothing from the fix",
        phrase_percent(review, erratum->all.executions / all));
    erratum->proposal.fix = "compile with -Wa,-mbranches-within-32B-boundaries, or with Clang "
                            "-mbranches-within-32B-boundaries";
    review_propose(review, erratum->proposal);
}

/* Code that the erratum bars would otherwise miss the micro-op cache as often as the rest. */
void review_decoding(RunReview *review)
{
    enum { ALWAYS_FITS = 6 << 10 /* bytes of code */ };
    const ObservedRun *run = review->run;
    DecodingCause size = {{RULE_LARGE_CODE, REACH_HALF, NULL, run->cycles / 5,
                           .remedy.fetches_at_once = true, .is_on_name = true}};
    DecodingCause erratum = {
        {RULE_JUMP_ERRATUM, REACH_MOST, NULL, run->cycles / 5, .is_on_name = true}};
    double all = 0;
    for (const ObservedFunction *function = run->functions;
         function < run->functions + run->profile->functions.count; function++) {
        Decodes cacheable = {0}, barred = {0}, *kind = &cacheable;
        EACH_OBSERVED(instruction, &function->held) {
            all += instruction->sampled;
            if (instruction->own && could_fall_through(instruction))
                remedy_add(review, &size.proposal.remedy, straighten(instruction));
            if (!instruction->holder->is_own)
                continue;
            /* The decoders go on until a branch. */
            if (!instruction->previous || op_branches(&instruction->previous->op))
                kind = &cacheable;
            kind = is_barred(run, instruction) ? &barred : kind;
            kind->executions += instruction->sampled;
            kind->decodes += instruction->decodes;
            if (kind == &barred)
                remedy_add(review, &erratum.proposal.remedy,
                           (Change){instruction, .outcomes = OUTCOME_DECODED});
        }
        add_function(review, function, cacheable, &size);
        add_function(review, function, barred, &erratum);
    }
    double miss_rate = size.all.decodes / fmax(size.all.executions, 1);
    double for_size = size.all.decodes + miss_rate * erratum.all.decodes;
    if (size.proposal.site && for_size >= 0.04 * all && hot_code_size(run, all) >= ALWAYS_FITS) {
        size.proposal.spared = 1 - for_size / (size.all.decodes + erratum.all.decodes);
        propose_profile(review, &size, for_size, all);
    }
    erratum.proposal.spared = miss_rate;
    if (erratum.proposal.site)
        propose_padding(review, &erratum, all);
}
