/* What lies around the open files: settings, compile commands, models and saved runs. Each is read
 * once, and all are dropped together when one of them changes. */
#pragma once

#include "base/files/stamp.h"
#include "lsp/settings.h"
#include "project/build.h"
#include "project/project_dir.h"
#include "project/saved_run/saved_run.h"

#include <time.h>

/* Zeroed needs workspace_reset. */
typedef struct {
    Arena arena;
    Settings settings;
    StringList roots;    /* the editor's folders */
    StringList warnings; /* for the user; whoever shows them empties it */
    Stamps watched;
    time_t since; /* when it was reset */
    Map places;   /* by kind and path */
    LIST(const void *) loaded;
} EditorWorkspace;

/* How one file is read and forecast. It lasts until the workspace is reset. */
typedef struct {
    Arena arena;
    const char *real_path; /* with its links followed; NULL if there is no such file */
    Build build;
    BuildCommand command;
    SourceOptions options; /* a header has an includer here, if one is known */
    Level level;
    WorkloadClass workload_class;
    const Model *model;  /* NULL if there is none */
    const SavedRun *run; /* or NULL */
    uint64_t key;        /* forecasts hold for as long as this is the same */
} DocumentContext;

/* Forgets every file. `folders` is an array of WorkspaceFolder. */
void workspace_reset(EditorWorkspace *workspace, const json_t *settings, const json_t *folders);
void workspace_free(EditorWorkspace *workspace);

/* Whether the file is so new that the compile commands may have passed over its entry. */
bool workspace_predates(const EditorWorkspace *workspace, const DocumentContext *context);

/* For the file at the absolute `path`, or for NULL a buffer that has none. What goes wrong is a
 * warning, and the rest serves without it. The caller frees the context's arena. */
DocumentContext workspace_context(EditorWorkspace *workspace, const char *path);
