/* The little of one compiled file that the analysis of its whole program needs. It holds no
 * pointers but to its own arrays, so it can be cached. */
#pragma once

#include "base/buffer.h"
#include "code/argument_values.h"
#include "features/fact_features.h"

#define SUMMARY_NONE UINT32_MAX

typedef struct {
    uint32_t name; /* its symbol, as an offset in `names` */
    uint32_t is_static, is_address_taken;
    uint32_t first_call, call_count;
    float bytes;
    float live_bytes;   /* those that a call is expected to reach */
    float instructions; /* that a call is expected to run, without its callees' */
    float heat;
    float traits[TRAIT_COUNT];
} FunctionSummary;

/* One through a pointer has neither a callee nor a name. */
typedef struct {
    uint32_t callee, name; /* a function of this file, or else a symbol; or SUMMARY_NONE */
    uint32_t loop;         /* the innermost around it in its function, or CFG_NONE */
    float runs;            /* in one call of its function */
    float loop_runs;       /* likewise, of that loop's header */
    float loop_bytes;      /* that an iteration is expected to reach */
    PassedValues passed;
} CallSummary;

typedef struct {
    LIST(FunctionSummary) functions; /* as in its graph */
    LIST(CallSummary) calls;
    LIST(uint32_t) addressed; /* the names of others' symbols whose addresses it takes */
    LIST(char) names;
    double data_bytes; /* of its variables */
} UnitSummary;

/* It lives in `arena`, and points into nothing else. */
UnitSummary unit_summary_make(Arena *arena, const PlacedInstructions *instructions,
                              const PredictedFacts *facts);

/* In this machine's own layout. */
void unit_summary_put(Buffer *out, const UnitSummary *summary);
/* The summary points into `bytes`, which unit_summary_put made. False if they end too soon. */
bool unit_summary_take(Bytes bytes, UnitSummary *summary);
