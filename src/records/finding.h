/* A stall's cause, on one line, with its fix. docs/rules.md has a section for each rule. */
#pragma once

#include "base/arena.h"
#include "records/shares.h"

#include <jansson.h>
#include <stdint.h>

/* X(constant, name, the stall or NONE for the kernel, what it finds) */
#define RULES(X)                                                                                   \
    X(COLUMN_ORDER, "column-order", BACK_END, "An inner loop walks down a column")                 \
    X(STRIDED_ACCESS, "strided-access", BACK_END, "Each access needs a new cache line")            \
    X(MISSING_TILING, "missing-tiling", BACK_END, "Data leaves the cache before it is used again") \
    X(POINTER_CHASING, "pointer-chasing", BACK_END, "Each load waits for the one before")          \
    X(SPARSE_FIELDS, "sparse-fields", BACK_END, "A loop uses a few fields of big structs")         \
    X(RANDOM_GATHER, "random-gather", BACK_END, "Loaded data scatters the accesses")               \
    X(UNPREDICTABLE_BRANCH, "unpredictable-branch", BAD_SPECULATION, "Data decides a branch")      \
    X(CONDITIONAL_STORE, "conditional-store", BAD_SPECULATION, "Data decides whether to store")    \
    X(BRANCH_LADDER, "branch-ladder", BAD_SPECULATION, "One value goes down a ladder of tests")    \
    X(BRANCHY_SEARCH, "branchy-search", BAD_SPECULATION, "A search branches at each step")         \
    X(INDIRECT_CALL, "indirect-call", BAD_SPECULATION, "Data decides where a call or switch goes") \
    X(UNPREDICTABLE_EXIT, "unpredictable-exit", BAD_SPECULATION, "Data ends a short inner loop")   \
    X(REDUCTION_CHAIN, "reduction-chain", BACK_END, "Every step waits for one accumulator")        \
    X(RECURRENCE, "recurrence", BACK_END, "Each iteration waits for the one before")               \
    X(STORE_LOAD_CHAIN, "store-load-chain", BACK_END,                                              \
      "A load waits for the last iteration's store")                                               \
    X(DIVISION, "division", BACK_END, "A loop waits for the divider")                              \
    X(COSTLY_CALL, "costly-call", RETIRING, "A loop spends its time in a library call")            \
    X(ALIASING, "aliasing", RETIRING, "Pointers that may overlap keep a loop slow")                \
    X(NOT_VECTORIZED, "not-vectorized", RETIRING, "A simple loop does one element at a time")      \
    X(LARGE_LOOP, "large-loop", FRONT_END, "A loop's body does not fit the micro-op cache")        \
    RUN_RULES(X)

/* Those that need a run. */
#define RUN_RULES(X)                                                                               \
    X(ALLOCATION_CHURN, "allocation-churn", RETIRING, "Small blocks are allocated one by one")     \
    X(SLOW_GROWTH, "slow-growth", RETIRING, "A block is reallocated a little larger each time")    \
    X(SMALL_SYSTEM_CALLS, "small-system-calls", NONE, "Many system calls do little each")          \
    X(PAGE_FAULTS, "page-faults", NONE, "Fresh pages are faulted in")                              \
    X(CALL_OVERHEAD, "call-overhead", RETIRING, "Calling a short function costs much of its time") \
    X(MISSED_INLINING, "missed-inlining", RETIRING, "Short functions are called across files")     \
    X(UNOPTIMIZED, "unoptimized", RETIRING, "Hot code was built without optimization")             \
    X(SPILLS, "spills", RETIRING, "A loop keeps its values on the stack")                          \
    X(LINEAR_SEARCH, "linear-search", RETIRING, "A search goes through items one by one")          \
    X(INTERPRETER_DISPATCH, "interpreter-dispatch", RETIRING,                                      \
      "Choosing each next case costs much")                                                        \
    X(PREDICTABLE_CMOV, "predictable-cmov", BACK_END,                                              \
      "A conditional move waits where a branch would not")                                         \
    X(FAILED_FORWARDING, "failed-forwarding", BACK_END,                                            \
      "A load is wider than the store before it")                                                  \
    X(FALSE_DEPENDENCY, "false-dependency", BACK_END,                                              \
      "An instruction waits for a value that it ignores")                                          \
    X(DIRTY_UPPER, "dirty-upper", BACK_END, "SSE code follows AVX code with no vzeroupper")        \
    X(DENORMALS, "denormals", BACK_END, "Arithmetic meets denormal numbers")                       \
    X(SET_CONFLICT, "set-conflict", BACK_END, "A stride puts all its lines in a few cache sets")   \
    X(TLB_REACH, "tlb-reach", BACK_END, "Data is spread over more pages than the TLB holds")       \
    X(FALSE_SHARING, "false-sharing", BACK_END, "Threads write separate data in one cache line")   \
    X(TRUE_SHARING, "true-sharing", BACK_END, "Threads keep writing the same data")                \
    X(TAKEN_BRANCHES, "taken-branches", FRONT_END, "The usual path keeps jumping over rare code")  \
    X(JUMP_ERRATUM, "jump-erratum", FRONT_END, "Jumps on 32-byte boundaries are decoded anew")     \
    X(LARGE_CODE, "large-code", FRONT_END, "The hot code outgrows the front end's caches")

typedef enum {
#define X(constant, name, stall, summary) RULE_##constant,
    RULES(X)
#undef X
        RULE_COUNT,
    FIRST_RUN_RULE = RULE_ALLOCATION_CHURN
} Rule;

const char *rule_name(Rule rule);
const char *rule_summary(Rule rule);
/* SHARE_NONE for time in the kernel. */
Share rule_stall(Rule rule);
/* As share_key and share_title, or the kernel's. */
const char *rule_stall_key(Rule rule);
const char *rule_stall_title(Rule rule);
/* RULE_COUNT if there is none of that name. */
Rule rule_find(const char *name);

/* Where facts come from, from the weakest to the strongest. */
typedef enum {
    EVIDENCE_ASSUMED,   /* a stated worst case, or the user's --assume */
    EVIDENCE_PREDICTED, /* by a network */
    EVIDENCE_CARRIED,   /* from a run of the code as it was before an edit */
    EVIDENCE_OBSERVED,  /* in a run of this very code */
} Evidence;

const char *evidence_name(Evidence evidence);

/* How a finding's texts name a loop, before the number of its line. Only a finding from a run
 * names other lines. */
#define LOOP_WORDS "the loop"
#define LINE_WORDS " on line "

/* Its texts are in lower case and have no full stop. Names from the source stand in backquotes. */
typedef struct {
    Rule rule;
    int line;
    const char *message, *fix, *assumes;
    /* The speed-up of its loop, on the poorer terms and the better; from a run, of the program. */
    double low_gain, high_gain;
    /* The cycles of a call that the fix saves, in the worst case; from a run, the part of it. */
    double saved;
    Evidence evidence;
    const char *file; /* of its line; NULL if that is its function's */
    uint64_t anchor;  /* from a run: its line's excerpt_anchor, or 0 */
} Finding;

static inline bool finding_is_from_run(const Finding *finding)
{
    return finding->evidence >= EVIDENCE_CARRIED;
}

/* Sets the gains of one from a run, from the least and the most of the run that it saves. */
void finding_set_savings(Finding *finding, double low, double high);

typedef LIST(Finding) Findings;

/* With its texts in `arena`. */
Finding finding_copy(Arena *arena, const Finding *finding);
/* The costliest first. What is saved only if branches follow no pattern counts for less. */
void findings_sort(Findings *findings);
json_t *findings_to_json(const Findings *findings);
/* Appends those of a run. False unless `array` is such JSON. */
bool findings_from_json(Arena *arena, json_t *array, Findings *findings);
/* As in "1.25x to 3.0x, for that loop", or "2.0% to 5.9% faster, for the whole run". */
const char *finding_gain(Arena *arena, const Finding *finding);
/* As in "1.05x", "2.5x", "15x" or "over 100x". */
const char *ratio_text(Arena *arena, double ratio);
