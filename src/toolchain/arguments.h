/* The part of a compile command that is safe to hand to a compiler of our own choosing.
 *
 * Macros, header folders and the options that only change the code get in. None of them names a
 * program, a plugin, an input or a file to write, so the command's own compiler and its wrappers
 * never get in either. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "toolchain/target.h"

/* The folders come in the order in which GCC searches them. */
typedef enum {
    ARGUMENT_FLAG,
    ARGUMENT_MACRO,
    ARGUMENT_QUOTE_FOLDER,
    ARGUMENT_FOLDER,
    ARGUMENT_SYSTEM_FOLDER,
    ARGUMENT_LATE_FOLDER,
    ARGUMENT_MACRO_HEADER,
    ARGUMENT_HEADER,
    ARGUMENT_KIND_COUNT
} ArgumentKind;

/* Zeroed means none. */
typedef struct {
    const char *level;                  /* what follows the last -O, or NULL */
    StringList of[ARGUMENT_KIND_COUNT]; /* whole flags and macros, and bare paths */
    StringList left_out;                /* the other words, only to be shown */
    StringList dropped;                 /* the options among those that may change the code */
    StringList refused;                 /* flags that flag_filter_apply has taken out */
    CommandCompiler compiler;
    const char *triple; /* of its target, from its compiler's name or an option; or NULL */
} CompileArguments;

/* Sorts the `words` of a command that runs in `folder`, reading its response files. Paths are
 * joined to `folder`. The result lives in `arena` and points into `words`. */
bool arguments_read(Arena *arena, const StringList *words, const char *folder,
                    CompileArguments *arguments, Error *error);

/* Both together, such that `winner` prevails: its folders are searched first, and all else of it
 * comes last. */
CompileArguments arguments_merge(Arena *arena, const CompileArguments *base,
                                 const CompileArguments *winner);

/* Whether there is an -O other than -O0. */
bool arguments_optimize(const CompileArguments *arguments);

/* The CPU that they are for, if that is not x86-64. */
ForeignTarget arguments_target(const CompileArguments *arguments);
/* Fails, and says so, if it is not. */
bool arguments_check_target(const CompileArguments *arguments, Error *error);

/* The folder that stands for / in the search for the system's headers, or NULL. */
const char *arguments_sysroot(const CompileArguments *arguments);

/* Adds to the error of a compile with them, unless it has a hint, what is the likeliest cure. */
bool arguments_hint(const CompileArguments *arguments, Error *error);

/* The words to put between a compiler's name and the file. */
StringList arguments_list(Arena *arena, const CompileArguments *arguments);
