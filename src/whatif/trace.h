/* What a walk through a function found: the facts, and a short sample of the blocks that it ran,
 * each weighted by how many executions it stands for. It lives in an arena. */
#pragma once

#include "facts/facts.h"
#include "whatif/value.h"

/* The walk's own notes on a loop. */
typedef struct {
    bool starts_indirect; /* the data that ends it is reached through a look-up */
    bool has_checked_split;
    int runs;
    uint64_t last_trips;
    FieldSet bound_origins; /* of what ends it */
    FieldSet shift_origins; /* of counts that shift by more than a word's width */
    uint64_t limit;         /* on its trip count, where that is less than would be assumed; or 0 */
    uint64_t merged_trips;  /* of an inner loop that has the same header, or 0 */
} WalkLoop;

/* How an address moves from one iteration of a loop to the next. */
typedef struct {
    uint64_t run, iteration, address; /* at the last look */
    int64_t step;
    uint32_t steps;
    uint32_t repeats;                   /* steps that were the same as the one before */
    double distance, repeated_distance; /* the sums of all steps, and of the repeats */
} StrideSample;

/* The walk's own notes on an access. */
typedef struct {
    uint64_t lowest, highest;
    uint32_t shared;    /* samples in a line that the same iteration had already touched */
    double stack_bytes; /* in use, for a local array */
    StrideSample strides[MAX_LOOP_DEPTH];
} WalkAccess;

/* The walk's own notes on a branch. */
typedef struct {
    uint8_t flags;     /* of the values that it compares */
    uint64_t outcomes; /* the latest, from the lowest bit */
    uint32_t seen, taken;
    uint32_t changed;     /* executions that compared other values than the one before */
    uint32_t randomized;  /* executions whose outcome was drawn at random */
    double rarer_odds;    /* the chance of the rarer outcome, summed over those */
    uint64_t left, right; /* what it last compared, or where it went */
    /* Both of these together mark a running maximum: */
    bool has_followed; /* one side has taken over the other's value */
    bool has_stayed;   /* one side has kept its own */
    bool guesses_path; /* it decides which loops or cases run, and real data might say otherwise */
} WalkBranch;

typedef struct {
    const CodeBlock *block;
    uint64_t next; /* the address that ran next */
    uint32_t loop, branch, first_access;
    bool exit_mispredicted; /* it ends a loop after another trip count than the last time */
    bool is_stepped_over;   /* the call that ends it */
    float bytes;            /* that a library's function or a `rep` works through */
    double weight;
} BlockExecution;

typedef struct {
    uint64_t address;
    uint32_t access; /* or FACTS_NONE, for the stack and for constants */
} SampledAddress;

typedef struct {
    /* The walk fills in the counts, miss_model_apply the strides and misses, and
     * assumed_facts_complete the rest. */
    Facts facts;
    LIST(WalkLoop) loops; /* these three are in the order of the facts' lists */
    LIST(WalkAccess) accesses;
    LIST(WalkBranch) branches;
    LIST(BlockExecution) executions;
    LIST(SampledAddress) addresses;
    double instructions; /* of one call */
    bool is_cut;         /* the walk gave up */
    bool skips_calls;    /* to functions of the file, as it does where they recurse */
    bool forks;          /* some input chose between loops, so another route would see others */
    FieldSet exponents;  /* inputs that are counts of shifts by more than a word's width */
    FieldSet bit_places; /* inputs that are divided by a word's width, as an index of a bit is */
} WalkTrace;

#define EACH_EXECUTION(execution, trace)                                                           \
    for (const BlockExecution *(execution) = (trace)->executions.items;                            \
         (execution) < (trace)->executions.items + (trace)->executions.count; (execution)++)

static inline WalkAccess *trace_access_notes(const WalkTrace *trace, const AccessFacts *access)
{
    return &trace->accesses.items[access - trace->facts.accesses.items];
}

/* Notes where `address` is in `iteration` of a loop's run number `run`. */
void stride_observe(StrideSample *sample, uint64_t run, uint64_t iteration, uint64_t address);
void branch_observe(WalkBranch *branch, uint64_t left, uint64_t right, bool taken,
                    double rarer_odds);
/* Adds up the weights, and estimates the mispredict rates. */
void trace_finish(WalkTrace *trace);
