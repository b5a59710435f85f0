/* How each of a user's files is compiled: what its build says, under what the user said. */
#pragma once

#include "records/labels.h"
#include "source/source.h"
#include "toolchain/compiler.h"
#include "toolchain/database.h"

/* Read-only once open, so threads may share it. */
typedef struct {
    const CompileDatabase *database; /* or NULL */
    CompileArguments own;            /* the user's */
} Build;

/* `database` is what -p names and `level` what follows -O; either may be NULL. `arguments` are
 * those after "--". */
bool build_open(Arena *arena, const char *database, const StringList *arguments, const char *level,
                Build *build, Error *error);

/* As compiler_open, but unless the user has chosen one, a build by GCC gets the PATH's gcc and a
 * build by Clang its clang. */
bool build_open_compiler(Arena *arena, const Build *build, const char *chosen, Compiler *compiler,
                         Error *error);

/* `named`, or if there are none the database's C files, with those below the current folder as
 * paths from there. */
StringList build_sources(Arena *arena, const Build *build, const StringList *named);

/* As database_bytes, or 0 without one. */
double build_bytes(const Build *build);

typedef struct {
    CompileArguments arguments; /* their level is always set */
    DatabaseChoice choice;      /* zeroed without a database */
} BuildCommand;

/* The command for the file at `path`, in `arena`. Where nobody gives a level it is 0 with a
 * database, since that is what the build then gets, and 2 without one. */
bool build_command(Arena *arena, const Build *build, const char *path, BuildCommand *command,
                   Error *error);

/* How to read a file so that the same code is active as with `arguments`: for their CPU, and for
 * `compiler`, or if that is NULL for their own. */
bool build_source_options(Arena *arena, const CompileArguments *arguments, const Compiler *compiler,
                          SourceOptions *options, Error *error);

/* The level whose forecast serves for it. */
Level build_level(const BuildCommand *command);

/* Says on standard error where the command for `file` comes from, and what of it is used. */
void build_show(const Build *build, const char *file, const BuildCommand *command);
