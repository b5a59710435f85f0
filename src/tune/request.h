/* What a user asks to have tuned. Commands are shell text, and run in the current folder. */
#pragma once

#include "flags/advisor.h"

#define FLAGS_MARK "{flags}"

typedef struct {
    const char *build; /* with FLAGS_MARK */
    StringList runs;   /* one for each workload */
    StringList
        binaries;       /* the files that the build makes and the runs use; or none, to find them */
    StringList outputs; /* files that the runs write */
    const char *check;  /* a command that judges a run in place of a comparison; or NULL */
    const char *ignored;      /* a regular expression for lines that are not compared; or NULL */
    const char *time_pattern; /* another, for a time that the program prints; or NULL */
    double tolerance;
    bool by_wall_clock;
    unsigned allowed; /* NEEDS_ bits */
    double seconds;
    int builds; /* at most; or 0 */
    int seed;
    const char *compiler; /* or NULL, to tell from the binaries */
    const Advisor *advisor;
    const char *journal; /* its folder; or NULL for one in `cache` */
    const char *cache;
    bool fresh;
    const char *dataset, *name; /* where to add the timings, and as what; or NULL */
    bool verbose;
} TuneRequest;

/* The build command with `flags` in place of each mark. */
const char *request_build_command(Arena *arena, const TuneRequest *request, const char *flags);
/* Fails if that command has no mark, or one that would fall apart into several words. */
bool request_check_build(Arena *arena, const TuneRequest *request, Error *error);
