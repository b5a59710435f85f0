/* Branches that the data decides. Only real jumps are seen here, so a conditional move is never
 * blamed. */
#include "explain/gain.h"
#include "explain/priors.h"
#include "explain/rules/rules.h"
#include "explain/source_line.h"
#include "explain/wording.h"

#include <math.h>

enum { LEAST_RUNGS = 3 };
static const double least_mispredict_rate = 0.15;

typedef struct {
    const Facts *facts;
    uint32_t loop;
    bool is_indirect;
} BranchMatch;

/* The parts of a loop that the compiler has split count as one. */
static uint32_t whole_loop(const Facts *facts, uint32_t loop)
{
    while (facts->loops.items[loop].is_split)
        loop = facts->loops.items[loop].parent;
    return loop;
}

static bool matches(const void *context, const BranchFacts *branch)
{
    const BranchMatch *match = context;
    return whole_loop(match->facts, branch->loop) == match->loop && branch->executions > 0 &&
           branch->mispredict_rate >= least_mispredict_rate &&
           branch->is_indirect == match->is_indirect;
}

/* Its comparisons steer where it reads next. */
static bool is_search(const RuleContext *context, uint32_t loop)
{
    const Facts *facts = context->facts;
    if (facts->loops.items[loop].trips > LONGEST_SEARCH)
        return false;
    EACH_ACCESS(access, facts)
        if (whole_loop(facts, access->loop) == loop && isinf(access_stride(facts, access)) &&
            !access->address.on_data)
            return true;
    return facts->loops.items[loop].kind == TRIPS_TREE;
}

/* The later rungs are met too seldom to be sure of seeing them, so they are counted in the code. */
static int count_rungs(const BranchFacts *branch, const CodeBlock *block, int depth)
{
    const CodeBlock *blocks = branch->function->blocks;
    int rungs = 1;
    const uint32_t ways[] = {block->next, block->target};
    for (size_t i = 0; i < COUNT_OF(ways) && depth < 32; i++) {
        const CodeBlock *next = ways[i] == CFG_NONE ? block : &blocks[ways[i]];
        if (next != block && next->cfg->features[FEATURE_PREDECESSORS] == 1 &&
            code_only_compares(next) && next->target != CFG_NONE && next->next != CFG_NONE &&
            next->cfg->loop == block->cfg->loop &&
            blocks[next->target].cfg->loop == block->cfg->loop &&
            blocks[next->next].cfg->loop == block->cfg->loop)
            rungs += count_rungs(branch, next, depth + 1);
    }
    return rungs;
}

/* The store in an arm that only this branch leads to, or NULL. */
static const AccessFacts *guarded_store(const RuleContext *context, const BranchFacts *branch)
{
    const Facts *facts = context->facts;
    const CodeBlock *blocks = branch->function->blocks;
    const CodeBlock *arms[] = {&blocks[branch->block->next], &blocks[branch->block->target]};
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        EACH_ACCESS(access, facts)
            if (arms[i]->cfg->features[FEATURE_PREDECESSORS] == 1 && access->op->stores &&
                !access->is_scalar && access->op >= arms[i]->ops && access->op <= arms[i]->last &&
                access->executions < 0.9 * branch->executions)
                return access;
    return NULL;
}

static void word(const RuleContext *context, const BranchFacts *branch, uint32_t loop,
                 Finding *finding)
{
    const char *data = wording_of_data(context, branch->condition.fields);
    int rungs = branch->is_indirect ? 0 : count_rungs(branch, branch->block, 0);
    const AccessFacts *store = branch->is_indirect ? NULL : guarded_store(context, branch);
    if (branch->is_indirect) {
        finding->rule = RULE_INDIRECT_CALL;
        finding->message = SAY(context, "%s decides where this %s goes", data,
                               branch->block->call ? "call" : "switch");
        finding->fix = prior_may_be_reordered(context, branch, loop)
                           ? "put what differs in a table of numbers; or, if the order does not "
                             "matter, group the items by kind and give each kind a loop of its own"
                           : "put what differs in a table of numbers, or handle common runs of "
                             "cases in one step";
    } else if (is_search(context, loop)) {
        finding->rule = RULE_BRANCHY_SEARCH;
        finding->message = "each step of the search branches on a comparison that goes either way";
        finding->fix = "choose the next place with a conditional move, as in `base += base[half - "
                       "1] < key ? half : 0`";
    } else if (rungs >= LEAST_RUNGS) {
        finding->rule = RULE_BRANCH_LADDER;
        finding->message = SAY(context, "%s goes down a ladder of %d tests", data, rungs);
        finding->fix = "look the result up in a table, or add up the outcomes of the comparisons";
    } else if (store) {
        finding->rule = RULE_CONDITIONAL_STORE;
        finding->message = SAY(context,
                               "%s decides whether to store to %s, and the compiler may not add a "
                               "store to avoid the branch",
                               data, wording_of_object(context, store->object));
        finding->fix = "always store, and let the condition choose the value or move the index, as "
                       "in `out[k] = x; k += x > limit`";
    } else {
        finding->rule = RULE_UNPREDICTABLE_BRANCH;
        finding->message = SAY(context, "%s decides this branch", data);
        finding->fix =
            SAY(context, "compute both results and choose with a mask or a table%s",
                prior_may_be_reordered(context, branch, loop)
                    ? "; or, if the order does not matter, sort the data by the condition"
                    : "");
    }
}

static void check(RuleContext *context, BranchMatch match)
{
    const Facts *facts = context->facts;
    const BranchFacts *worst = NULL;
    double mispredicts = 0;
    int count = 0;
    EACH_BRANCH(branch, facts) {
        if (!matches(&match, branch))
            continue;
        mispredicts += branch->executions * branch->mispredict_rate;
        count++;
        if (!worst || branch->executions * branch->mispredict_rate >
                          1.1 * worst->executions * worst->mispredict_rate)
            worst = branch;
    }
    if (!worst || !prior_mispredicts(context, worst, match.loop, count))
        return;
    Gain gain = gain_from_experiment(context, match.loop,
                                     (Idealization){.predicts_branch = matches, .context = &match});
    Finding finding = {.line = line_of_op(context, worst->block->last)};
    word(context, worst, match.loop, &finding);
    finding.message = SAY(
        context, "%s: %.0f mispredicts in 100 executions, at about %.0f cycles each%s",
        finding.message, 100 * worst->mispredict_rate, gain.saved / mispredicts,
        count > 1 ? SAY(context, "; it is the worst of %d such branches in the loop", count) : "");
    finding.assumes =
        "the data follows no pattern; with sorted or biased data the fix may be slower";
    rule_report(context, finding, gain);
}

void check_exit(RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    if (!own->breaks || own->trips > LONGEST_SEARCH || is_search(context, loop) ||
        !prior_mispredicts_exit(context, loop))
        return;
    Gain gain = gain_from_experiment(context, own->parent, (Idealization){.predicted_exit = loop});
    rule_report(
        context,
        (Finding){
            RULE_UNPREDICTABLE_EXIT, line_of_op(context, own->data_exit),
            SAY(context,
                "the data decides when this short loop ends, which costs each iteration of %s a "
                "mispredict of about %.0f cycles",
                wording_of_loop(context, own->parent),
                gain.saved / rule_loop(context, own->parent)->iterations),
            "use a fixed trip count and add up the outcomes, or get the count from "
            "a table or from a built-in such as __builtin_ctz",
            "the trip count follows no pattern"},
        gain);
}

void check_branches(RuleContext *context, uint32_t loop)
{
    check(context, (BranchMatch){context->facts, loop, false});
    check(context, (BranchMatch){context->facts, loop, true});
}
