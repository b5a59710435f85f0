/* Recommended compiler flags, and why. docs/formats.md describes its JSON. */
#pragma once

#include "records/flag_scores.h"
#include "records/warning.h"

typedef struct {
    const char *file, *function;
    int line;
    double share;       /* of the time at -O2, as estimated */
    double speedup;     /* of this loop, as predicted */
    const char *change; /* what the flags do to it, in words */
    double before,
        after; /* simulated cycles for an iteration at -O2 and for the same work now; or 0 */
} AdvisedLoop;

typedef struct {
    const char *flags;
    Estimate speedup; /* over -O2, with a 90% interval; NAN if the method does not say */
} AdvisedSet;

/* One that is installed, and is expected to beat the chosen flags. */
typedef struct {
    const char *command, *name; /* NULL if there is none */
    AdvisedSet set;
} OtherCompiler;

typedef struct {
    const char *method; /* "advisor", "profile" or "paper" */
    AdvisedSet chosen;
    OtherCompiler other_compiler;
    LIST(AdvisedSet) candidates;
    LIST(AdvisedLoop) loops; /* those that gain most come first */
    const char *compiler, *learned_from;
    int builds;
    size_t blocks;           /* of the first build; 0 if they were not counted */
    double analysis_seconds; /* outside the compiler */
    StringList notes;
    Warnings warnings;
} Advice;

/* The caller releases it. */
json_t *advice_to_json(const Advice *advice);
