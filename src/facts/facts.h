/* What the cost of a function depends on, and its code does not show: how often each loop iterates,
 * where each access finds its data, and how often each branch is mispredicted. Each fact says where
 * it came from. Counts are for one call. The record lives in an arena, and points into the code. */
#pragma once

#include "code/code.h"
#include "facts/data.h"
#include "records/finding.h"

enum { MAX_LOOP_DEPTH = 12, CACHE_LEVELS = 3, TLB_LEVELS = 2 };
enum { LONGEST_SEARCH = 64 }; /* the most iterations that a binary search can have */
#define FACTS_NONE UINT32_MAX

typedef enum {
    TRIPS_COMPUTED, /* from the code and the sizes */
    TRIPS_LONG,     /* the data ends the loop, after it has gone through all of an array */
    TRIPS_SHORT,    /* the data ends it soon */
    TRIPS_TREE,     /* it descends a tree */
} TripCountKind;

typedef struct {
    const CodeBlock *block;
    double executions;
    bool is_stepped_over;  /* the facts do not reach into the function that the block calls */
    double library_cycles; /* of all those calls together */
} BlockFacts;

typedef LIST(BlockFacts) LoopBlocks;

typedef struct {
    const Op *op;
    uint32_t access;   /* or FACTS_NONE */
    double cycles;     /* that it adds to an iteration */
    bool is_forwarded; /* it loads what the step before it stored */
    bool is_chased;    /* it loads from where the step before it points */
    bool is_shared;    /* something off the path needs its result too */
} PathStep;

/* The longest chain of dependences that one iteration hands to the next. */
typedef struct {
    double cycles; /* for an iteration, with all data in L1 */
    LIST(PathStep) steps;
} CriticalPath;

/* A loop, as one chain of callers reaches it. */
typedef struct {
    uint32_t parent, depth;
    const CodeFunction *function;
    uint32_t cfg_loop;  /* its number in that function's graph */
    uint64_t call_path; /* a hash of the chain of callers */
    Evidence evidence;
    const Op *exit;      /* the branch that usually ends it, or NULL */
    const Op *data_exit; /* a branch by which the data may end it, or NULL */
    TripCountKind kind;
    bool breaks;   /* after `data_exit`, the loop around it goes on */
    bool is_split; /* the compiler made it out of a part of its parent's body */
    bool has_inner_loops;
    bool is_steered;   /* comparisons of data decide how far each iteration gets, as in a merge */
    double trips;      /* the mean trip count */
    double iterations; /* in all */
    LoopBlocks blocks; /* that it runs, in callees too, but not in the loops inside it */
    CriticalPath critical_path; /* empty if it has inner loops, or too few iterations */
    const char *assumes;        /* the sizes that its counts rest on, as in "n = 2,048"; or "" */
} LoopFacts;

/* The loads and stores of one instruction in one loop. */
typedef struct {
    const Op *op;
    uint32_t loop;
    uint16_t object;
    int field; /* or -1 */
    Evidence evidence;
    bool is_scalar;   /* it goes to one variable, and to no element of an array */
    bool shares_line; /* usually, with an earlier access of the same iteration */
    bool is_prefetched;
    Dependence address;
    double executions;
    uint32_t samples; /* how many executions were looked at */
    uint64_t first_address;
    uint64_t span;                  /* from the lowest address among the samples to the highest */
    double strides[MAX_LOOP_DEPTH]; /* in bytes, by depth of loop; INFINITY where it scatters */
    double misses[CACHE_LEVELS], page_misses[TLB_LEVELS]; /* for each execution */
    /* The bytes of the cache lines that it touches in one run of the loop at each depth. */
    double footprints[MAX_LOOP_DEPTH + 1];
    double range; /* the bytes that it may go to in a call */
} AccessFacts;

/* An indirect jump or call, or a conditional jump that ends no loop, in one loop. */
typedef struct {
    const CodeFunction *function;
    const CodeBlock *block;
    uint32_t loop;
    Evidence evidence;
    bool is_indirect;
    bool is_data_dependent; /* the data decides it, and either way is possible */
    bool tests_zero;        /* whether a whole value is zero */
    uint8_t compared_size;  /* in bytes */
    Dependence condition;
    double executions, mispredict_rate;
} BranchFacts;

typedef struct {
    LIST(LoopFacts) loops; /* the first stands for the function; each follows its parent */
    LIST(AccessFacts) accesses;
    LIST(BranchFacts) branches;
    LIST(DataObject) objects;
    LIST(DataField) fields;
    bool has_given_sizes; /* the user has named some */
} Facts;

#define EACH_ACCESS(access, facts)                                                                 \
    for (const AccessFacts *(access) = (facts)->accesses.items;                                    \
         (access) < (facts)->accesses.items + (facts)->accesses.count; (access)++)
#define EACH_BRANCH(branch, facts)                                                                 \
    for (const BranchFacts *(branch) = (facts)->branches.items;                                    \
         (branch) < (facts)->branches.items + (facts)->branches.count; (branch)++)
#define EACH_BLOCK(visit, loop)                                                                    \
    for (const BlockFacts *(visit) = (loop)->blocks.items;                                         \
         (visit) < (loop)->blocks.items + (loop)->blocks.count; (visit)++)

/* Whether `loop` is `outer`, or lies inside it. */
bool loop_is_within(const Facts *facts, uint32_t loop, uint32_t outer);
/* The loop around `loop` at `depth`, which is at most its own. */
uint32_t loop_ancestor(const Facts *facts, uint32_t loop, uint32_t depth);
/* The instructions in its blocks. */
size_t loop_size(const LoopFacts *loop);

uint32_t access_depth(const Facts *facts, const AccessFacts *access);
/* The depth of the innermost loop in which its address moves, or 0. */
uint32_t access_moving_depth(const Facts *facts, const AccessFacts *access);
/* In its own loop. */
double access_stride(const Facts *facts, const AccessFacts *access);
/* The part of that stride that all the loop's accesses to the same object use. */
double access_density(const Facts *facts, const AccessFacts *access);
