/* The executables and shared libraries that a user's build makes. Copies of them are kept, and put
 * back before a run, so that builds can take turns without being made again. */
#pragma once

#include "base/error.h"
#include "binary/identity.h"
#include "tune/request.h"
#include "tune/workspace/undo.h"

#include <time.h>

typedef struct {
    StringList paths;  /* absolute, with no links */
    const char *store; /* the folder of the copies */
    /* A prebuilt library that a build strips or touches is among them. So one counts as made by the
     * build only if it was not there before, or once its code has changed from one build to
     * another. */
    uint64_t *first_digests;
    bool *is_made;
} Artifacts;

/* Adds those that have changed since `start`, of those that the user named. If they named none, it
 * looks below the current folder and at each path in the commands. */
void artifacts_find(Arena *arena, Artifacts *artifacts, const TuneRequest *request,
                    struct timespec start);

/* Keeps only those that are opened between the two calls, unless the system cannot tell. */
int artifacts_watch(const Artifacts *artifacts);
void artifacts_keep_opened(Artifacts *artifacts, int watch);

/* Once the paths are settled, and before any call below. `log` is that of the builds, and gets
 * those that it lacks. */
bool artifacts_adopt(Arena *arena, Artifacts *artifacts, UndoLog *log, Error *error);

/* Of them all together. Fails if one is missing. */
bool artifacts_identify(Arena *arena, Artifacts *artifacts, Identity *identity, Error *error);
/* Those that the build makes. So a build which fails, or does nothing, cannot pass off the last
 * one's as its own. */
void artifacts_remove(const Artifacts *artifacts);
/* Whether `file` of the builds' log is the user's and no work of theirs: they have deleted it and
 * not made it again, or it is a library or program whose code they have left as it was. */
bool artifacts_exclude(const Artifacts *artifacts, const UndoLog *log, const SavedFile *file);

bool artifacts_store(const Artifacts *artifacts, const char *hash, Error *error);
bool artifacts_are_stored(const Artifacts *artifacts, const char *hash);
/* Makes new files, so that no build keeps the same lucky or unlucky pages of memory. */
bool artifacts_install(const Artifacts *artifacts, const char *hash, Error *error);
void artifacts_discard(const Artifacts *artifacts, const char *hash);
