/* Mispredicted branches that the code around them could do without. One whose two ways are long and
 * unlike has no such fix, and gets no finding. */
#include "explain/run/review.h"

#include <math.h>

enum { LONGEST_ARM = 12, LONGEST_TEST = 4, LONGEST_HALVING = 40 /* trips */ };

/* Of its executions. With fewer mispredicts, waiting for the condition every time costs more. */
static const double least_for_select = 0.1;

typedef enum {
    SHAPE_SELECT,
    SHAPE_STORE,
    SHAPE_SEARCH,
    SHAPE_LADDER,
    SHAPE_CHAIN,
    SHAPE_EXIT,
    SHAPE_POINTER,
    SHAPE_COUNT
} BranchShape;

/* The straight path that one way out of a branch takes. */
typedef struct {
    const ObservedInstruction *items[LONGEST_ARM + 1];
    size_t count;
} Arm;

static Arm follow_arm(const ObservedInstruction *at)
{
    Arm arm = {0};
    while (at && arm.count < COUNT_OF(arm.items)) {
        bool jumps = at->op.category == ZYDIS_CATEGORY_UNCOND_BR && !op_is_indirect(&at->op);
        arm.items[arm.count++] = at;
        at = jumps ? observed_usual_target(at).to : op_branches(&at->op) ? NULL : at->next;
    }
    return arm;
}

static bool have_common_target(const ObservedInstruction *a, const ObservedInstruction *b)
{
    for (size_t i = 0; i < a->targets.count; i++)
        for (size_t j = 0; j < b->targets.count; j++)
            if (a->targets.items[i].to == b->targets.items[j].to)
                return true;
    return false;
}

/* Cuts the arms where they meet. A compiler may give each its own copy of the test that follows. */
static bool find_arms(const ObservedInstruction *branch, Arm arms[2])
{
    if (branch->targets.count != 2)
        return false;
    for (int i = 0; i < 2; i++)
        arms[i] = follow_arm(branch->targets.items[i].to);
    for (size_t i = 0; i < arms[0].count; i++)
        for (size_t j = 0; j < arms[1].count; j++) {
            const ObservedInstruction *a = arms[0].items[i], *b = arms[1].items[j];
            bool are_copies = a->previous && b->previous && op_is_conditional_jump(&a->op) &&
                              op_is_conditional_jump(&b->op) && a->site->line == b->site->line &&
                              a->site->line > 0 && a != branch && b != branch;
            if (a == b || are_copies) {
                arms[0].count = i;
                arms[1].count = j;
                return true;
            }
        }
    return false;
}

static bool arms_have(const Arm arms[2], bool (*test)(const Op *))
{
    for (int i = 0; i < 2; i++)
        for (size_t j = 0; j < arms[i].count; j++)
            if (test(&arms[i].items[j]->op))
                return true;
    return false;
}

static bool stores_data(const Op *op)
{
    return op->stores && op->base != RSP;
}

static bool halves(const ObservedLoop *loop)
{
    EACH_OBSERVED(member, &loop->body)
        if ((member->op.mnemonic == ZYDIS_MNEMONIC_SAR ||
             member->op.mnemonic == ZYDIS_MNEMONIC_SHR) &&
            member->op.number == 1)
            return loop->trips <= LONGEST_HALVING && loop->instructions <= 2 * LONGEST_ARM;
    return false;
}

/* The conditional jump that comes next on this way, with only a short test before it; or NULL. */
static const ObservedInstruction *next_test(const ObservedInstruction *at)
{
    for (int i = 0; at && i < LONGEST_TEST && !at->op.stores; i++, at = at->next)
        if (op_branches(&at->op))
            return op_is_conditional_jump(&at->op) ? at : NULL;
    return NULL;
}

static bool compares_constant(const ObservedInstruction *branch)
{
    const Op *test = branch->previous ? &branch->previous->op : NULL;
    return test && (op_is_conditional_jump(test) || ((test->mnemonic == ZYDIS_MNEMONIC_CMP ||
                                                      test->mnemonic == ZYDIS_MNEMONIC_TEST) &&
                                                     test->operands[1].kind == OPERAND_NUMBER));
}

/* The next test of the same loaded value against a constant; or NULL. */
static const ObservedInstruction *next_rung(const RunReview *review,
                                            const ObservedInstruction *branch)
{
    const ObservedInstruction *found = NULL, *value = observed_feeder(review->run, branch);
    for (size_t i = 0; value && compares_constant(branch) && i < branch->targets.count; i++) {
        const ObservedInstruction *test = next_test(branch->targets.items[i].to);
        if (test && test != branch && compares_constant(test) &&
            observed_feeder(review->run, test) == value &&
            (!found || test->sampled > found->sampled))
            found = test;
    }
    return found;
}

static void mark_ladders(const RunReview *review, const ObservedFunction *function, bool *is_rung)
{
    EACH_OBSERVED(branch, &function->own) {
        const ObservedInstruction *second =
            op_is_conditional_jump(&branch->op) ? next_rung(review, branch) : NULL;
        const ObservedInstruction *third = second ? next_rung(review, second) : NULL;
        if (third && third != branch && third->sampled >= branch->sampled / 4)
            is_rung[branch->number] = is_rung[second->number] = is_rung[third->number] = true;
    }
}

/* The second test of `a && b` or `a || b`, if the two together nearly always go one way. */
static const ObservedInstruction *second_of_chain(const ObservedInstruction *branch)
{
    for (size_t i = 0; i < branch->targets.count; i++) {
        const ObservedInstruction *second = next_test(branch->targets.items[i].to);
        if (!second || second == branch || !have_common_target(branch, second))
            continue;
        double passes =
            second->sampled * fmin(observed_taken_rate(second), 1 - observed_taken_rate(second));
        if (passes < (branch->mispredicts + second->mispredicts) / 2)
            return second;
    }
    return NULL;
}

/* Only a loop over neighbouring bytes can do its usual steps at once. Probing more of a table or a
 * list than is needed costs more than the mispredicts. */
static bool leaves_short_scan(const RunReview *review, const ObservedInstruction *branch)
{
    const ObservedLoop *loop = branch->loop;
    const ObservedInstruction *load = observed_feeder(review->run, branch);
    const ObservedInstruction *index = load ? observed_feeder(review->run, load) : NULL;
    if (!load || load->op.size > 1 || load->loop != loop || (index && index->loop == loop))
        return false;
    for (size_t i = 0; loop && i < branch->targets.count; i++)
        if (!observed_loop_holds(loop, branch->targets.items[i].to))
            return !loop->has_inner_loops && loop->calls < 0.1 &&
                   loop->instructions <= 2 * LONGEST_ARM && loop->trips <= 6;
    return false;
}

static double bias_of(const ObservedInstruction *branch)
{
    return fabs(observed_taken_rate(branch) - 0.5);
}

/* A later branch on the same condition is predicted from this one, and would take over its
 * mispredicts. */
static bool is_echoed(const RunReview *review, const ObservedInstruction *branch)
{
    const ObservedInstruction *at = branch->next;
    for (int i = 0; at && i < 4 * LONGEST_ARM; i++, at = at->next)
        if (op_is_conditional_jump(&at->op) &&
            observed_feeder(review->run, at) == observed_feeder(review->run, branch) &&
            fabs(bias_of(at) - bias_of(branch)) < 0.05 && at->sampled > branch->sampled / 2 &&
            at->mispredicts < branch->mispredicts / 2)
            return true;
    return false;
}

static BranchShape shape_of(const RunReview *review, const ObservedInstruction *branch,
                            const bool *is_rung)
{
    Arm arms[2];
    if (op_is_indirect(&branch->op))
        return op_calls(&branch->op) && branch->targets.count <= 4 ? SHAPE_POINTER : SHAPE_COUNT;
    if (!op_is_conditional_jump(&branch->op) || is_echoed(review, branch))
        return SHAPE_COUNT;
    if (is_rung[branch->number])
        return SHAPE_LADDER;
    if (find_arms(branch, arms) && !arms_have(arms, op_divides) &&
        observed_rate(branch, branch->mispredicts) >= least_for_select)
        return arms_have(arms, stores_data)           ? SHAPE_STORE
               : branch->loop && halves(branch->loop) ? SHAPE_SEARCH
                                                      : SHAPE_SELECT;
    if (second_of_chain(branch))
        return SHAPE_CHAIN;
    return leaves_short_scan(review, branch) ? SHAPE_EXIT : SHAPE_COUNT;
}

/* Both arms run, and all that they write waits for the condition. */
static void add_select(const RunReview *review, Remedy *remedy, const ObservedInstruction *branch)
{
    Arm arms[2] = {0};
    find_arms(branch, arms);
    uint64_t written = 0;
    double other_arm = 0;
    for (int i = 0; i < 2; i++)
        for (size_t j = 0; j < arms[i].count; j++) {
            const ObservedInstruction *member = arms[i].items[j];
            bool is_shared = member->sampled > 1.2 * branch->targets.items[i].count;
            written |= member->op.writes;
            other_arm += op_branches(&member->op)
                             ? 0
                             : 1 - observed_rate(branch, branch->targets.items[i].count);
            if (!is_shared)
                remedy_add(review, remedy,
                           (Change){member, {op_branches(&member->op) ? EDIT_DROP : EDIT_GUARD}});
        }
    remedy_add(review, remedy,
               (Change){branch,
                        {EDIT_SELECT, (uint8_t)ceil(other_arm),
                         (uint16_t)(written & ~REGISTER_BIT(RSP))}});
}

static const struct {
    Rule rule;
    Reach reach;
    const char *what, *fix;
} shapes[SHAPE_COUNT] = {
    [SHAPE_SELECT] = {RULE_UNPREDICTABLE_BRANCH, REACH_MOST, "both ways are short",
                      "work out both results and select one, with a mask or arithmetic on the "
                      "condition; check that the compiler keeps no jump"},
    [SHAPE_STORE] = {RULE_CONDITIONAL_STORE, REACH_MOST,
                     "a store on one way keeps the compiler from running both",
                     "store on every pass: the selected value, or into a slot that is kept only if "
                     "the condition holds, as in `out[k] = x; k += keep`"},
    [SHAPE_SEARCH] = {RULE_BRANCHY_SEARCH, REACH_MOST, "each step of the search may go either way",
                      "move the bound by arithmetic, as in `low += (key > middle) * half`"},
    [SHAPE_LADDER] = {RULE_BRANCH_LADDER, REACH_HALF,
                      "one value goes through three or more tests against constants",
                      "look the value's class up in a table, so that one test is left, and test "
                      "for the commonest class first"},
    [SHAPE_CHAIN] =
        {RULE_UNPREDICTABLE_BRANCH, REACH_HALF,
         "each is followed by a second test, and the two together nearly always go one way",
         "make the more selective test first, or join the two with & or |, if the second is safe "
         "to make in any case"},
    [SHAPE_EXIT] = {RULE_UNPREDICTABLE_EXIT, REACH_HALF, "they end a short loop over bytes",
                    "where 8 more bytes may be read, test them at once as a word, and find the one "
                    "that ends the loop with __builtin_ctzll or __builtin_clzll"},
    [SHAPE_POINTER] = {RULE_INDIRECT_CALL, REACH_SOME, "the call goes to one of a few functions",
                       "handle the items of one kind together, or replace the functions by one "
                       "that takes its constants from a table"},
};

static void propose(RunReview *review, BranchShape shape, Suspects *branches)
{
    if (!suspects_settle(review, branches))
        return;
    bool selects = shape <= SHAPE_SEARCH;
    Proposal proposal =
        suspects_proposal(review, branches, shapes[shape].rule, shapes[shape].reach,
                          (Change){.edit = {shape == SHAPE_CHAIN ? EDIT_SELECT : EDIT_NONE,
                                            shape == SHAPE_CHAIN ? 3 : 0},
                                   .outcomes = OUTCOME_PREDICTED});
    EACH_SUSPECT(branch, branches)
        if (selects)
            add_select(review, &proposal.remedy, branch->instruction);
    const ObservedInstruction *first = branches->items->instruction;
    proposal.spared = shape == SHAPE_LADDER ? 0.4 : 0;
    proposal.message = PHRASE(review,
                              "the branches %s are mispredicted %s times, on this line %.0f in "
                              "each 100 executions, and %s",
                              phrase_lines(review, branches),
                              phrase_count(review, SUSPECTS_SUM(branches, mispredicts)),
                              100 * observed_rate(first, first->mispredicts), shapes[shape].what);
    proposal.fix = shapes[shape].fix;
    review_propose(review, proposal);
}

void review_branches(RunReview *review, const ObservedFunction *function)
{
    bool *is_rung = ARENA_NEW(review->arena, bool, review->run->instructions.count);
    Suspects found[SHAPE_COUNT + 1] = {0};
    mark_ladders(review, function, is_rung);
    EACH_OBSERVED(branch, &function->own)
        if (observed_rate(branch, branch->mispredicts) >= 0.03 && !branch->site->is_borrowed)
            suspects_add(review, &found[shape_of(review, branch, is_rung)], branch,
                         branch->mispredicts * review_mispredict_cycles(review));
    for (BranchShape shape = 0; shape < SHAPE_COUNT; shape++)
        propose(review, shape, &found[shape]);
}
