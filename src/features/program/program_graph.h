/* The call graph of a program, joined by name from the summaries of its files. It lives in an arena
 * and is read-only, so threads may share it. */
#pragma once

#include "features/program/unit_summary.h"

typedef struct {
    uint32_t caller, callee;
    const CallSummary *call; /* NULL from the node that stands for all pointers */
    double runs;             /* in one call of the caller */
} ProgramCall;

typedef struct {
    const FunctionSummary *summary;
    uint32_t unit;
    bool is_address_taken;
    bool is_entry; /* it is `main`, or code that we cannot see may call it */
    LIST(ProgramCall) calls, callers;
} ProgramFunction;

typedef struct {
    const UnitSummary *units;
    size_t unit_count;
    uint32_t *firsts; /* each unit's first function */
    /* The last is no function. Calls through pointers go to it, and on to each possible target. */
    LIST(ProgramFunction) functions;
    bool is_whole; /* it has every file of the build */
    bool has_main;
} ProgramGraph;

/* The summaries must outlast it. */
ProgramGraph program_graph_join(Arena *arena, const UnitSummary *units, size_t count,
                                bool is_whole);
