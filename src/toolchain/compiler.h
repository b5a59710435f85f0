/* The user's own C compiler. A project's files can choose only between the PATH's gcc and clang. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "toolchain/target.h"

#include <sys/types.h>

typedef struct {
    long seconds;        /* of CPU time, for each of its processes */
    long megabytes;      /* of memory, likewise */
    long file_megabytes; /* of each file that it writes */
    const char *work;    /* such as "compiling" */
} CompilerLimits;

/* Read-only once open, so threads may share it. */
typedef struct {
    StringList command; /* such as "ccache", "gcc" */
    const char *name;   /* such as "gcc 12.2.0" or "clang 14.0.6" */
    int major;          /* of its version */
    bool is_clang;
    const char *folder; /* of our own, for what it writes */
    pid_t cleaner;      /* which deletes that when `lifeline` closes, however we end */
    int lifeline;
    bool is_named;       /* by the user */
    const char *missing; /* "gcc" or "clang" if that was wanted and did not work; or NULL */
    CompilerLimits limits, preprocessing_limits;
} Compiler;

/* The compiler is `chosen` if that is not NULL, or else $CC, or else cc. Fails unless it works,
 * takes GCC's options and makes code for x86-64. Call compiler_close whatever this returns. */
bool compiler_open(Arena *arena, const char *chosen, Compiler *compiler, Error *error);
/* The same, but the PATH's gcc or clang comes before cc if `family` is theirs. */
bool compiler_open_like(Arena *arena, const char *chosen, CompilerFamily family, Compiler *compiler,
                        Error *error);
/* Deletes its folder. */
void compiler_close(const Compiler *compiler);

/* Runs it with `arguments`, and has it write `output`, a name in its folder. Returns that file's
 * path. A failure quotes the compiler's first error, or names the cap that it reached. */
const char *compiler_run(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         const char *output, Error *error);

/* Whether it builds an empty program with `flags` and has nothing to say of them. One thread may
 * ask at a time. */
bool compiler_accepts(const Compiler *compiler, const StringList *flags);
/* The same, but it need only compile the program, and may warn. */
bool compiler_tolerates(const Compiler *compiler, const StringList *flags);
