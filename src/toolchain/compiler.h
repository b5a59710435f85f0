/* The user's own C compiler. Nothing that a project's files say chooses it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <sys/types.h>

/* Read-only once open, so threads may share it. */
typedef struct {
    StringList command; /* such as "ccache", "gcc" */
    const char *name;   /* such as "gcc 12.2.0" or "clang 14.0.6" */
    int major;          /* of its version */
    bool is_clang;
    const char *folder; /* of our own, for what it writes */
    pid_t janitor;      /* which deletes that when `lifeline` closes, however we end */
    int lifeline;
} Compiler;

/* The compiler is `chosen` if that is not NULL, or else $CC, or else cc. Fails unless it works,
 * takes GCC's options and makes code for x86-64. Call compiler_close whatever this returns. */
bool compiler_open(Arena *arena, const char *chosen, Compiler *compiler, Error *error);
/* Deletes its folder. */
void compiler_close(const Compiler *compiler);

/* Runs it with `arguments`, and has it write `output`, a name in its folder. Returns that file's
 * path. A failure quotes the compiler's first error. */
const char *compiler_run(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         const char *output, Error *error);

/* Whether it builds an empty program with `flags` and has nothing to say of them. One thread may
 * ask at a time. */
bool compiler_accepts(const Compiler *compiler, const StringList *flags);
