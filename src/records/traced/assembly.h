/* The instructions that a run's hot functions executed, with their costs. docs/formats.md describes
 * the JSON. All parts live in the arena of whoever made it. */
#pragma once

#include "records/function_place.h"
#include "records/traced/run_cost.h"

enum { ASSEMBLY_VERSION = 1 };

/* The least part of a run that a symbol's code must have, to be kept. */
#define LEAST_ASSEMBLY_WEIGHT 0.0005

/* A function's own code, or one inlined copy of it. Its index is above that of the outer one. */
typedef struct {
    int64_t function;
    int64_t outer, line; /* the scope that inlines it, or NO_VALUE; and where, or 0 */
} AssemblyScope;

typedef struct {
    int64_t address, size; /* the first is that of its file's own headers */
    int64_t scope, line;
    RunCost cost;
    /* Over the whole run, estimated from its sample; or NO_VALUE: */
    int64_t mispredicts, l1_misses, l2_misses, l3_misses;
    int64_t taken;   /* of a conditional jump */
    int64_t samples; /* how many of its executions those estimates rest on */
    int64_t loop_depth;
    int64_t loop_entries; /* NO_VALUE unless it heads a loop; 0 if they are too few to tell */
    const char *text;
} AssemblyInstruction;

typedef struct {
    FunctionPlaces functions;
    LIST(AssemblyScope) scopes;
    LIST(AssemblyInstruction) instructions; /* by their holder, costliest first; then by address */
} Assembly;

/* The outermost scope around this one. */
int64_t assembly_holder(const Assembly *assembly, int64_t scope);

json_t *assembly_to_json(const Assembly *assembly);
/* NULL unless `object` is such JSON. */
const Assembly *assembly_from_json(Arena *arena, json_t *object);
