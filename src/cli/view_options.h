/* What the commands that show a run or an import share: the options that choose the view. */
#pragma once

#include "cli/command.h"
#include "report/report.h"

typedef struct {
    const char *by, *sort, *level;
    int top;                                 /* negative if not given */
    const char *workload, *function, *event; /* or NULL */
    bool full_names, no_source;
} ViewOptions;

#define VIEW_DEFAULTS ((ViewOptions){"function", "self", "1", -1})

/* Entries of an Option table, each of which fills the string at `name`. */
#define SCOPE_OPTION(name)                                                                         \
    {                                                                                              \
        "--scope", "auto|program|file",                                                            \
            "with -p: take a function in its whole program, or in its file", .text = (name)        \
    }
#define WORKLOAD_OPTION(name)                                                                      \
    {                                                                                              \
        "--workload", WORKLOAD_CLASS_NAMES,                                                        \
            "the kind of program, which sets when a stall is a bottleneck", .text = (name)         \
    }

/* Likewise, these two for the bool at `target`. */
#define NO_SOURCE_OPTION(target)                                                                   \
    {                                                                                              \
        "--no-source", NULL, "leave source and assembly out of an HTML page", .flag = (target)     \
    }

#define FULL_NAMES_OPTION(target)                                                                  \
    {                                                                                              \
        "--full-names", NULL, "do not shorten C++ and Rust names", .flag = (target)                \
    }

/* Entries of an Option table, which fill the ViewOptions at `view`. */
// clang-format off
#define VIEW_OPTIONS(view)                                                                         \
    {"--by", VIEW_BY_NAMES, "what a row stands for", .text = &(view)->by},                       \
    {"--sort", "self|inclusive", "rank a function alone, or with all it calls",                    \
     .text = &(view)->sort},                                                                       \
    {"--level", "1|2", "2 splits Front-End and Back-End in the table", .text = &(view)->level},    \
    {"--top", "N", "show only the N costliest rows; 0 for all", .integer = &(view)->top,           \
     .least = 0, .most = 1e9},                                                                     \
    FULL_NAMES_OPTION(&(view)->full_names),      \
    {"--event", "NAME", "what folded stacks count in place of time, such as back_end",             \
     .text = &(view)->event},                                                                      \
    NO_SOURCE_OPTION(&(view)->no_source),                                                          \
    WORKLOAD_OPTION(&(view)->workload)
// clang-format on

/* Call it after invocation_parse and before any work. It refuses options that contradict each
 * other, and infers the format. */
bool view_options_check(Invocation *invocation, const ViewOptions *options);
/* Refuses a view that a result of this origin does not have. view_write_output does so too. */
bool view_options_check_origin(Invocation *invocation, const ViewOptions *options, Origin origin);
/* After a report has gone to the file of -o, or a page anywhere: a line on what it holds. */
void view_note_written(const Invocation *invocation, const char *summary, bool has_source);
/* Writes `result` to the file of -o, or else to `descriptor`. */
bool view_write_output(Invocation *invocation, const ViewOptions *options, const Result *result,
                       int descriptor);
