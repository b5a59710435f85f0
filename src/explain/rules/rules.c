#include "explain/rules/rules.h"

#include "explain/gain.h"
#include "explain/source_line.h"

static const double least_share = 0.004, brief_share = 0.3; /* of a call's cycles */
static const double usual = 0.2;                            /* of the iterations */

void check_all(RuleContext *context, uint32_t loop)
{
    size_t before = context->findings.count;
    check_chains(context, loop);
    check_memory(context, loop);
    check_branches(context, loop);
    check_core(context, loop);
    check_vectors(context, loop);
    if (context->findings.count == before)
        check_exit(context, loop);
}

static bool keeps_calling_unknown(const LoopFacts *loop)
{
    EACH_BLOCK(visit, loop) {
        const CodeBlock *block = visit->block;
        bool is_unknown =
            visit->is_stepped_over &&
            (!block->library || (block->call->name && block->library->kind == LIBRARY_UNKNOWN));
        if (is_unknown && visit->executions > usual * loop->iterations)
            return true;
    }
    return false;
}

/* A brief loop matters only where it is much of what the function does. Nothing can be promised
 * for one that keeps calling a function whose cost is unknown. */
static bool matters(const RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    double share = loop_cycles(context, loop, false) / loop_cycles(context, 0, false);
    return own->iterations > 0 && !keeps_calling_unknown(own) &&
           share >= (own->iterations >= LEAST_ITERATIONS ? least_share : brief_share);
}

void rules_apply(RuleContext *context, void (*check)(RuleContext *context, uint32_t loop))
{
    const CompiledFile *main_file = context->compiled->files.items;
    for (uint32_t loop = 1; loop < context->facts->loops.count; loop++) {
        if (!matters(context, loop))
            continue;
        size_t before = context->findings.count;
        context->place = place_of_loop(context, loop);
        context->lacks_line = false;
        check(context, loop);
        /* A header's loop may wait for a function that the file hands to it. */
        if (context->lacks_line && context->findings.count == before &&
            context->place.file != main_file) {
            context->place = (PlacedFinding){.file = main_file};
            check(context, loop);
        }
    }
}
