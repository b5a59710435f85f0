/* The walk gives assumed facts and the replay gives costs. This file hands both to the rules. */
#include "explain/explain.h"

#include "explain/function_costs.h"
#include "explain/rules/rules.h"
#include "whatif/assumed_facts.h"

enum { SAMPLE = 1200 };

typedef struct {
    const FunctionAnalysis *analysis;
    const Scenario *scenario;
    ReplayCost best; /* has no loops until it is needed */
} ScenarioCosts;

static double replayed_loop_cycles(void *context, uint32_t loop, bool is_best_case)
{
    ScenarioCosts *costs = context;
    if (is_best_case && !costs->best.loops)
        costs->best = whatif_replay(costs->analysis, &costs->scenario->trace,
                                    (Experiment){.is_best_case = true});
    const ReplayCost *cost = is_best_case ? &costs->best : &costs->scenario->cost;
    return slots_total(cost->loops[loop]) / cpu_issue_width(costs->analysis->cpu);
}

static double replay_experiment(void *context, Experiment experiment)
{
    const ScenarioCosts *costs = context;
    return whatif_replay(costs->analysis, &costs->scenario->trace, experiment).cycles;
}

/* Returns whether some dependence chain is hidden only because runs of its loop overlap. */
static bool apply_rules(Arena *arena, const CompiledCode *compiled,
                        const FunctionAnalysis *analysis, Scenario *scenario,
                        Explanation *explanation)
{
    ScenarioCosts costs = {analysis, scenario};
    const Facts *facts = assumed_facts_complete(analysis, &scenario->trace);
    RuleContext context = {arena,
                           compiled,
                           facts,
                           analysis->cpu,
                           {replayed_loop_cycles, replay_experiment, &costs},
                           explanation->findings};
    /* Long runs are assumed only to bring such chains out. */
    rules_apply(&context, analysis->synthetic->run > USUAL_RUN ? check_chains : check_all);
    explanation->findings = context.findings;
    for (size_t i = 1; i < facts->loops.count; i++) {
        const LoopFacts *loop = &facts->loops.items[i];
        if (loop->function != analysis->function && loop->trips >= LEAST_ITERATIONS)
            LIST_PUSH(arena, &explanation->entered, loop->function->cfg);
    }
    return context.hides_chain;
}

static void try_scenario(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                         FunctionAnalysis *analysis, ScenarioOptions options,
                         Explanation *explanation)
{
    Scenario scenario = whatif_worst_case_in_bounds(analysis, options);
    if (scenario.trace.is_cut)
        return;
    assumptions_apply(assumptions, analysis, &scenario);
    apply_rules(arena, compiled, analysis, &scenario, explanation);
}

static bool explain(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                    FunctionAnalysis *analysis, Explanation *explanation)
{
    int64_t size = assumptions->size ? assumptions->size : analysis->size;
    Scenario worst = whatif_worst_case_in_bounds(analysis, (ScenarioOptions){size, SAMPLE});
    if (worst.trace.is_cut || !(worst.cost.cycles > 0))
        return false;
    assumptions_apply(assumptions, analysis, &worst);
    *explanation = (Explanation){
        .instructions = worst.trace.instructions,
        .assumes = assumed_sizes_describe(arena, analysis->synthetic, &worst.trace, 0)};
    function_costs_find(arena, analysis, &worst.cost, explanation);
    bool hides_chain = apply_rules(arena, compiled, analysis, &worst, explanation);
    if (worst.trace.forks)
        try_scenario(arena, compiled, assumptions, analysis,
                     (ScenarioOptions){size, SAMPLE, .seed = 1}, explanation);
    if (hides_chain && explanation->findings.count == 0 && whatif_has_runs(analysis, &worst.trace))
        try_scenario(arena, compiled, assumptions, analysis,
                     (ScenarioOptions){size, SAMPLE, .has_long_runs = true}, explanation);
    assumptions_list_used(arena, assumptions, analysis->synthetic, &explanation->used);
    return true;
}

bool explain_function(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                      const CfgFunction *function, Explanation *explanation, const char **reason)
{
    Arena scratch = {0};
    FunctionAnalysis analysis;
    bool is_open = whatif_open(&scratch, compiled->code, assumptions->cpu, function,
                               &assumptions->values, &analysis);
    bool ok = is_open && explain(arena, compiled, assumptions, &analysis, explanation);
    *reason = is_open ? "its paths are too many to follow"
                      : "the compiler did not describe its parameters";
    arena_free(&scratch);
    return ok;
}
