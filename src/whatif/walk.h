/* Follows a function's machine code on synthetic inputs. Nothing is run. Sizes decide what they
 * can, and what depends on data is drawn at random. Of a long loop only a few iterations are
 * followed.
 */
#pragma once

#include "whatif/synthetic_inputs.h"
#include "whatif/trace.h"

typedef struct {
    size_t sample;    /* instructions to follow in each loop */
    bool is_shallow;  /* calls to functions that have loops are stepped over */
    bool other_route; /* where an input chooses between loops, the other one is taken */
} WalkOptions;

/* The trace lives in `arena`. `synthetic` learns which inputs are sizes, and then starts a new
 * generation. */
WalkTrace walk_function(Arena *arena, Code *code, const CodeFunction *function,
                        const Signature *signature, SyntheticInputs *synthetic,
                        WalkOptions options);
