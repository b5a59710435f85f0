/* The ways in which a carried estimate may be wrong, each with its size. */
#pragma once

#include "carry/constants.h"
#include "carry/fit.h"
#include "pipeline/simulator.h"
#include "records/result.h"

/* All that the stages have found. Its old version is the one that ran. */
typedef struct {
    const Result *run;
    const Cpu *cpu;
    CarryProgram programs[2];
    bool is_reversed; /* that is the user's new version */
    Landmarks landmarks;
    Fitter *fitter;
    double *costs[2]; /* of one execution of each node, as a part of the run */
    ChangedConstants constants;
} Carried;

typedef struct {
    double below, above; /* how far the truth may lie from the estimate, as parts of the run */
    const char *reason;  /* in lower case and with no full stop */
} Doubt;

typedef LIST(Doubt) Doubts;

/* In `arena`. The first is the replay's own error. */
Doubts doubts_find(Arena *arena, const Carried *carried);

/* As in "line 12 of file.c". */
const char *word_place(Arena *arena, const CarryProgram *program, uint32_t word);
