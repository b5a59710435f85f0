/* Which way a branch goes. Where the data decides, the walk keeps away from errors, heads for
 * loops, stays in a loop for as long as is assumed, and otherwise chooses at random. */
#include "whatif/walker.h"

#include <stdlib.h>

enum { ITERATIONS_TO_TELL = 2 };

static uint32_t find_branch(Walker *walker, const Activation *activation, const CodeBlock *block)
{
    WalkTrace *trace = &walker->trace;
    uint32_t number =
        walker_site(walker, &walker->branches, block, activation, trace->branches.count);
    if (number == trace->branches.count) {
        LIST_PUSH(walker->arena, &trace->facts.branches,
                  (BranchFacts){activation->function, block, walker->frames[walker->depth].loop,
                                EVIDENCE_ASSUMED});
        LIST_PUSH(walker->arena, &trace->branches, (WalkBranch){0});
    }
    return number;
}

uint32_t walk_indirect(Walker *walker, const Activation *activation, const CodeBlock *block,
                       WalkValue target, uint64_t choice)
{
    uint32_t number = find_branch(walker, activation, block);
    BranchFacts *facts = &walker->trace.facts.branches.items[number];
    WalkBranch *branch = &walker->trace.branches.items[number];
    facts->is_indirect = true;
    facts->condition.fields |= target.origins;
    branch->flags |= target.flags & VALUE_INHERITED;
    branch_observe(branch, choice, choice, true, 0);
    return number;
}

/* ---- Exits ---- */

static uint64_t usual_trips(Walker *walker, const WalkFrame *frame, const LoopExit *exit)
{
    const SyntheticInputs *synthetic = walker->synthetic;
    LoopFacts *loop = &walker->trace.facts.loops.items[frame->loop];
    WalkLoop *notes = &walker->trace.loops.items[frame->loop];
    uint64_t origins = exit->left_origins | exit->right_origins, links = origins & synthetic->links;
    uint64_t run = (uint64_t)synthetic->run;
    bool reads_arrays = origins & synthetic->arrays & ~FIELD_UNNAMED;
    notes->starts_indirect = exit->starts_indirect;
    if (notes->merged_trips > 1 && exit->seen == 0)
        return notes->merged_trips * (uint64_t)synthetic->size;
    if (links & (links - 1))
        loop->kind = TRIPS_TREE;
    else if (exit->starts_indirect || (!links && loop->depth > 1))
        loop->kind = TRIPS_SHORT;
    else
        loop->kind =
            reads_arrays || loop->has_inner_loops || exit->slope ? TRIPS_LONG : TRIPS_SHORT;
    if (loop->kind == TRIPS_LONG)
        return (uint64_t)synthetic->size;
    run = loop->kind == TRIPS_TREE ? (uint64_t)__builtin_ctzll((uint64_t)synthetic->size) : run;
    return run - run / 3 + value_hash(frame->run, 0) % (run / 3 * 2 + 1);
}

uint64_t walk_assumed_trips(Walker *walker, const WalkFrame *frame, const LoopExit *exit)
{
    LoopFacts *loop = &walker->trace.facts.loops.items[frame->loop];
    WalkLoop *notes = &walker->trace.loops.items[frame->loop];
    uint64_t iterations = usual_trips(walker, frame, exit);
    if (!walker->synthetic->keeps_bounds)
        return iterations;
    uint64_t limit =
        *synthetic_loop_limit(walker->synthetic, &loop->function->cfg->loops.items[loop->cfg_loop]);
    notes->limit = limit < iterations ? limit : notes->limit;
    return limit < iterations ? limit : iterations;
}

/* A search is taken to fail, which is its worst case. A run of equal things is taken to be short.
 */
static bool data_ends_loop(Walker *walker, const CodeFunction *function, const WalkFrame *frame,
                           const LoopExit *exit)
{
    if (!exit || frame->iteration < ITERATIONS_TO_TELL)
        return false;
    /* The compiler may split off a loop for the case that an inner one is empty. */
    bool is_idle = exit->difference == exit->first_difference && !exit->is_uneven &&
                   !((exit->left_origins | exit->right_origins) & walker->synthetic->arrays);
    if (is_idle && function->blocks[exit->target].loops_ahead &&
        !walker->trace.facts.loops.items[frame->loop].has_inner_loops &&
        function->cfg->loops.items[frame->cfg_loop].parent == CFG_NONE)
        return true;
    if (progress_is_bounded(&frame->progress) &&
        (exit->condition != IF_EQUAL + 1 || walker->depth == 1))
        return false;
    return frame->iteration + 1 >= walk_assumed_trips(walker, frame, exit);
}

/* The compiler may give one way through a loop's body a loop of its own. The only way from that to
 * the rest of the body is then an ordinary branch. */
static bool only_rejoins(const CfgFunction *cfg, uint32_t cfg_loop)
{
    uint32_t parent = cfg->loops.items[cfg_loop].parent;
    size_t within = 0, beyond = 0;
    for (const FlowEdge *edge = cfg->edges.items; edge < cfg->edges.items + cfg->edges.count;
         edge++)
        if (cfg->blocks.items[edge->from].loop == cfg_loop &&
            !cfg_loop_holds(cfg, cfg_loop, edge->to))
            *(cfg_loop_holds(cfg, parent, edge->to) ? &within : &beyond) += 1;
    return within == 1 && beyond > 0;
}

/* Where there are several such ways, it shows once the loop's bound is seen to end its parent too.
 */
static bool shares_bound(const CfgFunction *cfg, const WalkFrame *frame)
{
    uint32_t parent = cfg->loops.items[frame->cfg_loop].parent;
    size_t within = 0, beyond = 0;
    for (const LoopExit *exit = frame->progress.exits;
         exit < frame->progress.exits + frame->progress.exit_count; exit++)
        *(cfg_loop_holds(cfg, parent, exit->target) ? &within : &beyond) += !exit->is_unknown;
    return within == 0 && beyond > 0;
}

static bool is_split(Walker *walker, const CfgFunction *cfg, uint32_t target)
{
    const WalkFrame *frame = &walker->frames[walker->depth];
    LoopFacts *loop = &walker->trace.facts.loops.items[frame->loop];
    WalkLoop *notes = &walker->trace.loops.items[frame->loop];
    uint32_t parent = cfg->loops.items[frame->cfg_loop].parent;
    if (parent == CFG_NONE || !cfg_loop_holds(cfg, parent, target))
        return false;
    loop->is_split |= (!notes->has_checked_split && only_rejoins(cfg, frame->cfg_loop)) ||
                      (frame->iteration > 0 && shares_bound(cfg, frame));
    notes->has_checked_split = true;
    return loop->is_split;
}

/* Every loop that it would leave sees it. */
static bool leaves(Walker *walker, const Activation *activation, const CodeBlock *block,
                   uint32_t target, unsigned condition)
{
    const CompareOperands *compared = &walker->emulator.state.compared;
    bool is_unknown = compared_is_unknown(walker->synthetic, compared), ends = false;
    for (uint32_t depth = walker->depth; depth > activation->outer_frames; depth--) {
        WalkFrame *frame = &walker->frames[depth];
        if (cfg_loop_holds(activation->function->cfg, frame->cfg_loop, target))
            break;
        const LoopExit *exit = progress_observe(&frame->progress, block, target, condition,
                                                compared, is_unknown, frame->iteration);
        ends = is_unknown &&
               (!activation->function->blocks[target].is_rare || frame->progress.exit_count == 1) &&
               data_ends_loop(walker, activation->function, frame, exit);
    }
    return is_unknown ? ends : compared_holds(compared, condition);
}

/* ---- Choices ---- */

/* 1 for `a`, 0 for `b`, and -1 if neither is to be preferred. */
static int prefer(const CodeBlock *a, const CodeBlock *b, uint64_t ahead_a, uint64_t ahead_b)
{
    if (a->is_rare != b->is_rare)
        return b->is_rare;
    if (a->has_table != b->has_table)
        return a->has_table;
    uint64_t only_a = ahead_a & ~ahead_b, only_b = ahead_b & ~ahead_a;
    return !only_a == !only_b ? -1 : only_a != 0;
}

/* Going back to the header reaches nothing more in this iteration. */
static uint64_t loops_ahead(const CodeFunction *function, const CodeBlock *from, uint32_t to)
{
    uint32_t cfg_loop = from->cfg->loop;
    bool goes_back = cfg_loop != CFG_NONE && function->cfg->loops.items[cfg_loop].header == to;
    return goes_back ? 0 : function->blocks[to].loops_ahead;
}

/* The compiler may give two nested loops one header. The inner one's test is then no exit, and only
 * its jump back shows that it compares with a size. */
static bool closes_merged_loop(const Walker *walker, const CodeFunction *function,
                               const CodeBlock *block)
{
    const CompareOperands *compared = &walker->emulator.state.compared;
    uint32_t cfg_loop = block->cfg->loop;
    return cfg_loop != CFG_NONE && &function->blocks[block->target] == block &&
           function->cfg->loops.items[cfg_loop].header == block->target && !compared->is_float &&
           !compared->is_mask &&
           !((compared->left.origins | compared->right.origins) & walker->synthetic->arrays);
}

static bool is_taken(Walker *walker, const CodeFunction *function, const CodeBlock *block,
                     WalkBranch *branch, double *rarer_odds)
{
    uint32_t loop = walker->frames[walker->depth].loop;
    const SyntheticInputs *synthetic = walker->synthetic;
    const CompareOperands *compared = &walker->emulator.state.compared;
    unsigned condition = block->last->condition;
    uint64_t origins = compared->left.origins | compared->right.origins;
    *rarer_odds = 0;
    if (closes_merged_loop(walker, function, block)) {
        synthetic_learn(walker->synthetic, origins, ROLE_SIZE);
        WalkLoop *notes = &walker->trace.loops.items[loop];
        if (!notes->merged_trips)
            notes->merged_trips =
                (uint64_t)llabs(compared_difference(compared) % walker->synthetic->size) + 1;
        branch->guesses_path = origins != 0;
        return compared_holds(compared, condition);
    }
    if (!compared_is_unknown(synthetic, compared) || (branch->has_followed && branch->has_stayed))
        return compared_holds(compared, condition);
    uint64_t taken = loops_ahead(function, block, block->target);
    uint64_t next = loops_ahead(function, block, block->next);
    bool rejoins = loop > 0 && walker->trace.facts.loops.items[loop].is_split;
    int preferred = prefer(&function->blocks[block->target], &function->blocks[block->next],
                           rejoins ? 0 : taken, rejoins ? 0 : next);
    branch->guesses_path = preferred >= 0 && function->blocks[block->target].is_rare ==
                                                 function->blocks[block->next].is_rare;
    if (preferred >= 0)
        return preferred;
    bool is_counting = loop > 0 && !compared->is_float && !(origins & synthetic->arrays);
    if (is_counting && (branch->changed > 0 || (taken == next && !walker->options.other_route)))
        return compared_holds(compared, condition);
    branch->guesses_path = taken != next && !rejoins;
    bool forks = taken != next && !(origins & synthetic->arrays);
    walker->trace.forks |= forks;
    return compared_randomize(synthetic, compared, condition, rarer_odds) !=
           (forks && walker->options.other_route);
}

uint32_t walk_branch(Walker *walker, const Activation *activation, const CodeBlock *block,
                     uint32_t *number)
{
    const CfgFunction *cfg = activation->function->cfg;
    const CompareOperands *compared = &walker->emulator.state.compared;
    uint32_t cfg_loop = block->cfg->loop;
    bool jump_leaves = cfg_loop != CFG_NONE && !cfg_loop_holds(cfg, cfg_loop, block->target);
    bool next_leaves = cfg_loop != CFG_NONE && !cfg_loop_holds(cfg, cfg_loop, block->next);
    uint32_t outside = jump_leaves ? block->target : block->next;
    if (jump_leaves != next_leaves &&
        !(compared_is_unknown(walker->synthetic, compared) &&
          (compared->left.origins | compared->right.origins) & walker->synthetic->arrays &&
          is_split(walker, cfg, outside)))
        return leaves(walker, activation, block, outside, block->last->condition ^ next_leaves)
                   ? outside
               : jump_leaves ? block->next
                             : block->target;
    *number = find_branch(walker, activation, block);
    BranchFacts *facts = &walker->trace.facts.branches.items[*number];
    WalkBranch *branch = &walker->trace.branches.items[*number];
    double rarer_odds;
    bool taken = is_taken(walker, activation->function, block, branch, &rarer_odds);
    facts->condition.fields |= compared->left.origins | compared->right.origins;
    branch->flags |= (compared->left.flags | compared->right.flags) &
                     (VALUE_IS_UNKNOWN | VALUE_IS_BOOLEAN | VALUE_IS_STEERED);
    facts->compared_size = compared->size;
    facts->tests_zero = block->last->condition / 2 * 2 == IF_EQUAL && !compared->is_mask &&
                        !compared->right.bits && !compared->right.origins;
    branch_observe(branch, compared->left.bits, compared->right.bits, taken, rarer_odds);
    branch->has_followed &= block->last->condition / 2 * 2 != IF_EQUAL; /* that is no maximum */
    return taken ? block->target : block->next;
}
