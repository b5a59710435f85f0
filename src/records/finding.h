/* A stall's cause, on one line, with its fix. docs/rules.md has a section for each rule. */
#pragma once

#include "base/arena.h"
#include "records/shares.h"

#include <jansson.h>

/* X(constant, name, the stall, what it finds) */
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
    X(LARGE_LOOP, "large-loop", FRONT_END, "A loop's body does not fit the micro-op cache")

typedef enum {
#define X(constant, name, stall, summary) RULE_##constant,
    RULES(X)
#undef X
        RULE_COUNT
} Rule;

const char *rule_name(Rule rule);
const char *rule_summary(Rule rule);
Share rule_stall(Rule rule);
/* RULE_COUNT if there is none of that name. */
Rule rule_find(const char *name);

/* How a finding's texts name a loop, before the number of its line. No other line is named. */
#define LOOP_WORDS "the loop"
#define LINE_WORDS " on line "

/* Its texts are in lower case and have no full stop. Names from the source stand in backquotes. */
typedef struct {
    Rule rule;
    int line;
    const char *message, *fix, *assumes;
    double low_gain,
        high_gain; /* for the loop that holds it: on the poorer terms, and the better */
    double saved;  /* the cycles of a call that the fix saves, in the worst case */
} Finding;

typedef LIST(Finding) Findings;

/* The costliest first. What is saved only if branches follow no pattern counts for less. */
void findings_sort(Findings *findings);
json_t *findings_to_json(const Findings *findings);
/* As in "1.2x to 3x". */
const char *finding_gain(Arena *arena, const Finding *finding);
/* As in "1.2x", "15x" or "over 100x". */
const char *ratio_text(Arena *arena, double ratio);
