/* Noticing that the user edits the sources meanwhile. An edit's gain would pass for that of the
 * flags that happen to be built next. */
#pragma once

#include "tune/compiler_calls.h"

typedef struct {
    const char *path;
    uint64_t stamp, digest;
} SourceVersion;

typedef LIST(SourceVersion) SourceVersions;

/* How the sources, headers and build files are now, in the folders that `calls` compile or include
 * from. `start` is when that build began. */
SourceVersions source_edits_snapshot(Arena *arena, const CompilerCalls *calls,
                                     const WatchedCommand *builds, time_t start);
/* Fails if one has other contents, unless the builds write it. */
bool source_edits_check(SourceVersions *sources, const WatchedCommand *builds, Error *error);
