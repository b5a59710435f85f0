/* An object's functions, decoded when each is first needed. One thread uses it. */
#pragma once

#include "binary/object.h"
#include "code/libc_costs.h"
#include "isa/x86/op.h"

typedef struct {
    const CfgBlock *cfg;
    const Op *ops, *last; /* one of no length follows */
    uint32_t count, access_count;
    uint32_t next, target;          /* blocks, by falling through and by jumping; or CFG_NONE */
    const CallEdge *call;           /* or NULL */
    const LibraryFunction *library; /* what stands for the callee, if that is not in the file */
    uint64_t
        loops_ahead; /* a bit for each loop that this iteration of its own loop may still reach */
    bool has_table, prefetches;
    bool never_returns; /* it never returns */
    bool is_rare; /* the compiler thinks it cold, or it reports something, or it never returns */
} CodeBlock;

typedef struct {
    const CfgFunction *cfg;
    CodeBlock *blocks;
    bool *holds_loops; /* for each loop: one lies inside it, perhaps in a function that it calls */
    bool has_loops;    /* likewise */
} CodeFunction;

typedef struct {
    Arena *arena;
    const Object *object;
    CodeFunction *functions;
    OperationIndex operations;
} Code;

Code *code_open(Arena *arena, const Object *object);
const CodeFunction *code_function(Code *code, const CfgFunction *function);
/* NULL if none starts there. */
const CodeFunction *code_function_at(Code *code, uint64_t address);

/* The edges that leave a block, of which there are `*count`. */
const FlowEdge *code_edges(const CodeFunction *function, uint32_t block, size_t *count);
/* Whether a block is just a short test and a conditional jump. */
bool code_only_compares(const CodeBlock *block);
