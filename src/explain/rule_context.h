/* What a rule may read: the facts, the code and the CPU's table, and never the source of the facts.
 * A rule recognizes a pattern in one loop, asks the cost model what fixing it would gain (gain.h),
 * and puts that into words (wording.h). Whatever it guesses about the data is in priors.h. */
#pragma once

#include "code/compiled_unit.h"
#include "facts/experiment.h"
#include "pipeline/cpu.h"
#include "records/finding.h"

typedef struct {
    Finding finding;
    const CompiledFile *file; /* that holds its line */
    const char *function;     /* that holds its loop, or NULL */
    int call_line;            /* where the compiled file itself has that loop inlined, or 0 */
} PlacedFinding;

typedef LIST(PlacedFinding) PlacedFindings;

typedef struct {
    Arena *arena; /* for the findings */
    const CompiledCode *compiled;
    const Facts *facts;
    const Cpu *cpu;
    CostModel costs;
    PlacedFindings findings;
    PlacedFinding place; /* of the loop being checked; lines are those of its file */
    bool lacks_line;     /* a finding was left out, because that file has no line for it */
    bool hides_chain; /* a dependence chain would limit some loop if its trip count were higher */
} RuleContext;

static inline const LoopFacts *rule_loop(const RuleContext *context, uint32_t loop)
{
    return &context->facts->loops.items[loop];
}
