/* A bounded sample of a traced run's timed passes, with what the caches and predictors made of
 * them. Facts are read from it, and experiments replay it. */
#pragma once

#include "pipeline/simulator.h"
#include "profile/causes.h"

/* It lives in the profile's arena. */
typedef struct {
    BlockShape shape;
    InstructionProfile **sites;
    uint32_t number; /* from 0, among the kept ones */
    bool ends_in_call;
} KeptBlock;

typedef struct {
    const KeptBlock *block;
    uint64_t stack_slot; /* of the return address, if it ends in a call or a return; or 0 */
    uint32_t time;       /* its simulator_pass_time */
    uint16_t accesses;
    uint8_t instructions;
    bool counts; /* it is in the function that is measured, or there is none */
} KeptPass;

typedef struct {
    uint64_t stack_slot;
    const KeptBlock *caller, *callee; /* the second may be NULL */
} KeptFrame;

/* Larger values are hashes, which only tell whether two are equal. */
enum { KEPT_VALUE_LIMIT = 1 << 24 };

/* A call's first three arguments; or first a divisor, or whether a conditional move moved. */
typedef struct {
    uint32_t step; /* which of the window's instructions it is of */
    uint32_t words[3];
} KeptValue;

typedef struct {
    uint64_t start, size;
    const AllocationSite *site;
} KeptAllocation;

/* Passes in a row, of one thread. */
typedef struct {
    Arena arena;
    uint32_t process; /* from 0, as their streams began */
    uint64_t number;  /* among all the windows of its process */
    double own_scale; /* how many such stretches of the run it stands for, among all windows */
    double scale;     /* the same among the kept ones, once they are finished */
    bool has_dirty_upper;
    LIST(KeptFrame) frames; /* the innermost of those open at its start, outermost first */
    SharedLines shared;
    LIST(KeptPass) passes;
    LIST(uint64_t) addresses;
    uint8_t *hits;              /* for each address */
    LIST(FetchOutcome) fetches; /* for each instruction */
    LIST(KeptValue) values;
    LIST(KeptAllocation) allocations;
    uint64_t next; /* the address that ran after it */
} KeptWindow;

enum { MOST_KEPT_WINDOWS = 256, MOST_PASS_ACCESSES = 1024 };

/* Zeroed is empty. The owner calls kept_windows_free. */
typedef struct {
    KeptWindow windows[MOST_KEPT_WINDOWS];
    size_t count;
    int halvings;
    uint32_t process_count, block_count;
} KeptWindows;

/* Whether a window with this process, number and own scale would be kept. */
bool kept_windows_want(const KeptWindows *kept, const KeptWindow *window);
/* Takes over the window. To make room, it drops about half of them, and later wants fewer. */
void kept_windows_add(KeptWindows *kept, KeptWindow window);
/* Call this after the last. It puts them in order, and sets their scales. */
void kept_windows_finish(KeptWindows *kept);
void kept_windows_free(KeptWindows *kept);
