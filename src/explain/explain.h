/* What a what-if replay says about one function: its shares, its costly lines and its findings. */
#pragma once

#include "explain/rule_context.h"
#include "records/result.h"
#include "whatif/assumptions.h"

/* The cost of a function, or of all the copies of one that is inlined in it. */
typedef struct {
    const char *name; /* as long as the object lives */
    Shares shares;
    double cycles; /* in one call of the outer function */
    LineResults lines;
} FunctionCost;

typedef struct {
    FunctionCost own;
    double instructions;
    LIST(FunctionCost) inlined;
    const char *assumes;
    PlacedFindings findings;           /* also in what it calls */
    LIST(const CfgFunction *) entered; /* the other functions whose loops it went through */
    StringList used;                   /* the names of the assumed values that it has */
} Explanation;

/* The explanation lives in `arena`. Returns false, with a `reason`, if the function cannot be
 * replayed. */
bool explain_function(Arena *arena, const CompiledCode *compiled, const Assumptions *assumptions,
                      const CfgFunction *function, Explanation *explanation, const char **reason);
