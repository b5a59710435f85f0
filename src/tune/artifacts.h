/* The executables and shared libraries that a user's build makes. Copies are kept and installed
 * before a run, so that builds can take turns without being rebuilt. */
#pragma once

#include "base/error.h"
#include "binary/identity.h"
#include "tune/request.h"
#include "tune/workspace/undo.h"

#include <time.h>

typedef struct {
    StringList paths;  /* absolute, with no links */
    const char *store; /* the folder of the copies */
    /* The paths may include a prebuilt library that the build strips or touches. So a file counts
     * as made by the build only if it did not exist before, or once its code has differed between
     * builds. */
    uint64_t *first_digests;
    bool *is_made;
} Artifacts;

/* Adds the files that the user named and that have changed since `start`. If none were named, it
 * searches the current folder and each path in the commands. */
void artifacts_find(Arena *arena, Artifacts *artifacts, const TuneRequest *request,
                    struct timespec start);

/* Keeps only the artifacts that are opened between these two calls, if inotify is available. */
int artifacts_watch(const Artifacts *artifacts);
void artifacts_keep_opened(Artifacts *artifacts, int watch);

/* Call this once the paths are final, and before any function below. It saves the artifacts to
 * `log`, the undo log of the builds. */
bool artifacts_adopt(Arena *arena, Artifacts *artifacts, UndoLog *log, Error *error);

/* One identity for all of the artifacts. Fails if one is missing. */
bool artifacts_identify(Arena *arena, Artifacts *artifacts, Identity *identity, Error *error);
/* Deletes the artifacts that the build makes, so that a build which fails or does nothing cannot be
 * mistaken for the previous one. */
void artifacts_remove(const Artifacts *artifacts);
/* Whether `file` of the builds' log should be restored because the builds do not make it: they
 * deleted it and did not recreate it, or it is a binary whose code they left unchanged. */
bool artifacts_exclude(const Artifacts *artifacts, const UndoLog *log, const SavedFile *file);

bool artifacts_store(const Artifacts *artifacts, const char *hash, Error *error);
bool artifacts_are_stored(const Artifacts *artifacts, const char *hash);
/* Makes new files, so that no build keeps the same lucky or unlucky pages of memory. */
bool artifacts_install(const Artifacts *artifacts, const char *hash, Error *error);
void artifacts_discard(const Artifacts *artifacts, const char *hash);
