/* Any run or import as a tree of stacks, for the views and the exports that go by calls. */
#pragma once

#include "report/report.h"

/* What may be counted along a stack. X(constant, name, title, title in one word) */
#define STACK_EVENTS(X)                                                                            \
    X(TIME, "time", "Time, with the kernel's", "Time")                                             \
    X(KERNEL, "kernel", "Time in the kernel", "Kernel")                                            \
    X(INSTRUCTIONS, "instructions", "Instructions", "Instructions")                                \
    X(RETIRING, "retiring", "Retiring", "Retiring")                                                \
    X(FRONT_END, "front_end", "Front-End Bound", "FrontEnd")                                       \
    X(BAD_SPECULATION, "bad_speculation", "Bad Speculation", "BadSpeculation")                     \
    X(BACK_END, "back_end", "Back-End Bound", "BackEnd")                                           \
    X(FETCH_LATENCY, "fetch_latency", "Fetch Latency", "FetchLatency")                             \
    X(FETCH_BANDWIDTH, "fetch_bandwidth", "Fetch Bandwidth", "FetchBandwidth")                     \
    X(MEMORY, "memory", "Memory Bound", "Memory")                                                  \
    X(CORE, "core", "Core Bound", "Core")

typedef enum {
#define X(constant, name, title, word) STACK_##constant,
    STACK_EVENTS(X)
#undef X
        STACK_EVENT_COUNT
} StackEvent;

typedef struct {
    const char *name, *title, *word;
} EventNames;

extern const EventNames stack_events[STACK_EVENT_COUNT];

typedef struct {
    const Result *result;
    const CallTree *tree;
    const char **labels; /* of its functions */
    const char *unit;    /* of all its costs but the instructions */
    bool has[STACK_EVENT_COUNT];
} RunStacks;

/* Whether it knows who calls whom. Any other result has a stack of one frame for each function. */
bool run_has_stacks(const Result *result);
/* Not for a forecast. It all lives in `arena`. */
RunStacks run_stacks_make(Arena *arena, const Result *result, bool full_names);
/* NULL names the time. Fails, and lists the names, unless it is one of those that `has` marks. */
bool stack_event_parse(const char *name, const bool has[STACK_EVENT_COUNT], StackEvent *event,
                       Error *error);
int64_t stack_event_value(const RunCost *cost, StackEvent event);
/* As call_tree_sum, and it marks the arcs that are rough. */
CallSums run_sum_calls(Arena *arena, const Result *result, const CallTree *tree);
/* For each of `places`, the result's function or NULL. */
const FunctionResult **run_find_functions(Arena *arena, const Result *result,
                                          const FunctionPlaces *places);
/* A copy in which a function's calls from different lines of one stack are one context. */
const CallTree *stacks_merge_lines(Arena *arena, const CallTree *tree);
