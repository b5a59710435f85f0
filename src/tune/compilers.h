/* The compilers of a tuning: the one that the build uses, and under --all the other installed ones.
 */
#pragma once

#include "tune/request.h"
#include "tune/space/flag_space.h"

typedef struct {
    const char *command; /* NULL for the build's own */
    const char *name;    /* with its version */
    bool is_clang;
    const char *profdata_tool; /* llvm-profdata for Clang; NULL for GCC */
    bool is_reached;           /* the build can be made to use it */
    bool is_ignored;           /* it cannot */
} TunedCompiler;

typedef LIST(TunedCompiler) TunedCompilers; /* the build's own comes first */

/* Finds them from an artifact's `comments`, and what they may be given. `own` are the project's
 * flags, and `artifacts` its baseline. */
bool tuned_compilers_open(Arena *arena, const TuneRequest *request, const char *comments,
                          const StringList *own, const StringList *artifacts,
                          TunedCompilers *compilers, FlagSpace *space, Error *error);

TunedCompiler *tuned_compilers_find(const TunedCompilers *compilers, const char *command);
/* Whether it may have made an artifact with these comments. */
bool tuned_compiler_made(const TunedCompiler *compiler, const char *comments);
