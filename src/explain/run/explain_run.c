/* Observes the run, has every rule make its proposals, and tries the most promising of them. */
#include "explain/run/explain_run.h"

#include "base/parallel.h"
#include "explain/run/review.h"
#include "explain/run/summary.h"
#include "observe/disassembly.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_EXPERIMENTS = 60,
    FEWEST_WINDOWS = 8, /* for an experiment */
    MOST_WINDOWS = 24,
    SHARES_OF_WORK = 2,
    SHORTEST_RUN = 500 * 1000, /* in instructions: a shorter one is mostly its start */
};

static const double least_saving = 0.005;

/* From fixes that were timed on the development projects of bench/advice. */
static const struct {
    double low, high;
} reaches[] = {
    [REACH_MORE] = {0.6, 1.75},  [REACH_WHOLE] = {0.5, 1.45}, [REACH_MOST] = {0.42, 1.22},
    [REACH_HALF] = {0.27, 0.78}, [REACH_SOME] = {0.11, 0.32},
};

static void apply_rules(RunReview *review)
{
    const ObservedRun *run = review->run;
    review_library_calls(review);
    review_allocations(review);
    review_pages(review);
    review_kernel(review);
    review_inlining(review);
    review_optimization(review);
    review_decoding(review);
    for (const ObservedFunction *function = run->functions;
         function < run->functions + run->profile->functions.count; function++) {
        if (!review_matters(review, function->cycles))
            continue;
        review_branches(review, function);
        review_layout(review, function);
        review_dispatch(review, function);
        review_misses(review, function);
        review_registers(review, function);
    }
    for (size_t i = 0; i < run->profile->functions.count; i++)
        review_hazards(review, &run->functions[i]);
    for (size_t i = 0; i < run->loops.count; i++)
        if (!run->loops.items[i]->has_inner_loops)
            review_loop(review, run->loops.items[i]);
}

static int by_falling_promise(const void *left, const void *right)
{
    const Proposal *a = left, *b = right;
    double first = a->bound * reaches[a->reach].high, second = b->bound * reaches[b->reach].high;
    if (first != second)
        return first < second ? 1 : -1;
    return a->rule != b->rule
               ? (int)a->rule - (int)b->rule
               : (a->site->offset > b->site->offset) - (a->site->offset < b->site->offset);
}

static void add_finding(Arena *arena, const RunReview *review, const Proposal *proposal,
                        double saved, Result *result)
{
    Profile *profile = review->run->profile;
    /* Some of the run is left, however well the fix goes. */
    double high = fmin(saved * reaches[proposal->reach].high, saved + (1 - saved) / 3);
    const ProfileFunction *own =
        proposal->is_on_name
            ? &profile->functions.items[inline_stack_outermost(proposal->site->inline_stack)]
            : profile_own_function(profile, proposal->site);
    SourceLine source = proposal->is_on_name ? (SourceLine){own->file, own->line}
                                             : profile_own_line(profile, proposal->site);
    Finding finding = {proposal->rule,
                       source.line,
                       proposal->message,
                       phrase_fix(review, proposal),
                       "the input of this run",
                       .evidence = EVIDENCE_OBSERVED,
                       .file = strcmp(source.file, own->file) == 0 ? NULL : source.file};
    finding_set_savings(&finding, saved * reaches[proposal->reach].low, high);
    FunctionResult *function = summary_find_function(result, own);
    if (!function || finding.saved < least_saving)
        return;
    finding = finding_copy(arena, &finding);
    for (Finding *other = function->findings.items;
         other < function->findings.items + function->findings.count; other++)
        if (other->rule == finding.rule && other->line == finding.line) {
            *other = finding.saved > other->saved ? finding : *other;
            return;
        }
    LIST_PUSH(arena, &function->findings, finding);
}

/* The experiments are dealt out in turn, so the number of cores changes no result. */
typedef struct {
    const Observation *observation;
    const Proposal *proposals;
    size_t count, windows;
    double saved[MOST_EXPERIMENTS];
} Trials;

static void run_share(void *context, size_t share, int worker)
{
    Trials *trials = context;
    Experimenter *experimenter = experimenter_create(trials->observation);
    (void)worker;
    for (size_t i = share; i < trials->count; i += SHARES_OF_WORK)
        trials->saved[i] =
            experiment_run(experimenter, &trials->proposals[i].remedy, trials->windows);
    experimenter_destroy(experimenter);
}

/* The experiments together replay about a third as much as the run itself has timed. */
static void try_proposals(Arena *arena, const Observation *observation, RunReview *review,
                          Result *result)
{
    enum { TIMED_FOR_EACH_WINDOW = 20000 };
    Proposal *proposals = review->proposals.items;
    size_t count = earlier(review->proposals.count, MOST_EXPERIMENTS);
    if (count == 0)
        return;
    qsort(proposals, review->proposals.count, sizeof *proposals, by_falling_promise);
    size_t windows = result->total->detailed_instructions / TIMED_FOR_EACH_WINDOW / count;
    Trials trials = {observation, proposals, count,
                     earlier(later(windows, FEWEST_WINDOWS), MOST_WINDOWS)};
    parallel_for(SHARES_OF_WORK, (int)earlier(SHARES_OF_WORK, parallel_cores()), run_share,
                 &trials);
    for (size_t i = 0; i < count; i++) {
        double saved = (trials.saved[i] * (1 - proposals[i].spared) + proposals[i].other_cycles) /
                       review->run->cycles;
        if (saved > 0)
            add_finding(arena, review, &proposals[i], fmin(saved, 0.99), result);
    }
}

static void review_run(Arena *arena, Observation *observation, Result *result)
{
    RunReview review = {observation->run.arena, &observation->run};
    apply_rules(&review);
    try_proposals(arena, observation, &review, result);
    for (size_t i = 0; i < result->functions.count; i++)
        findings_sort(&result->functions.items[i].findings);
    summary_add_functions(arena, &review, result);
    summary_add_data(arena, &review, result);
}

void explain_run(Arena *arena, Profile *profile, const Cpu *cpu, Result *result)
{
    Arena scratch = {0};
    const RunTotal *total = result->total;
    result->has_facts = true;
    Observation *observation =
        observe_run(&scratch, profile, cpu, (double)(total->cycles + total->kernel_cycles));
    result->assembly = disassemble_run(arena, &observation->run);
    if (total->instructions >= SHORTEST_RUN)
        review_run(arena, observation, result);
    arena_free(&scratch);
}
