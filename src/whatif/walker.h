/* What the parts of a walk share. */
#pragma once

#include "whatif/trip_count.h"
#include "whatif/walk.h"

enum { DEEPEST_CALLS = 8, RECENT_LINES = 16, SITE_SLOTS = 256 };

/* A function that has been called and has not returned. */
typedef struct Activation {
    const CodeFunction *function;
    const struct Activation *caller;
    uint64_t context;
    int depth;
    uint32_t outer_frames; /* those of its callers */
} Activation;

/* A run of a loop. */
typedef struct {
    uint32_t loop, cfg_loop;
    uint64_t run, iteration;
    LoopProgress progress;
} WalkFrame;

typedef struct {
    const void *site;
    uint64_t context;
    uint64_t loop;
} SiteKey;

/* Numbers the loops, accesses or branches. The latest are found without hashing. */
typedef struct {
    Map numbers;
    struct {
        SiteKey key;
        uint32_t number;
    } latest[SITE_SLOTS];
} WalkIndex;

typedef struct {
    Arena *arena;
    Code *code;
    SyntheticInputs *synthetic;
    WalkOptions options;
    WalkTrace trace;
    bool records;
    size_t recorded, followed; /* instructions */
    uint64_t runs, skips;      /* so far, of loops and of skipped iterations */
    uint64_t allocated;
    uint32_t depth;               /* of the innermost frame */
    uint64_t lines[RECENT_LINES]; /* that this iteration has touched */
    size_t line_count;
    WalkIndex loops, accesses, branches;
    WalkFrame frames[MAX_LOOP_DEPTH];
    Emulator emulator;
} Walker;

/* The number of a site in the innermost loop. It is `fresh` if the site is new. */
uint32_t walker_site(Walker *walker, WalkIndex *sites, const void *site,
                     const Activation *activation, size_t fresh);

/* Each of these returns the block that comes next, or CFG_NONE once the function has returned. */

/* Follows blocks from `block` until they leave `loop` or come back to its header. */
uint32_t walk_iteration(Walker *walker, const Activation *activation, uint32_t cfg_loop,
                        uint32_t block);
uint32_t walk_loop(Walker *walker, const Activation *activation, uint32_t cfg_loop);

/* Where the conditional jump that ends `block` goes. Sets `*number` if it is a choice of ways. */
uint32_t walk_branch(Walker *walker, const Activation *activation, const CodeBlock *block,
                     uint32_t *number);
/* Notes where an indirect jump or call goes, and returns the number of that branch. */
uint32_t walk_indirect(Walker *walker, const Activation *activation, const CodeBlock *block,
                       WalkValue target, uint64_t choice);
/* How many iterations the data allows a loop that it ends. Sets the loop's kind. */
uint64_t walk_assumed_trips(Walker *walker, const WalkFrame *frame, const LoopExit *exit);

/* Does to the registers what a library's function would. Returns the bytes that it works through.
 */
double walk_library(Walker *walker, const CodeBlock *block);
