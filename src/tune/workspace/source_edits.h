/* Noticing if the user edits the sources during a tuning. An edit's gain would be credited to
 * whichever flags happen to be built next. */
#pragma once

#include "tune/compiler_calls.h"

typedef struct {
    const char *path;
    uint64_t stamp, digest;
} SourceVersion;

typedef LIST(SourceVersion) SourceVersions;

/* The current versions of the sources, headers and build files in the folders that `calls` compile
 * or include from. `start` is when that build began. */
SourceVersions source_edits_snapshot(Arena *arena, const CompilerCalls *calls,
                                     const WatchedCommand *builds, time_t start);
/* Fails if a file's contents have changed, unless the builds write it. */
bool source_edits_check(SourceVersions *sources, const WatchedCommand *builds, Error *error);
