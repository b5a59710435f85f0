/* What a user asks to have tuned. Commands are shell text, and run in the current folder. */
#pragma once

#include "flags/advisor.h"
#include "records/finding.h"

#define FLAGS_MARK "{flags}"
#define CC_MARK "{cc}"
#define CXX_MARK "{cxx}"

typedef struct {
    const char *build;        /* with FLAGS_MARK */
    StringList runs;          /* one for each workload */
    StringList confirmations; /* workloads that only check the winner */
    StringList binaries;      /* that the build makes and the runs use; or none */
    StringList outputs;       /* files that the runs write */
    const char *check;        /* a command that checks a run's output; or NULL */
    const char *ignored;      /* a regular expression for lines that are not compared; or NULL */
    const char *time_pattern; /* a regular expression for a printed time; or NULL */
    double tolerance;
    bool by_wall_clock;
    const char *simulated_cpu; /* the table that judges a few sets, in place of a search; or NULL */
    bool is_unwatched;         /* the commands are not traced */
    unsigned allowed;          /* NEEDS_ bits */
    double seconds;
    int builds; /* at most; or 0 */
    int seed, threads;
    const Findings *findings; /* of a saved run, the costliest first */
    const char *compiler;     /* or NULL, to detect it from the binaries */
    const Advisor *advisor;
    const char *journal; /* its folder; or NULL for one in `cache` */
    const char *cache;
    bool fresh;
    const char *dataset, *name; /* the dataset to add to, and the program's name; or NULL */
    bool verbose;
} TuneRequest;

/* The build command with its marks filled in. `compiler` is NULL for the build's own; another is
 * given as $CC if there is no mark for it. */
const char *request_build_command(Arena *arena, const TuneRequest *request, const char *compiler,
                                  const char *flags);
bool request_names_compiler(const TuneRequest *request);
/* The build command without the settings that hold a mark, such as CFLAGS="{flags}" or
 * -Dc_args="{flags}"; or NULL if it has none. */
const char *request_plain_build(Arena *arena, const TuneRequest *request);
/* Fails if the build command has no mark, or has one after a = without quotes. */
bool request_check_build(Arena *arena, const TuneRequest *request, Error *error);
