/* The commands that a build gave to its compiler, and which of their flags another build lacks. */
#pragma once

#include "tune/workspace/watcher.h"

#define C_SOURCES "*.c *.cc *.cpp *.cxx *.C *.S"

/* As text_matches, but a star also matches the slashes of a path, which count as colons. */
bool compiler_word_matches(const char *word, const char *patterns);
bool compiler_option_takes_value(const char *word);
/* The arguments after the compiler's name, which may come after a launcher such as ccache; or none
 * if the program is no compiler. */
StringList compiler_call_arguments(Arena *arena, const StartedProgram *program, const char **name);

/* It has only the flags that may change the program: no -O level, warnings, debug information or
 * output. A flag and its value are one string. */
typedef struct {
    const char *file;   /* its first source file, or the output of a link */
    const char *folder; /* where it ran */
    StringList flags;
    StringList undone; /* flags that a later -O level cancels */
} CompilerCall;

/* Otherwise it only links. */
bool compiler_call_has_source(const CompilerCall *call);

/* One for each file. */
typedef struct {
    LIST(CompilerCall) list;
    Map by_file;
    bool has_several_sources; /* in one call or in all */
} CompilerCalls;

/* Call this right after the build. Test programs of `configure` are recognized by being deleted. */
CompilerCalls compiler_calls_find(Arena *arena, const StartedPrograms *programs);
/* Every flag of every call, in the form that flag_conflict takes. */
StringList compiler_calls_flags(Arena *arena, const CompilerCalls *calls);

/* How many files of `ours` are in `theirs` too. */
size_t compiler_calls_paired(const CompilerCalls *ours, const CompilerCalls *theirs);

typedef struct {
    StringList flags;
    const char *file; /* the first file that lacks a flag; or NULL */
} MissingFlags;

/* The flags that `theirs` gives a file, and that `ours` neither gives nor replaces. For a file that
 * `theirs` lacks, the flags that `ours` cancels. Flags in the set `excused` do not count. */
MissingFlags compiler_calls_missing(Arena *arena, const CompilerCalls *ours,
                                    const CompilerCalls *theirs, const char *excused);
/* Whether `ours` compiles some file with one of `flags` that `theirs` does not give it. */
bool compiler_calls_spread(const CompilerCalls *ours, const CompilerCalls *theirs,
                           const StringList *flags);
