#include "explain/priors.h"

#include "explain/gain.h"

/* The more a loop does, the less its time hangs on one guess. Bodies are in instructions. */
enum { SIMPLE_BODY = 64, VECTOR_BODY = 40, BARE_BODY = 24, INNER_BODY = 20 };
enum { LEAST_OUTER_TRIPS = 16, LEAST_HASHES = 1 << 16, PATTERN_BYTES = 16 };
enum { SHORTEST_RECURRENCE = 3, SHORTEST_GENERATOR = 5 };
static const double whole_job = 0.8; /* of a call's cycles */

double prior_least_gain(Rule rule)
{
    switch (rule) {
    case RULE_LARGE_LOOP:
        return 1.2;
    case RULE_STORE_LOAD_CHAIN:
    case RULE_DIVISION:
    case RULE_ALIASING:
    case RULE_UNPREDICTABLE_EXIT:
        return 1.3;
    case RULE_RECURRENCE:
        return 1.4;
    case RULE_COLUMN_ORDER:
    case RULE_MISSING_TILING:
        return 1.5;
    default:
        return rule_stall(rule) == SHARE_BAD_SPECULATION || rule == RULE_RANDOM_GATHER ? 1.9 : 1.6;
    }
}

double prior_least_best_case_gain(void)
{
    return 2.5;
}

static bool steps_over_calls(const LoopFacts *loop)
{
    EACH_BLOCK(visit, loop)
        if (visit->is_stepped_over)
            return true;
    return false;
}

/* A small loop in a small one that iterates often, with no call in either. */
static bool is_simple_inner(const RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop), *outer = rule_loop(context, own->parent);
    return own->parent > 0 && !own->has_inner_loops && !own->is_split &&
           outer->trips >= LEAST_OUTER_TRIPS && loop_size(own) <= INNER_BODY &&
           loop_size(outer) <= 2 * INNER_BODY && !steps_over_calls(own) && !steps_over_calls(outer);
}

/* ---- Memory ---- */

/* Short chains, such as a hash table's, are a fault only where a loop does little else. */
bool prior_chases_pointers(const RuleContext *context, const AccessFacts *access)
{
    return access->evidence != EVIDENCE_ASSUMED ||
           rule_loop(context, access->loop)->kind != TRIPS_SHORT ||
           (is_simple_inner(context, access->loop) &&
            loop_cycles(context, access->loop, false) > whole_job * loop_cycles(context, 0, false));
}

static bool decides_branch(const Facts *facts, const AccessFacts *access)
{
    EACH_BRANCH(branch, facts)
        if (branch->loop == access->loop && branch->mispredict_rate > 0 && access->field >= 0 &&
            branch->condition.fields & field_bit((size_t)access->field))
            return true;
    return false;
}

/* Most hash tables fit a cache, unless a bare loop does many look-ups. So do most tables in which a
 * loop looks up what it branches on, and it then waits for that branch. */
bool prior_gathers(const RuleContext *context, const AccessFacts *access)
{
    if (access->evidence != EVIDENCE_ASSUMED)
        return true;
    const LoopFacts *loop = rule_loop(context, access->loop);
    bool has_known_size = context->facts->objects.items[access->object].size > 0;
    bool is_small_hash_table = access->address.fields & FIELD_UNNAMED &&
                               (loop_size(loop) > BARE_BODY || loop->iterations < LEAST_HASHES);
    return loop_size(loop) <= SIMPLE_BODY &&
           (has_known_size || (!is_small_hash_table && !decides_branch(context->facts, access)));
}

bool prior_picks_rows(const RuleContext *context, const AccessFacts *access)
{
    return access->evidence != EVIDENCE_ASSUMED || is_simple_inner(context, access->loop);
}

/* The distance between rows that are reached through an array of pointers is only assumed. */
bool prior_trusts_stride(const AccessFacts *access)
{
    return access->evidence != EVIDENCE_ASSUMED || !access->address.on_data;
}

/* Where each element of one array meets each of another, both are often small. */
bool prior_outgrows_cache(const RuleContext *context, const AccessFacts *access)
{
    const Facts *facts = context->facts;
    int dimensions = 0;
    for (uint32_t depth = 1; depth <= access_depth(facts, access); depth++)
        dimensions += access->strides[depth] > 0;
    return access->evidence != EVIDENCE_ASSUMED || dimensions > 1 ||
           facts->objects.items[access->object].size > 0 || facts->has_given_sizes;
}

/* ---- Branches ---- */

/* The top bit of a byte usually marks the exception. So does a word that is zero, where that is
 * only one of several tests. */
static bool is_often_biased(const BranchFacts *branch, int count)
{
    unsigned condition = branch->block->last->condition / 2 * 2;
    return !branch->is_indirect &&
           (branch->compared_size == 1 ? condition == IF_SIGN : branch->tests_zero && count > 1);
}

/* A loop along a list waits for its links, however its branches go. */
static bool waits_for_links(const RuleContext *context, uint32_t loop)
{
    EACH_ACCESS(access, context->facts)
        if (access->loop == loop && access->address.on_link && access->misses[1] > 0.5)
            return rule_loop(context, loop)->kind != TRIPS_TREE;
    return false;
}

/* As in `while (*s == ' ' || *s == '\t')`: either way the loop does the same, and its trip count is
 * only assumed. */
static bool only_decides_exit(const LoopFacts *loop, const BranchFacts *branch)
{
    const uint32_t ways[] = {branch->block->next, branch->block->target};
    for (size_t i = 0; i < COUNT_OF(ways) && !branch->is_indirect; i++) {
        const CodeBlock *test = &branch->function->blocks[ways[i]];
        if (test->last == loop->data_exit && code_only_compares(test) &&
            (test->next == ways[!i] || test->target == ways[!i]))
            return true;
    }
    return false;
}

bool prior_mispredicts(const RuleContext *context, const BranchFacts *branch, uint32_t loop,
                       int count)
{
    const LoopFacts *own = rule_loop(context, loop);
    size_t largest_body = branch->is_indirect ? 2 * SIMPLE_BODY : SIMPLE_BODY;
    return branch->evidence != EVIDENCE_ASSUMED ||
           (loop_size(own) <= largest_body && !is_often_biased(branch, count) &&
            !waits_for_links(context, loop) && !(count == 1 && only_decides_exit(own, branch)));
}

bool prior_mispredicts_exit(const RuleContext *context, uint32_t loop)
{
    return rule_loop(context, loop)->evidence != EVIDENCE_ASSUMED || is_simple_inner(context, loop);
}

/* Text, bytecode and all that steers its own reading must be taken in the order in which it comes.
 * No run can show that, so this guess holds under any evidence. */
bool prior_may_be_reordered(const RuleContext *context, const BranchFacts *branch, uint32_t loop)
{
    const Facts *facts = context->facts;
    const LoopFacts *own = rule_loop(context, loop);
    for (size_t i = 0; i < facts->fields.count; i++) {
        const DataField *field = &facts->fields.items[i];
        if (branch->condition.fields & field_bit(i) && (field->is_array || i >= NAMED_FIELDS) &&
            !field->offset && facts->objects.items[field->object].element->size <= 1)
            return false;
    }
    return own->kind == TRIPS_COMPUTED && !own->data_exit && !own->is_steered;
}

/* ---- Computation ---- */

/* A short chain that goes through no data is more often a brief calculation than a generator. */
int prior_shortest_recurrence(const RuleContext *context, uint32_t loop)
{
    EACH_ACCESS(access, context->facts)
        if (access->loop > 0 && loop_is_within(context->facts, loop, access->loop))
            return SHORTEST_RECURRENCE;
    return rule_loop(context, loop)->evidence == EVIDENCE_ASSUMED ? SHORTEST_GENERATOR
                                                                  : SHORTEST_RECURRENCE;
}

/* A call that compares, moves or transfers is often the very work of its loop. It is blamed only in
 * a loop that does little else, and is no search of its own; and a transfer only if it is small.
 * No run can show what is needless, so this guess holds under any evidence. */
bool prior_call_is_avoidable(const LoopFacts *loop, const BlockFacts *call)
{
    const LibraryFunction *library = call->block->library;
    bool is_bare = loop_size(loop) <= BARE_BODY;
    switch (library->kind) {
    case LIBRARY_SEARCHES:
        return is_bare && (!loop->data_exit || loop->breaks);
    case LIBRARY_MOVES:
        return is_bare;
    case LIBRARY_TRANSFERS:
        return is_bare && call->library_cycles < 1.02 * library->cycles * call->executions;
    default:
        return true;
    }
}

/* ---- Vectors ---- */

bool prior_may_vectorize(double instructions)
{
    return instructions <= VECTOR_BODY;
}

/* This goes by the sampled addresses, so it holds under any evidence. */
bool prior_reads_pattern(const AccessFacts *access)
{
    return !access->op->stores && access->samples > 2 * PATTERN_BYTES &&
           access->span < PATTERN_BYTES && !access->address.on_data;
}

/* The function does nothing but pass once over its arrays, so nothing says that they are large. */
bool prior_may_fit_cache(const RuleContext *context, const AccessFacts *access)
{
    const Facts *facts = context->facts;
    uint32_t depth = access_depth(facts, access);
    for (uint32_t i = 1; i <= depth; i++)
        if (access->strides[i] == 0)
            return false;
    return access->evidence == EVIDENCE_ASSUMED && facts->loops.count == depth + 1 &&
           facts->loops.items[0].function->cfg->loops.count <= depth;
}

/* One that an outer loop repeats, or that stops at a threshold among wide elements. */
bool prior_search_is_brief(const LoopFacts *loop, unsigned width)
{
    bool seeks_value = loop->data_exit && loop->data_exit->condition / 2 * 2 == IF_EQUAL;
    return loop->evidence == EVIDENCE_ASSUMED &&
           (loop->breaks || (width > 1 && loop->depth == 1 && !seeks_value));
}
