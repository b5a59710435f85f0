/* What a what-if replay says about one function: its shares, its costly lines and its findings. */
#pragma once

#include "code/compiled_unit.h"
#include "records/result.h"
#include "whatif/whatif.h"

/* What a user may say in place of the usual assumptions. */
typedef struct {
    const Cpu *cpu;
    AssumedValues values;
    int64_t size; /* of all else; 0 to choose one */
    bool cached, predictable;
} Assumptions;

/* The cost of a function, or of all the copies of one that is inlined in it. */
typedef struct {
    const char *name; /* as long as the object lives */
    Shares shares;
    double cycles; /* in one call of the outer function */
    LineResults lines;
} FunctionCost;

typedef struct {
    Finding finding;
    const CompiledFile *file; /* that holds its line */
    const char *function;     /* that holds its loop, or NULL */
    int call_line;            /* where the compiled file itself has that loop inlined, or 0 */
} PlacedFinding;

typedef LIST(PlacedFinding) PlacedFindings;

typedef struct {
    FunctionCost own;
    double instructions;
    LIST(FunctionCost) inlined;
    const char *assumes;
    PlacedFindings findings;           /* also in what it calls */
    LIST(const CfgFunction *) entered; /* the other functions whose loops it went through */
    StringList used;                   /* the names of the premises' values that it has */
} Explanation;

/* The explanation lives in `arena`. Returns false, with a `reason`, if the function cannot be
 * replayed. */
bool explain_function(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                      const CfgFunction *function, Explanation *explanation, const char **reason);

/* For `diff` too: */
/* As in "large data and unpredictable branches". */
const char *assumptions_describe(const Assumptions *assumptions);
/* Takes out of `hostile` what the premises rule out, and replays it again if there was any. */
void assumptions_apply(const Assumptions *assumptions, const FunctionAnalysis *analysis,
                       Scenario *hostile);
/* The sizes that a nest rests on, as in "n = 2,048, taps = 32". In `arena`. */
const char *describe_sizes(Arena *arena, const SyntheticInputs *synthetic, const WalkTrace *trace,
                           uint32_t nest);
/* Appends the names of the premises' values that `synthetic` has. */
void assumptions_list_used(Arena *arena, const Assumptions *assumptions,
                           const SyntheticInputs *synthetic, StringList *used);
