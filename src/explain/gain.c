#include "explain/gain.h"

#include "explain/priors.h"

#include <math.h>

static const double least_effect = 1.2; /* a speed-up below this is not looked into */
static const double gain_error = 1.5;   /* by which a real gain often differs from the model's */

static uint32_t scope_of(const Facts *facts, uint32_t loop)
{
    const LoopFacts *loops = facts->loops.items;
    while (loops[loop].parent > 0 && loops[loops[loop].parent].call_path == loops[loop].call_path)
        loop = loops[loop].parent;
    return loop;
}

double loop_cycles(const RuleContext *context, uint32_t loop, bool is_best_case)
{
    return context->costs.loop_cycles(context->costs.context, loop, is_best_case);
}

double loop_iteration_cycles(const RuleContext *context, uint32_t loop, bool is_best_case)
{
    return loop_cycles(context, loop, is_best_case) / rule_loop(context, loop)->iterations;
}

/* A short inner loop also bears stalls of the code around it. Timed on its own it loses those, with
 * or without the fix, so they must not count as saved. */
double loop_saved_cycles(const RuleContext *context, uint32_t loop, bool is_best_case,
                         Idealization ideal)
{
    const CostModel *costs = &context->costs;
    double before = loop_cycles(context, loop, is_best_case);
    double after = costs->run(costs->context, (Experiment){loop, is_best_case, ideal});
    if (rule_loop(context, loop)->trips <= LONGEST_SEARCH && before > least_effect * after)
        before = fmin(before, costs->run(costs->context, (Experiment){loop, is_best_case}));
    return before - after;
}

static double speedup(const RuleContext *context, uint32_t loop, bool is_best_case, double saved)
{
    double whole = loop_cycles(context, scope_of(context->facts, loop), is_best_case);
    return saved > 0 ? whole / fmax(whole - saved, whole / 1000) : 1;
}

Gain gain_from_savings(const RuleContext *context, uint32_t loop, double best, double worst)
{
    return (Gain){speedup(context, loop, true, best), speedup(context, loop, false, worst), worst,
                  scope_of(context->facts, loop)};
}

Gain gain_from_experiment(const RuleContext *context, uint32_t loop, Idealization ideal)
{
    double saved = loop_saved_cycles(context, loop, false, ideal);
    Gain gain = {1, speedup(context, loop, false, saved), saved, scope_of(context->facts, loop)};
    if (gain.worst >= least_effect && !ideal.fix_access && !ideal.predicts_branch)
        gain.best = speedup(context, loop, true, loop_saved_cycles(context, loop, true, ideal));
    return gain;
}

void rule_report(RuleContext *context, Finding finding, Gain gain)
{
    bool is_worth_it = gain.worst >= prior_least_gain(finding.rule) ||
                       (gain.counts_best_case && gain.best >= prior_least_best_case_gain());
    context->lacks_line |= finding.line == 0 && is_worth_it;
    if (finding.line == 0 || !is_worth_it)
        return;
    finding.low_gain = 1 + (fmin(gain.best, gain.worst) - 1) / gain_error;
    finding.high_gain = 1 + (fmax(gain.best, gain.worst) - 1) * gain_error;
    finding.saved = gain.saved;
    const char *own = finding.assumes ? finding.assumes : "";
    const char *sizes = rule_loop(context, gain.scope)->assumes;
    finding.assumes = arena_format(context->arena, "%s%s%s", own, *own && *sizes ? "; " : "",
                                   *own || *sizes ? sizes : "only the sizes in the code");
    context->place.finding = finding;
    LIST_PUSH(context->arena, &context->findings, context->place);
}
