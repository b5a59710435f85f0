/* The user's folder while it is tuned in. No other tuning shares it, and what the commands do to
 * the user's files can be undone: by us, by a janitor if we are killed, or else by the next tuning.
 */
#pragma once

#include "tune/request.h"
#include "tune/workspace/watcher.h"

typedef struct {
    Arena *arena;
    const char *folder; /* of our own, for this workspace; NULL until it is ours */
    const char *mark;   /* in the environment of our commands */
    bool watches;
    WatchedCommand builds; /* begun from the start to the end */
    WatchedCommand runs;   /* begun for each round of the workloads */
    LIST(int) locks;
} Workspace;

/* Takes the current folder, and takes over the process's children and ending signals. Call
 * workspace_close whatever this returns. */
bool workspace_open(Arena *arena, const TuneRequest *request, Workspace *workspace, Error *error);
/* Leaves what is below `folder`, which is ours, as the commands leave it. */
void workspace_exclude(Workspace *workspace, const char *folder);
/* Fails if another tuning has claimed `path`, as from another folder. */
bool workspace_claim(Workspace *workspace, const char *path, Error *error);

/* As shell_run, under the watcher of `watch` unless that is NULL or nothing is watched. */
bool workspace_run(Arena *arena, const Workspace *workspace, WatchedCommand *watch,
                   const Command *command, ProcessResult *outcome, Error *error);

/* Undoes all builds so far. */
bool workspace_undo_builds(Workspace *workspace, Error *error);
/* Makes the tree as the builds left it the one to go back to, after putting back the files that
 * pass `filter`. */
bool workspace_keep_builds(Workspace *workspace, UndoFilter *filter, const void *context,
                           Error *error);
/* Undoes what is left to undo. If that fails it says so on standard error, and keeps the copies. */
void workspace_close(Workspace *workspace);
