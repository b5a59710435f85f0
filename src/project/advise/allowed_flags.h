/* What of our sets of flags may be offered for one program: nothing that its compiler refuses, that
 * undoes a choice of its build, or that changes its results without leave. */
#pragma once

#include "base/map.h"
#include "project/advise/program.h"

/* It lives in the arena that it was opened with. One thread uses it at a time. */
typedef struct {
    Arena *arena;
    const Program *program;
    unsigned allowed;     /* the NEEDS_ bits that the user gave leave for, and the build too */
    const char *obstacle; /* why nothing at all is on offer, in sentences; or NULL */
    /* Private: */
    Map verdicts; /* by flag: whether it is on offer */
    StringList refused, respected, repeated;
    const ProgramUnit *strictest; /* the file that is likeliest to fuse unasked; NULL if all may */
    bool fuses;                   /* one of the builds does */
} AllowedFlags;

AllowedFlags allowed_flags_open(Arena *arena, const Program *program, unsigned allowed);

/* The part of `set` that is on offer. */
const char *allowed_flags_filter(AllowedFlags *filter, const char *set);
/* Such a part as it is built and shown, with the flags that keep it from doing harm. */
const char *allowed_flags_complete(const AllowedFlags *filter, const char *part);

/* Whether the build leaves the choice of compiler open: it settles nothing that we would offer. */
bool allowed_flags_suit_any_compiler(const AllowedFlags *filter);

/* Looks for an obstacle in a build of the program. */
void allowed_flags_inspect(AllowedFlags *filter, const char *executable);
/* The flags that leave the build as it is: its level, or nothing if its files have several. */
const char *allowed_flags_own_level(const AllowedFlags *filter);

/* Appends what was left out, and what to know before using `set`. */
void allowed_flags_describe(const AllowedFlags *filter, const char *set, StringList *notes);
