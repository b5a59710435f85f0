/* A user's C files as one program, which is built under sets of flags and never run. */
#pragma once

#include "project/build.h"
#include "records/warning.h"

typedef struct {
    const char *path;
    CompileArguments arguments;
    StringList choices; /* every flag that the build gives it, passed on or not */
} ProgramUnit;

typedef struct {
    const Compiler *compiler;
    LIST(ProgramUnit) units;
    int threads;
    bool verbose;      /* show each command */
    int builds;        /* so far */
    bool is_inspected; /* so these two are known: */
    bool exports;      /* it has no `main`, so every function is kept, as a library's would be */
    bool has_code;     /* some file gave machine code */
    double bytes;      /* of its C files */
    bool may_fuse;     /* its target, or that of some function, may have fused multiply-adds */
    Warnings warnings; /* of how its builds differ from the user's */
} Program;

/* Its files are the C files that `paths` stand for, or with no paths those of the database, less
 * any that are for another CPU. Its compiler must be open. */
bool program_open(Arena *arena, const Build *build, const StringList *paths, Program *program,
                  Error *error);

/* Call this before a build. It stops an endless include or macro early, and sets `may_fuse`. */
bool program_preprocess(Program *program, Error *error);

/* Compiles each file with `flags` in place of its level, and links them whatever is missing or
 * defined twice. Returns the executable, which has line numbers and lasts as long as the compiler.
 */
const char *program_build(Arena *arena, Program *program, const StringList *flags, Error *error);
