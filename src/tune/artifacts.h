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
} Products;

/* Adds those that have changed since `start`, of those that the user named. If they named none, it
 * looks below the current folder and at each path in the commands. */
void products_find(Arena *arena, Products *products, const TuneRequest *request,
                   struct timespec start);

/* Keeps only those that are opened between the two calls, unless the system cannot tell. */
int products_watch(const Products *products);
void products_keep_opened(Products *products, int watch);

/* Once the paths are settled, and before any call below. `log` is that of the builds, and gets
 * those that it lacks. */
bool products_adopt(Arena *arena, Products *products, UndoLog *log, Error *error);

/* Of them all together. Fails if one is missing. */
bool products_identify(Arena *arena, Products *products, Identity *identity, Error *error);
/* Those that the build makes. So a build which fails, or does nothing, cannot pass off the last
 * one's as its own. */
void products_remove(const Products *products);
/* Whether `file` of the builds' log is the user's and no work of theirs: they have deleted it and
 * not made it again, or it is a library or program whose code they have left as it was. */
bool products_exclude(const Products *products, const UndoLog *log, const SavedFile *file);

bool products_store(const Products *products, const char *hash, Error *error);
bool products_are_stored(const Products *products, const char *hash);
/* Makes new files, so that no build keeps the same lucky or unlucky pages of memory. */
bool products_install(const Products *products, const char *hash, Error *error);
void products_discard(const Products *products, const char *hash);
