/* What the commands that show a run or an import share: the options that choose the view. */
#pragma once

#include "cli/command.h"
#include "records/result.h"

typedef struct {
    const char *by, *sort, *level;
    int top;              /* negative if not given */
    const char *workload; /* or NULL */
} ViewOptions;

#define VIEW_DEFAULTS ((ViewOptions){"function", "self", "1", -1})

/* An entry of an Option table, which fills the string at `name`. */
#define WORKLOAD_OPTION(name)                                                                      \
    {                                                                                              \
        "--workload", WORKLOAD_CLASS_NAMES,                                                        \
            "the kind of program, which sets when a stall is a bottleneck", .text = (name)         \
    }

/* Five entries of an Option table, which fill the ViewOptions at `view`. */
// clang-format off
#define VIEW_OPTIONS(view)                                                                         \
    {"--by", "function|line|data|stack", "what a row stands for", .text = &(view)->by},                       \
    {"--sort", "self|inclusive", "rank a function alone, or with all it calls",                    \
     .text = &(view)->sort},                                                                       \
    {"--level", "1|2", "2 splits Front-End and Back-End in the table", .text = &(view)->level},    \
    {"--top", "N", "show only the N costliest rows; 0 for all", .integer = &(view)->top,           \
     .least = 0, .most = 1e9},                                                                     \
    WORKLOAD_OPTION(&(view)->workload)
// clang-format on

/* Call it after invocation_parse and before any work. It refuses options that contradict each
 * other, and infers the format. */
bool view_options_check(Invocation *invocation, const ViewOptions *options);
/* Refuses a view that a result of this origin does not have. view_write_output does so too. */
bool view_options_check_origin(Invocation *invocation, const ViewOptions *options, Origin origin);
/* Writes `result` to the file of -o, or else to `descriptor`. */
bool view_write_output(Invocation *invocation, const ViewOptions *options, const Result *result,
                       int descriptor);
