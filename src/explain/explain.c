#include "explain/function_costs.h"
#include "explain/rule_context.h"

#include <string.h>

enum { SAMPLE = 1200, MOST_NAMED_SIZES = 6, LEAST_ROUNDS = 200 };
static const double least_share = 0.004, brief_share = 0.3; /* of a call */
static const double usual = 0.2;                            /* of the rounds */

const char *assumptions_describe(const Assumptions *assumptions)
{
    static const char *const texts[2][2] = {
        {"large data and unpredictable branches", "large data and predictable branches"},
        {"data in cache and unpredictable branches", "data in cache and predictable branches"}};
    return texts[assumptions->cached][assumptions->predictable];
}

void assumptions_apply(const Assumptions *assumptions, const FunctionAnalysis *analysis,
                       Scenario *hostile)
{
    WalkTrace *trace = &hostile->trace;
    for (size_t i = 0; assumptions->cached && i < trace->streams.count; i++) {
        memset(trace->streams.items[i].misses, 0, sizeof trace->streams.items[i].misses);
        memset(trace->streams.items[i].page_misses, 0, sizeof trace->streams.items[i].page_misses);
    }
    for (size_t i = 0; assumptions->predictable && i < trace->branches.count; i++)
        trace->branches.items[i].doubt = 0;
    for (size_t i = 0; assumptions->predictable && i < trace->passes.count; i++)
        trace->passes.items[i].surprises = false;
    if (assumptions->cached || assumptions->predictable)
        hostile->hostile = whatif_replay(analysis, trace, (ReplayPlan){0});
}

void assumptions_list_used(Arena *arena, const Assumptions *assumptions,
                           const SyntheticInputs *synthetic, StringList *used)
{
    for (size_t i = 0; i < assumptions->values.count; i++)
        for (size_t j = 0; j < synthetic->inputs.count; j++)
            if (synthetic->inputs.items[j].is_fixed &&
                strcmp(synthetic->inputs.items[j].name, assumptions->values.items[i].name) == 0)
                LIST_PUSH(arena, used, assumptions->values.items[i].name);
}

const char *describe_sizes(Arena *arena, const SyntheticInputs *synthetic, const WalkTrace *trace,
                           uint32_t nest)
{
    const char *text = "";
    int named = 0;
    bool has_kind[TRIPS_TREE + 1] = {0};
    for (const SyntheticInput *input = synthetic->inputs.items;
         input < synthetic->inputs.items + synthetic->inputs.count; input++) {
        has_kind[TRIPS_SHORT] |= input->role == ROLE_COUNTS || input->role == ROLE_OFFSETS;
        if ((input->is_fixed || input->role == ROLE_SIZE) && named++ < MOST_NAMED_SIZES)
            text = arena_format(arena, "%s, %s = %s", text, input->name,
                                text_count(arena, (double)synthetic_size_of(synthetic, input)));
    }
    uint64_t limit = 0;
    for (uint32_t i = 1; i < trace->nests.count; i++) {
        const Nest *own = &trace->nests.items[i];
        if (own->iterations > 0 && trace_within(trace, i, nest)) {
            has_kind[own->kind] |= own->limit == 0;
            limit = own->limit > limit ? own->limit : limit;
        }
    }
    if (named > MOST_NAMED_SIZES)
        text = arena_format(arena, "%s and others", text);
    if (has_kind[TRIPS_LONG] || has_kind[TRIPS_TREE])
        text = arena_format(arena, "%s, %s elements", text,
                            text_count(arena, (double)synthetic->size));
    if (has_kind[TRIPS_SHORT])
        text = arena_format(arena, "%s, %sruns of about %d", text,
                            synthetic->run > USUAL_RUN ? "" : "short ", synthetic->run);
    if (limit > 0)
        text = arena_format(arena, "%s, the %s rounds that the code allows", text,
                            text_count(arena, (double)limit));
    return *text ? text + 2 : text;
}

/* A brief loop matters only where it is much of what the function does. Nothing can be promised
 * for one that keeps calling a function whose cost is unknown. */
static bool matters(RuleContext *inquiry, uint32_t number)
{
    const Nest *nest = &inquiry->trace->nests.items[number];
    double share = inquiry_cycles(inquiry, number, false) / inquiry->hostile->hostile.cycles;
    const Visits *visits = &inquiry->visits[number];
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++) {
        const CodeBlock *block = visit->block;
        bool is_unknown =
            visit->is_stepped_over &&
            (block->library ? block->call->name && block->library->kind == LIBRARY_UNKNOWN : true);
        if (is_unknown && visit->executions > usual * nest->iterations)
            return false;
    }
    return nest->iterations > 0 &&
           share >= (nest->iterations >= LEAST_ROUNDS ? least_share : brief_share);
}

static void check_nest(RuleContext *inquiry, uint32_t nest)
{
    size_t before = inquiry->findings.count;
    check_chains(inquiry, nest);
    if (inquiry->synthetic->run > USUAL_RUN)
        return;
    check_memory(inquiry, nest);
    check_branches(inquiry, nest);
    check_core(inquiry, nest);
    check_vectors(inquiry, nest);
    if (inquiry->findings.count == before)
        check_exit(inquiry, nest);
}

/* Returns whether some chain is hidden only because runs of its loop overlap. */
static bool inquire(Arena *arena, const CompiledCode *compiled, const FunctionAnalysis *analysis,
                    const Scenario *hostile, Explanation *explanation)
{
    const WalkTrace *trace = &hostile->trace;
    RuleContext inquiry = {arena,
                           compiled,
                           analysis,
                           analysis->synthetic,
                           trace,
                           hostile,
                           .findings = explanation->findings};
    inquiry_open(&inquiry);
    for (uint32_t nest = 1; nest < trace->nests.count; nest++) {
        if (trace->nests.items[nest].function != analysis->function &&
            trace->nests.items[nest].trips >= LEAST_ROUNDS)
            LIST_PUSH(arena, &explanation->entered, trace->nests.items[nest].function->cfg);
        if (!matters(&inquiry, nest))
            continue;
        size_t before = inquiry.findings.count;
        inquiry_turn_to(&inquiry, nest);
        check_nest(&inquiry, nest);
        /* A header's loop may wait for a function that the file hands to it. */
        if (inquiry.lacks_line && inquiry.findings.count == before &&
            inquiry.place.file != compiled->files.items) {
            inquiry.place = (PlacedFinding){.file = compiled->files.items};
            check_nest(&inquiry, nest);
        }
    }
    explanation->findings = inquiry.findings;
    return inquiry.hides_chain;
}

static void inquire_again(Arena *arena, const CompiledCode *compiled,
                          const Assumptions *assumptions, FunctionAnalysis *analysis,
                          ScenarioOptions terms, Explanation *explanation)
{
    Scenario hostile = whatif_worst_case_in_bounds(analysis, terms);
    if (hostile.trace.is_cut)
        return;
    assumptions_apply(assumptions, analysis, &hostile);
    inquire(arena, compiled, analysis, &hostile, explanation);
}

static bool explain(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                    FunctionAnalysis *analysis, Explanation *explanation)
{
    ScenarioOptions terms = {assumptions->size ? assumptions->size : analysis->size, SAMPLE};
    Scenario hostile = whatif_worst_case_in_bounds(analysis, terms);
    if (hostile.trace.is_cut || !(hostile.hostile.cycles > 0))
        return false;
    assumptions_apply(assumptions, analysis, &hostile);
    *explanation =
        (Explanation){.instructions = hostile.trace.instructions,
                      .assumes = describe_sizes(arena, analysis->synthetic, &hostile.trace, 0)};
    portions_find(arena, analysis, &hostile.hostile, explanation);
    bool hides_chain = inquire(arena, compiled, analysis, &hostile, explanation);
    if (hostile.trace.forks)
        inquire_again(arena, compiled, assumptions, analysis,
                      (ScenarioOptions){terms.size, SAMPLE, .seed = 1}, explanation);
    if (hides_chain && explanation->findings.count == 0 &&
        whatif_has_runs(analysis, &hostile.trace))
        inquire_again(arena, compiled, assumptions, analysis,
                      (ScenarioOptions){terms.size, SAMPLE, .has_long_runs = true}, explanation);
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
