/* The commands that a build gave to its compiler, and which of their flags another build lacks. */
#pragma once

#include "tune/workspace/watcher.h"

/* Only flags that may change the program: no level, warning, debugging information or output. A
 * flag and its value are one string. */
typedef struct {
    const char *file;   /* its first source, or else what it links */
    const char *folder; /* where it ran */
    StringList flags;
    StringList undone; /* those that a later level takes back */
} CompilerCall;

/* Otherwise it only links. */
bool compiler_call_has_source(const CompilerCall *call);

/* One for each file. */
typedef struct {
    LIST(CompilerCall) list;
    Map by_file;
} CompilerCalls;

/* Call it right after the build: the trial programs of `configure` are told by being gone. */
CompilerCalls compiler_calls_find(Arena *arena, const StartedPrograms *programs);
/* Every flag of every call, in the form that flag_conflict takes. */
StringList compiler_calls_flags(Arena *arena, const CompilerCalls *calls);

/* How many files of `ours` are in `theirs` too. */
size_t compiler_calls_paired(const CompilerCalls *ours, const CompilerCalls *theirs);

typedef struct {
    StringList flags;
    const char *file; /* the first that lacks one; or NULL */
} MissingFlags;

/* What `theirs` gives a file, or else `ours` has undone, and `ours` neither gives nor replaces. The
 * flags of the set `excused` do not count. */
MissingFlags compiler_calls_missing(Arena *arena, const CompilerCalls *ours,
                                    const CompilerCalls *theirs, const char *excused);
/* Whether `ours` compiles some file with one of `flags` that `theirs` does not give it. */
bool compiler_calls_spread(const CompilerCalls *ours, const CompilerCalls *theirs,
                           const StringList *flags);
