/* The user's folder during a tuning. No other tuning may share it, and what the commands do to the
 * user's files is undone: by us, by a janitor process if we are killed, or else by the next
 * tuning. */
#pragma once

#include "tune/request.h"
#include "tune/workspace/watcher.h"

typedef struct {
    Arena *arena;
    const char *folder; /* for the undo logs; NULL until the workspace is ours */
    const char *mark;   /* an environment setting that identifies our commands */
    bool watches;
    WatchedCommand builds; /* its log is open for the whole tuning */
    WatchedCommand runs;   /* its log is open during each pass of the workloads */
    LIST(int) locks;
} Workspace;

/* Locks the current folder, and takes over the process's children and termination signals. Call
 * workspace_close whatever this returns. */
bool workspace_open(Arena *arena, const TuneRequest *request, Workspace *workspace, Error *error);
/* Never undoes changes below `folder`, which is the tuner's own. */
void workspace_exclude(Workspace *workspace, const char *folder);
/* Fails if another tuning, such as one in another folder, has claimed `path`. */
bool workspace_claim(Workspace *workspace, const char *path, Error *error);

/* Like shell_run, under the watcher of `watch`, unless that is NULL or watching is off. */
bool workspace_run(Arena *arena, const Workspace *workspace, WatchedCommand *watch,
                   const Command *command, ProcessResult *outcome, Error *error);

/* Undoes all builds so far. */
bool workspace_undo_builds(Workspace *workspace, Error *error);
/* Restores the files that pass `filter`, and keeps the rest of the tree as the builds left it. */
bool workspace_keep_builds(Workspace *workspace, UndoFilter *filter, const void *context,
                           Error *error);
/* Undoes what is left to undo. If that fails it says so on standard error, and keeps the copies. */
void workspace_close(Workspace *workspace);
