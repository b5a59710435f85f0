/* What a walk through a function found: a short sample of its passes through blocks, each weighted
 * by how many it stands for, and what its loops, accesses and branches did. It lives in an arena.
 */
#pragma once

#include "code/code.h"
#include "whatif/value.h"

enum { DEEPEST_NEST = 12 };
#define TRACE_NONE UINT32_MAX

typedef enum {
    TRIPS_COMPUTED, /* from the code and the sizes */
    TRIPS_LONG,     /* the data ends it, and it is taken to go through all of that */
    TRIPS_SHORT,    /* the data ends it soon */
    TRIPS_TREE,     /* it descends a tree */
} TripsKind;

/* A loop, in one chain of callers. The first nest is the calls of the function itself. */
typedef struct {
    uint32_t parent, depth;
    const CodeFunction *function;
    uint32_t loop;
    uint64_t context;    /* tells the chain of callers */
    const Op *exit;      /* the branch that usually ends it, or NULL */
    const Op *data_exit; /* one by which the data may end it, or NULL */
    TripsKind kind;
    bool breaks;     /* after `data_exit`, the loop around it goes on */
    bool is_split;   /* one loop of the source, which the compiler has made a nest of */
    bool starts_far; /* what ends it is reached through a look-up */
    bool has_children;
    bool is_steered;          /* the data sets the pace of what its rounds last compare */
    bool is_judged;           /* its edges have been looked at, for `is_split` */
    double trips, iterations; /* each time that it runs; and in all, for one call */
    int runs;
    uint64_t last_trips;
    uint64_t bound_origins, shift_origins; /* of what ends it, and of shifts that go too far */
    uint64_t limit;        /* on its rounds, where that is less than would be assumed; or 0 */
    uint64_t merged_trips; /* of an inner loop that has the same header, or 0 */
} Nest;

/* How an address moves from one round of a loop to the next. */
typedef struct {
    uint64_t run, round, address; /* at the last look */
    int64_t step;
    uint32_t steps, repeats;            /* seen; and of those, the same as the one before */
    double distance, repeated_distance; /* the sums of each */
} Motion;

/* The accesses of one instruction in one nest. */
typedef struct {
    const Op *op;
    uint32_t nest;
    uint16_t region;
    int input;
    uint64_t origins; /* of its addresses */
    uint8_t flags;    /* likewise */
    bool is_single;
    uint64_t first, lowest, highest;
    uint32_t seen, shared; /* the second are in a line that the same round has already touched */
    double stack_bytes;    /* in use, for a local array */
    Motion motions[DEEPEST_NEST];
    double executions;
    /* Set by locality_judge: */
    double strides[DEEPEST_NEST]; /* in bytes, for each loop around it; INFINITY if it scatters */
    double misses[3], page_misses[2]; /* for each execution, in each cache and TLB */
    double bytes;                     /* of all the lines that it touches in a call */
    bool is_prefetched;
} Stream;

/* A choice of ways in one nest: a conditional jump that ends no loop, or an indirect one. */
typedef struct {
    const CodeFunction *function;
    const CodeBlock *block;
    uint32_t nest;
    uint64_t origins; /* of what it compares */
    uint8_t flags;
    uint64_t outcomes; /* the latest, from the lowest bit */
    uint32_t seen, taken, changed, tossed;
    double odds;                   /* summed over the tosses */
    uint64_t left, right;          /* what it last compared, or where it went */
    bool has_followed, has_stayed; /* one side has taken over the other's value; has kept its own */
    uint8_t size;                  /* of what it compares, in bytes */
    bool tests_zero;               /* whether a whole value is zero */
    bool is_indirect;
    bool guesses_path; /* it decides which loops or cases run, and the data might say otherwise */
    double executions, doubt; /* the second is the share that is mispredicted */
} Branch;

typedef struct {
    const CodeBlock *block;
    uint64_t next; /* the address that ran next */
    uint32_t nest, branch, first_access;
    bool surprises;       /* it ends a loop after another number of rounds than the last time */
    bool is_stepped_over; /* the call that ends it */
    float bytes;          /* that a library's function or a `rep` works through */
    double weight;
} Pass;

typedef struct {
    uint64_t address;
    uint32_t stream; /* or TRACE_NONE, for the stack and for constants */
} Reference;

typedef struct {
    LIST(Pass) passes;
    LIST(Reference) references;
    LIST(Nest) nests;
    LIST(Stream) streams;
    LIST(Branch) branches;
    double instructions; /* of one call */
    bool is_cut;         /* the walk gave up */
    bool skips_calls;    /* to functions of the file, as it does where they recurse */
    bool forks;          /* some input chose between loops, so another route would see others */
    /* The origins of counts that shift too far; and of numbers that are divided by the bits of a
     * word, as a place in an array of bits is, so that only their low bits count. */
    uint64_t exponents, bit_places;
} WalkTrace;

/* Whether `nest` is `outer`, or lies inside it. */
bool trace_within(const WalkTrace *trace, uint32_t nest, uint32_t outer);
/* The nest around `nest` at `depth`, which is at most its own. */
uint32_t trace_ancestor(const WalkTrace *trace, uint32_t nest, uint32_t depth);

/* Notes where `address` is in round `round` of a loop's run number `run`. */
void motion_observe(Motion *motion, uint64_t run, uint64_t round, uint64_t address);
void branch_observe(Branch *branch, uint64_t left, uint64_t right, bool taken, double odds);
/* Adds up the weights, and judges the branches. */
void trace_finish(WalkTrace *trace);
