/* Loops whose iterations wait for each other, through registers or through memory. */
#include "explain/gain.h"
#include "explain/priors.h"
#include "explain/rules/rules.h"
#include "explain/source_line.h"
#include "explain/wording.h"

#include <math.h>

enum { INTERLEAVED = 4, LOCK_PREFIX = 1 };
/* A chain is blamed only if it takes this part of an iteration's time. */
static const double binding = 0.5;
/* An iteration that takes less than this part of its chain's latency overlaps other runs. */
static const double overlap = 0.6;

static bool is_float_step(const Op *op)
{
    return op->operation == OPERATION_FLOAT_ADD || op->operation == OPERATION_FLOAT_MULTIPLY ||
           op->operation == OPERATION_FLOAT_COMPARE || op->operation == OPERATION_MULTIPLY_ADD;
}

/* Only one kind of operation, whose results nothing else needs, can be put in another order. This
 * and the next return whether the chain is of their kind. */
static bool check_reduction(RuleContext *context, uint32_t loop, const CriticalPath *chain)
{
    const Op *step = NULL;
    for (const PathStep *link = chain->steps.items; link < chain->steps.items + chain->steps.count;
         link++) {
        if (link->is_shared || link->is_forwarded || link->is_chased ||
            !(op_is_copy(link->op) ||
              (is_float_step(link->op) && (!step || step->operation == link->op->operation))))
            return false;
        step = step || op_is_copy(link->op) ? step : link->op;
    }
    if (!step)
        return false;
    const char *what = step->operation == OPERATION_FLOAT_MULTIPLY  ? "multiplication"
                       : step->operation == OPERATION_FLOAT_COMPARE ? "minimum or maximum"
                                                                    : "addition";
    rule_report(context,
                (Finding){RULE_REDUCTION_CHAIN, line_of_op(context, step),
                          SAY(context,
                              "each floating-point %s waits %d cycles for the one before, and "
                              "the compiler may not reorder them",
                              what, context->cpu->timings[step->operation].latency),
                          "keep four accumulators and combine them after the loop, or allow "
                          "that with -ffast-math",
                          "a slightly different rounding is acceptable"},
                gain_from_experiment(context, loop, (Idealization){.float_latency = true}));
    return true;
}

/* What the compiler keeps on the stack is not the programmer's to move. */
static bool check_forwarding(RuleContext *context, uint32_t loop, const CriticalPath *chain)
{
    const PathStep *link = chain->steps.items, *end = link + chain->steps.count;
    while (link < end && !(link->is_forwarded && link->access != FACTS_NONE))
        link++;
    if (link == end)
        return false;
    const AccessFacts *access = &context->facts->accesses.items[link->access];
    const char *name = access->field >= 0 && access->is_scalar
                           ? SAY(context, "`%s`", context->facts->fields.items[access->field].name)
                           : wording_of_object(context, access->object);
    Finding finding = {RULE_STORE_LOAD_CHAIN, line_of_op(context, link->op),
                       SAY(context,
                           "each iteration loads from %s what the previous one stored, which makes "
                           "a dependence chain of %.0f cycles",
                           name, chain->cycles),
                       "carry the value in a local variable, and store it when it is finished"};
    double most = context->cpu->core.forward_latency + 1, saved[2];
    if (access->address.on_data && !access->is_scalar) {
        most = chain->cycles * 3 / 4;
        finding.fix = "count into four tables in turn, and add them up after the loop";
        finding.assumes = SAY(context, "%s often has the same value several times in a row",
                              wording_of_data(context, access->address.fields));
    }
    for (int is_best_case = 0; is_best_case < 2; is_best_case++)
        saved[is_best_case] = fmin(
            most * rule_loop(context, loop)->iterations,
            loop_saved_cycles(context, loop, is_best_case, (Idealization){.forwarding = true}));
    rule_report(context, finding, gain_from_savings(context, loop, saved[true], saved[false]));
    return true;
}

/* The cycles of an iteration that waits for nothing. A branch is fused with its comparison. */
static double issue_cycles(const RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    double instructions = 0;
    EACH_BLOCK(visit, own)
        instructions += visit->executions *
                        (visit->block->count - (visit->block->last->operation == OPERATION_BRANCH));
    return instructions / rule_loop(context, loop)->iterations / cpu_issue_width(context->cpu);
}

/* If an iteration took `cycles` with its data in cache. */
static Gain gain_at(RuleContext *context, uint32_t loop, double cycles)
{
    double saved = loop_cycles(context, loop, true) - cycles * rule_loop(context, loop)->iterations;
    return gain_from_savings(context, loop, saved, saved);
}

/* The slowest link; or NULL if a division or a linked structure is in it, as those have rules. */
static const PathStep *slowest_link(const RuleContext *context, const CriticalPath *chain)
{
    const PathStep *slowest = NULL;
    for (const PathStep *link = chain->steps.items; link < chain->steps.items + chain->steps.count;
         link++) {
        if (op_divides(link->op) || (link->access != FACTS_NONE &&
                                     context->facts->accesses.items[link->access].address.on_link))
            return NULL;
        slowest = !slowest || link->cycles > slowest->cycles ? link : slowest;
    }
    return slowest;
}

static void check_recurrence(RuleContext *context, uint32_t loop, const CriticalPath *chain)
{
    const PathStep *link = slowest_link(context, chain);
    if (!link || round(chain->cycles) < prior_shortest_recurrence(context, loop))
        return;
    double least = fmax(issue_cycles(context, loop), chain->cycles / INTERLEAVED);
    rule_report(
        context,
        (Finding){RULE_RECURRENCE, line_of_op(context, link->op),
                  SAY(context,
                      "each iteration waits %.0f cycles for %s of the one before, while its "
                      "instructions need only %.1f",
                      chain->cycles, link->is_chased ? "a look-up" : "a result",
                      issue_cycles(context, loop)),
                  "work on several independent sequences in one loop, or take several steps at "
                  "once, with what does not need the last result worked out beside the chain"},
        gain_at(context, loop, least));
}

/* ---- Waits that are no dependence chain ---- */

/* An atomic update of one place, in every iteration. */
static void check_atomics(RuleContext *context, uint32_t loop)
{
    const Facts *facts = context->facts;
    EACH_ACCESS(access, facts) {
        if (access->loop != loop || !(access->op->prefixes & LOCK_PREFIX) ||
            access->executions < facts->loops.items[loop].iterations / 4)
            continue;
        rule_report(
            context,
            (Finding){RULE_STORE_LOAD_CHAIN, line_of_op(context, access->op),
                      SAY(context, "each atomic update of %s waits for all earlier stores",
                          wording_of_object(context, access->object)),
                      "add up in local variables, and update the shared ones once after the loop",
                      "other threads need not see each step"},
            gain_at(context, loop, fmax(issue_cycles(context, loop), 1)));
        return;
    }
}

void check_chains(RuleContext *context, uint32_t loop)
{
    const CriticalPath *chain = &rule_loop(context, loop)->critical_path;
    size_t before = context->findings.count;
    check_atomics(context, loop);
    if (context->findings.count > before ||
        chain->cycles <= binding * loop_iteration_cycles(context, loop, false))
        return;
    if (check_reduction(context, loop, chain) || check_forwarding(context, loop, chain)) {
        context->hides_chain |= context->findings.count == before;
    } else if (loop_iteration_cycles(context, loop, true) < overlap * chain->cycles) {
        context->hides_chain = true;
    } else {
        check_recurrence(context, loop, chain);
    }
}
