/* What an edit does to a program, from one saved run. Both versions are compiled, and neither is
 * run. docs/carry.md describes the method. */
#pragma once

#include "carry/program.h"
#include "pipeline/simulator.h"
#include "records/diff.h"

/* One C file. A version that lacks it has no path. */
typedef struct {
    CompileRequest sides[2];
    const char *ran_as; /* its name in the run; NULL if it had no part in it */
} CarryUnit;

typedef LIST(CarryUnit) CarryUnits;

typedef struct {
    const Result *run; /* of either version */
    const Cpu *cpu;    /* the run's table, or NULL if that is not at hand */
    CarryUnits units;  /* all of the program's that may differ */
    DiskCache *cache;  /* or NULL */
    int threads;
} CarryRequest;

/* In `arena`. Whatever goes wrong makes it unclear, with the reason. */
CarriedDiff *carry_compare(Arena *arena, const CarryRequest *request);
