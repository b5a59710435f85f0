/* Inner loops that could take fewer or shorter iterations. */
#include "explain/run/review.h"

#include <math.h>

enum { LONGEST_SIMPLE = 40 /* instructions */, VECTOR_BYTES = 16 };

/* What an iteration usually does. */
typedef struct {
    const ObservedInstruction *walker; /* the access that shows how it moves; or NULL */
    int streams, stream_stores;        /* accesses to one element after another */
    int lookups, other_stores;
    int tests;      /* conditional jumps that depend on loaded data */
    int forks;      /* conditional jumps that often go either way within the loop */
    int arithmetic; /* on loaded data */
    double stores;  /* in the mean, with those of its calls, but not of the stack */
    bool is_packed, is_forwarded, has_recurrence;
    double cycles; /* with its calls */
} LoopTraits;

static bool is_usual(const ObservedLoop *loop, const ObservedInstruction *member)
{
    return member->sampled >= 0.4 * loop->header->sampled;
}

static void survey_access(const RunReview *review, const ObservedInstruction *member,
                          LoopTraits *survey)
{
    const Op *op = &member->op;
    double stride = fabs(observed_stride(member, 0.6));
    if (stride == 0 || op->base == RSP)
        return;
    survey->is_packed |= op->size > sizeof(uint64_t);
    survey->is_forwarded |= observed_rate(member, member->access->forwarded) > 0.1;
    if (stride == op->size)
        ++*(op->stores ? &survey->stream_stores : &survey->streams);
    else
        ++*(op->stores ? &survey->other_stores : &survey->lookups);
    bool moves = isfinite(stride) || (op->loads && review_is_chased(review, member));
    if (moves && (!survey->walker || (op->loads && !survey->walker->op.loads)))
        survey->walker = member;
}

static bool is_fork(const ObservedLoop *loop, const ObservedInstruction *branch)
{
    double taken = observed_taken_rate(branch);
    for (size_t i = 0; i < branch->targets.count; i++)
        if (!observed_loop_holds(loop, branch->targets.items[i].to))
            return false;
    return taken > 0.1 && taken < 0.9;
}

static uint64_t operands_of(const Op *op)
{
    return op->reads |
           (op->loads || op->stores ? 0 : REGISTER_BIT(op->base) | REGISTER_BIT(op->index));
}

static bool accumulates(const Op *op)
{
    return op->operation == OPERATION_FLOAT_ADD || op->operation == OPERATION_FLOAT_COMPARE ||
           op->operation == OPERATION_MULTIPLY_ADD || op->operation == OPERATION_FLOAT_MULTIPLY;
}

/* Whether a register carries data from each iteration into the next, other than as a sum that
 * nothing else reads. */
static bool is_recurrence(const ObservedLoop *loop, uint64_t carrier)
{
    uint64_t from_carrier = carrier, from_data = 0;
    int readers = 0;
    bool sums = true;
    EACH_OBSERVED(member, &loop->body) {
        const Op *op = &member->op;
        if (!is_usual(loop, member))
            continue;
        bool reads = operands_of(op) & from_carrier & ~REGISTER_BIT(NO_REGISTER);
        readers += reads;
        sums &=
            !reads || (op->writes & carrier && (op->operation == OPERATION_ALU || accumulates(op)));
        from_carrier = reads ? from_carrier | op->writes : from_carrier & ~op->writes;
        from_data = op->loads || operands_of(op) & from_data ? from_data | op->writes
                                                             : from_data & ~op->writes;
    }
    return from_carrier & from_data & carrier && !(sums && readers == 1);
}

static LoopTraits survey_loop(const RunReview *review, const ObservedLoop *loop)
{
    LoopTraits survey = {.cycles = loop->cycles};
    uint64_t from_data = 0, written = 0;
    EACH_OBSERVED(member, &loop->body) {
        const Op *op = &member->op;
        survey.cycles += member->call ? member->call->cycles : 0;
        survey.stores += ((op->stores && op->base != RSP) * member->sampled +
                          (member->call ? member->call->stores : 0)) /
                         loop->header->sampled;
        if (!is_usual(loop, member))
            continue;
        if (member->access && op->size > 0)
            survey_access(review, member, &survey);
        if (op_is_conditional_jump(op)) {
            const ObservedInstruction *feeder = observed_feeder(review->run, member);
            survey.tests += (feeder && observed_loop_holds(loop, feeder)) || loop->calls > 0.5;
            survey.forks += is_fork(loop, member);
        }
        survey.forks += op_is_indirect(op) && !op_calls(op) ? 2 : 0;
        bool uses_data = op->loads || operands_of(op) & from_data;
        bool has_result = op->writes & ~REGISTER_BIT(FLAGS) || op->stores;
        survey.arithmetic += has_result && !op_is_copy(op) &&
                             (uses_data || !(op->operation == OPERATION_LEA ||
                                             op->operands[1].kind == OPERAND_NUMBER));
        from_data = uses_data ? from_data | op->writes : from_data & ~op->writes;
        written |= op->writes;
    }
    for (; written && loop->instructions <= LONGEST_SIMPLE; written &= written - 1)
        survey.has_recurrence |= is_recurrence(loop, written & -written);
    return survey;
}

static const char *describe_trips(const RunReview *review, const ObservedLoop *loop,
                                  const LoopTraits *survey)
{
    return PHRASE(
        review,
        "this loop takes %s of the run, with %s iterations at a time and %.0f instructions in each",
        phrase_share(review, survey->cycles),
        isinf(loop->trips) ? "many"
        : loop->trips < 10 ? PHRASE(review, "%.1f", loop->trips)
                           : phrase_count(review, loop->trips),
        loop->instructions);
}

static bool review_search(RunReview *review, const ObservedLoop *loop, const LoopTraits *survey)
{
    enum { NODE_BYTES = 64, LOOK_UP = 20 /* micro-ops */, FEWEST_SEARCHES = 50 };
    const ObservedInstruction *walker = survey->walker;
    double stride = fabs(observed_stride(walker, 0.6));
    bool is_linked =
        review_is_chased(review, walker) && observed_feeder(review->run, walker)->loop == loop;
    if (survey->stores > 0.1 || survey->tests == 0 || survey->forks > 1 || loop->trips < 5 ||
        loop->header->executions < FEWEST_SEARCHES * loop->trips ||
        loop->instructions > LONGEST_SIMPLE / 2.0 ||
        (!is_linked && !(isfinite(stride) && stride >= sizeof(uint32_t))) || survey->arithmetic > 3)
        return false;
    bool covers = 16 * loop->trips * (is_linked ? NODE_BYTES : stride) >= walker->access->footprint;
    bool only_follows = is_linked && survey->tests == 1 && survey->lookups + survey->streams == 1;
    if (!covers && (!is_linked || walker->site->is_borrowed))
        return false;
    review_propose(
        review,
        (Proposal){
            RULE_LINEAR_SEARCH,
            covers ? REACH_MOST : REACH_SOME,
            walker->site,
            survey->cycles,
            PHRASE(review, "%s; it only reads and compares, and %s %s",
                   describe_trips(review, loop, survey),
                   covers ? "keeps going through the same items of" : "follows long chains of",
                   phrase_access(review, walker)),
            only_follows ? "keep a pointer to the last node, a count or an array of the nodes, in "
                           "place of walking the list"
            : covers     ? "keep an index that gives the answer: a hash table or a table by key, a "
                           "sorted array with a binary search, or the last answer"
                     : "shorten the chains: if they are a hash table's, give it more buckets or a "
                       "better hash",
            {.loop = loop, .keeps_every = UINT32_MAX, .stand_in = {LOOK_UP}}});
    return true;
}

static bool review_elements(RunReview *review, const ObservedLoop *loop, const LoopTraits *survey)
{
    const ObservedInstruction *walker = survey->walker;
    bool scans = survey->tests > 0, computes = survey->arithmetic > 0 && !scans;
    if (survey->is_packed || survey->is_forwarded || survey->has_recurrence || survey->forks > 0 ||
        survey->other_stores > 0 || loop->calls > 0.05 || loop->instructions > LONGEST_SIMPLE ||
        fabs(observed_stride(walker, 0.6)) != walker->op.size || (survey->lookups > 0 && !scans) ||
        (computes && survey->streams == 0) || loop->trips < (computes ? 12 : 6) ||
        (scans && walker->op.size > 2))
        return false;
    const char *fix =
        computes ? "have the compiler vectorize it: mark the pointers restrict, use a size_t "
                   "index, and compile it with -O3; a floating-point sum needs several accumulators"
        : !scans ? "call memcpy or memset, or move 16 bytes at a time"
        : survey->stream_stores > 0
            ? "find the end of the ordinary run first, with memchr or by testing 16 bytes at a "
              "time with SSE2, and copy it with memcpy"
        : survey->streams > 1
            ? "compare 8 bytes at a time with xor, and find the first difference with "
              "__builtin_ctzll"
            : "call memchr if one value ends it, or else test 16 bytes at a time with SSE2";
    uint32_t lanes = VECTOR_BYTES / walker->op.size;
    review_propose(
        review,
        (Proposal){RULE_NOT_VECTORIZED,
                   survey->lookups > 0 ? REACH_HALF : REACH_MOST,
                   walker->site,
                   survey->cycles,
                   PHRASE(review, "%s; it %s %s %s at a time", describe_trips(review, loop, survey),
                          computes ? "works through"
                          : scans  ? (survey->stream_stores > 0 ? "tests and copies" : "scans")
                          : survey->streams > 0 ? "copies"
                                                : "fills",
                          phrase_access(review, walker),
                          text_bytes(review->arena, walker->op.size)),
                   fix,
                   {.loop = loop,
                    .keeps_every = lanes > 4 ? lanes / 2 : lanes,
                    .stand_in = {10, 0, true}}});
    return true;
}

/* A chain with a load, a division or a conditional move in it is another rule's. */
static void review_chain(RunReview *review, const ObservedLoop *loop, const LoopTraits *survey)
{
    Suspects chain = {0};
    double mispredicts = 0;
    bool is_reduction = true, is_plain = true;
    EACH_OBSERVED(member, &loop->body) {
        const Op *op = &member->op;
        mispredicts += member->mispredicts;
        if (member->critical_cycles < 0.3 * loop->header->sampled)
            continue;
        suspects_add(review, &chain, member, member->critical_cycles);
        is_reduction &= accumulates(op) && op->operation == chain.items->instruction->op.operation;
        is_plain &= !op_divides(op) && op->category != ZYDIS_CATEGORY_CMOV &&
                    (!op->loads || accumulates(op) || survey->is_forwarded);
    }
    double cycles = chain.cycles / loop->header->sampled;
    if (!is_plain || cycles < 2.5 || chain.cycles < 0.6 * loop->cycles || loop->trips < 16 ||
        loop->calls > 0.05 || mispredicts > 0.02 * loop->header->sampled ||
        !suspects_settle(review, &chain))
        return;
    Rule rule = survey->is_forwarded ? RULE_STORE_LOAD_CHAIN
                : is_reduction       ? RULE_REDUCTION_CHAIN
                                     : RULE_RECURRENCE;
    Proposal proposal = suspects_proposal(review, &chain, rule,
                                          rule == RULE_STORE_LOAD_CHAIN ? REACH_HALF : REACH_WHOLE,
                                          (Change){.edit = {survey->is_forwarded ? EDIT_IN_REGISTER
                                                            : is_reduction       ? EDIT_UNCHAIN
                                                                                 : EDIT_HASTEN}});
    proposal.message =
        PHRASE(review, "%s; each waits %.1f cycles for the %s of the one before, %s",
               describe_trips(review, loop, survey), cycles,
               survey->is_forwarded ? "store" : "result", phrase_lines(review, &chain));
    proposal.fix =
        survey->is_forwarded ? "carry the value in a local variable; for counts of equal keys, use "
                               "several tables and add them up"
        : is_reduction
            ? "use four accumulators and combine them at the end, which changes the rounding"
            : "take several steps at once, as by a wider digit or with constants worked out "
              "beforehand, or interleave independent sequences";
    review_propose(review, proposal);
}

void review_loop(RunReview *review, const ObservedLoop *loop)
{
    if (loop->header->sampled == 0)
        return;
    EACH_OBSERVED(member, &loop->body)
        if (!member->own)
            return;
    LoopTraits survey = survey_loop(review, loop);
    if (!review_matters(review, survey.cycles) ||
        (survey.walker && review_search(review, loop, &survey)))
        return;
    if (!survey.walker || !review_elements(review, loop, &survey))
        review_chain(review, loop, &survey);
}
