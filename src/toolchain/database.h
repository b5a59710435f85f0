/* A build's compile_commands.json, in the form of Clang's JSON Compilation Database. */
#pragma once

#include "toolchain/arguments.h"

typedef struct CompileDatabase CompileDatabase;

/* Reads the file at `path`, or the compile_commands.json in that folder. Fails if it is malformed,
 * or lists no C file that exists. It lives in `arena` and is read-only, so threads may share it. */
const CompileDatabase *database_open(Arena *arena, const char *path, Error *error);
/* The file that was read. */
const char *database_path(const CompileDatabase *database);

/* The C files that it lists and that exist, in its order. */
StringList database_sources(Arena *arena, const CompileDatabase *database);

bool database_has_only_c(const CompileDatabase *database);

/* Their size, which tells how large the program is. */
double database_bytes(const CompileDatabase *database);

/* The family of the compiler that most of them are built with. */
CompilerFamily database_family(const CompileDatabase *database);

/* Which entry was chosen for a file. */
typedef struct {
    int line;                  /* where it starts in the database */
    size_t choices;            /* how many entries its file has */
    const char *borrowed_from; /* its file, if the file that was asked for has no entry; or NULL */
} DatabaseChoice;

/* The arguments for the file at `path`, which need not exist. A file without an entry borrows from
 * the nearest C file. Of several entries it takes the first that agrees with `optimized`, or else
 * the first. Fails if an entry cannot be read, as when its response file is gone. */
bool database_find(Arena *arena, const CompileDatabase *database, const char *path, bool optimized,
                   CompileArguments *arguments, DatabaseChoice *choice, Error *error);
