/* Branches that the data decides. Only real jumps are seen here, so a conditional move is never
 * blamed. */
#include "explain/rule_context.h"

#include <math.h>

enum { LEAST_RUNGS = 3 };
static const double least_doubt = 0.15;

typedef struct {
    const WalkTrace *trace;
    uint32_t nest;
    bool is_indirect;
} Suspicion;

/* The parts of a loop that the compiler has split count as one. */
static uint32_t whole_loop(const WalkTrace *trace, uint32_t nest)
{
    while (trace->nests.items[nest].is_split)
        nest = trace->nests.items[nest].parent;
    return nest;
}

static bool is_suspect(const void *context, const Branch *branch)
{
    const Suspicion *suspicion = context;
    return whole_loop(suspicion->trace, branch->nest) == suspicion->nest &&
           branch->executions > 0 && branch->doubt >= least_doubt &&
           branch->is_indirect == suspicion->is_indirect;
}

/* Its comparisons steer where it reads next. */
static bool is_search(const RuleContext *inquiry, uint32_t nest)
{
    const WalkTrace *trace = inquiry->trace;
    if (trace->nests.items[nest].trips > LONGEST_SEARCH)
        return false;
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++)
        if (whole_loop(trace, stream->nest) == nest &&
            isinf(stream->strides[stream_depth(trace, stream)]) &&
            !(stream->origins & inquiry->synthetic->arrays))
            return true;
    return trace->nests.items[nest].kind == TRIPS_TREE;
}

static bool only_compares(const CodeBlock *block)
{
    for (const Op *op = block->ops; op < block->ops + block->count; op++)
        if (op->stores)
            return false;
    return block->last->operation == OPERATION_BRANCH && block->count <= 5;
}

/* The later rungs are met too seldom to be sure of seeing them, so they are counted in the code. */
static int count_rungs(const Branch *branch, const CodeBlock *block, int depth)
{
    const CodeBlock *blocks = branch->function->blocks;
    int rungs = 1;
    const uint32_t ways[] = {block->next, block->target};
    for (size_t i = 0; i < COUNT_OF(ways) && depth < 32; i++) {
        const CodeBlock *next = ways[i] == CFG_NONE ? block : &blocks[ways[i]];
        if (next != block && next->cfg->features[FEATURE_PREDECESSORS] == 1 &&
            only_compares(next) && next->target != CFG_NONE && next->next != CFG_NONE &&
            next->cfg->loop == block->cfg->loop &&
            blocks[next->target].cfg->loop == block->cfg->loop &&
            blocks[next->next].cfg->loop == block->cfg->loop)
            rungs += count_rungs(branch, next, depth + 1);
    }
    return rungs;
}

/* The store in an arm that only this branch leads to, or NULL. */
static const Stream *guarded_store(const RuleContext *inquiry, const Branch *branch)
{
    const WalkTrace *trace = inquiry->trace;
    const CodeBlock *blocks = branch->function->blocks;
    const CodeBlock *arms[] = {&blocks[branch->block->next], &blocks[branch->block->target]};
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        for (const Stream *stream = trace->streams.items;
             stream < trace->streams.items + trace->streams.count; stream++)
            if (arms[i]->cfg->features[FEATURE_PREDECESSORS] == 1 && stream->op->stores &&
                !stream->is_single && stream->op >= arms[i]->ops && stream->op <= arms[i]->last &&
                stream->executions < 0.9 * branch->executions)
                return stream;
    return NULL;
}

/* Text, bytecode and all that steers its own reading must be taken in the order in which it comes.
 */
static bool may_be_reordered(const RuleContext *inquiry, const Branch *branch, uint32_t number)
{
    const Nest *nest = &inquiry->trace->nests.items[number];
    const SyntheticInputs *synthetic = inquiry->synthetic;
    for (size_t i = 0; i < synthetic->inputs.count; i++)
        if (branch->origins & synthetic->arrays & synthetic_origin(i) &&
            !synthetic->inputs.items[i].offset &&
            synthetic->regions.items[synthetic->inputs.items[i].region].element->size <= 1)
            return false;
    return nest->kind == TRIPS_COMPUTED && !nest->data_exit && !nest->is_steered;
}

static void word(const RuleContext *inquiry, const Branch *branch, uint32_t nest, Finding *finding)
{
    const char *data = inquiry_data(inquiry, branch->origins);
    int rungs = branch->is_indirect ? 0 : count_rungs(branch, branch->block, 0);
    const Stream *store = branch->is_indirect ? NULL : guarded_store(inquiry, branch);
    if (branch->is_indirect) {
        finding->rule = RULE_INDIRECT_CALL;
        finding->message = SAY(inquiry, "%s decides where this %s goes", data,
                               branch->block->call ? "call" : "switch");
        finding->fix = may_be_reordered(inquiry, branch, nest)
                           ? "put what differs in a table of numbers; or, if the order does not "
                             "matter, group the items by kind and give each kind a loop of its own"
                           : "put what differs in a table of numbers, or handle common runs of "
                             "cases in one step";
    } else if (is_search(inquiry, nest)) {
        finding->rule = RULE_BRANCHY_SEARCH;
        finding->message = "each step of the search branches on a comparison that goes either way";
        finding->fix = "choose the next place with a conditional move, as in `base += base[half - "
                       "1] < key ? half : 0`";
    } else if (rungs >= LEAST_RUNGS) {
        finding->rule = RULE_BRANCH_LADDER;
        finding->message = SAY(inquiry, "%s goes down a ladder of %d tests", data, rungs);
        finding->fix = "look the result up in a table, or add up the outcomes of the comparisons";
    } else if (store) {
        finding->rule = RULE_CONDITIONAL_STORE;
        finding->message = SAY(inquiry,
                               "%s decides whether to store to %s, and the compiler may not add a "
                               "store to avoid the branch",
                               data, inquiry_region(inquiry, store->region));
        finding->fix = "always store, and let the condition choose the value or move the index, as "
                       "in `out[k] = x; k += x > limit`";
    } else {
        finding->rule = RULE_UNPREDICTABLE_BRANCH;
        finding->message = SAY(inquiry, "%s decides this branch", data);
        finding->fix =
            SAY(inquiry, "work out both ways and choose with a mask or a table%s",
                may_be_reordered(inquiry, branch, nest)
                    ? "; or, if the order does not matter, sort the data by the condition"
                    : "");
    }
}

/* The top bit of a byte is usually a mark of the exception. So is a word that is zero, where that
 * is only one of several tests. */
static bool is_often_lopsided(const Branch *branch, int count)
{
    unsigned condition = branch->block->last->condition / 2 * 2;
    return !branch->is_indirect &&
           (branch->size == 1 ? condition == IF_SIGN : branch->tests_zero && count > 1);
}

/* A walk along a list waits for its links, however its branches go. */
static bool waits_for_memory(const RuleContext *inquiry, uint32_t number)
{
    const WalkTrace *trace = inquiry->trace;
    const Nest *nest = &trace->nests.items[number];
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count && nest->kind != TRIPS_TREE; stream++)
        if (stream->nest == number && stream->origins & inquiry->synthetic->links &&
            stream->misses[1] > 0.5)
            return true;
    return false;
}

/* As in `while (*s == ' ' || *s == '\t')`: either way the loop does the same, and for how long is
 * only our guess. */
static bool only_decides_exit(const RuleContext *inquiry, const Branch *branch, uint32_t nest)
{
    const CodeBlock *blocks = branch->function->blocks, *block = branch->block;
    const uint32_t ways[] = {block->next, block->target};
    for (size_t i = 0; i < COUNT_OF(ways) && !branch->is_indirect; i++) {
        const CodeBlock *test = &blocks[ways[i]];
        if (test->last == inquiry->trace->nests.items[nest].data_exit && only_compares(test) &&
            (test->next == ways[!i] || test->target == ways[!i]))
            return true;
    }
    return false;
}

static void check(RuleContext *inquiry, Suspicion suspicion)
{
    const WalkTrace *trace = inquiry->trace;
    const Branch *worst = NULL;
    double mispredicts = 0;
    int count = 0;
    for (const Branch *branch = trace->branches.items;
         branch < trace->branches.items + trace->branches.count; branch++) {
        if (!is_suspect(&suspicion, branch))
            continue;
        mispredicts += branch->executions * branch->doubt;
        count++;
        if (!worst || branch->executions * branch->doubt > 1.1 * worst->executions * worst->doubt)
            worst = branch;
    }
    if (!worst ||
        inquiry_instructions(inquiry, suspicion.nest) >
            (worst->is_indirect ? 2 : 1) * (size_t)SIMPLE_BODY ||
        is_often_lopsided(worst, count) || waits_for_memory(inquiry, suspicion.nest) ||
        (count == 1 && only_decides_exit(inquiry, worst, suspicion.nest)))
        return;
    Gain gain = inquiry_gain(inquiry, suspicion.nest,
                             (Idealization){.eases_branch = is_suspect, .context = &suspicion});
    Finding finding = {.line = inquiry_line(inquiry, worst->block->last)};
    word(inquiry, worst, suspicion.nest, &finding);
    finding.message = SAY(
        inquiry, "%s: %.0f mispredicts for each 100 times through, at about %.0f cycles each%s",
        finding.message, 100 * worst->doubt, gain.saved / mispredicts,
        count > 1 ? SAY(inquiry, "; it is the worst of %d such branches in the loop", count) : "");
    finding.assumes =
        "the data follows no pattern; with sorted or lopsided data the fix may be slower";
    inquiry_report(inquiry, finding, gain);
}

void check_exit(RuleContext *inquiry, uint32_t nest)
{
    const Nest *own = &inquiry->trace->nests.items[nest];
    if (!own->breaks || own->trips > LONGEST_SEARCH || is_search(inquiry, nest) ||
        !inquiry_is_simple_inner(inquiry, nest))
        return;
    Gain gain = inquiry_gain(inquiry, own->parent, (Idealization){.foreseen = nest});
    inquiry_report(
        inquiry,
        (Finding){RULE_UNPREDICTABLE_EXIT, inquiry_line(inquiry, own->data_exit),
                  SAY(inquiry,
                      "the data decides when this short loop ends, which costs each round of %s a "
                      "mispredict of about %.0f cycles",
                      inquiry_loop(inquiry, own->parent),
                      gain.saved / inquiry->trace->nests.items[own->parent].iterations),
                  "go round a fixed number of times and add up the outcomes, or get the count from "
                  "a table or from a built-in such as __builtin_ctz",
                  "the number of rounds follows no pattern"},
        gain);
}

void check_branches(RuleContext *inquiry, uint32_t nest)
{
    check(inquiry, (Suspicion){inquiry->trace, nest, false});
    check(inquiry, (Suspicion){inquiry->trace, nest, true});
}
