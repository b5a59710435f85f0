/* The janitor process inherits the folder's lock, so the next tuning waits until it has
 * finished. */
#include "tune/workspace/workspace.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/hash.h"
#include "base/progress.h"
#include "timing/shell.h"
#include "tune/journal.h"
#include "tune/workspace/paths.h"
#include "tune/workspace/rollback.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define MARK_NAME "PERFCAST_TUNING"
enum { QUIET_SWEEPS = 3, LARGEST_ENVIRONMENT = 16 << 20 };
static const double patience = 2; /* seconds to wait for a process or its janitor to end */
static const struct timespec moment = {.tv_nsec = 10000000};

/* ---- Locks ---- */

/* On a file system without locks, it always succeeds. */
static bool take_folder(Workspace *workspace, const char *folder, LockKind kind, double deadline)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return true;
    LIST_PUSH(workspace->arena, &workspace->locks, lock);
    return lock_descriptor(lock, kind, deadline - clock_seconds()) != LOCK_BUSY;
}

/* A tuning works on everything below its folder, so it also takes shared locks on the parents. */
static bool lock_here(Workspace *workspace, const char *here, Error *error)
{
    double deadline = clock_seconds() + patience;
    char *folder = arena_string(workspace->arena, here);
    for (LockKind kind = LOCK_EXCLUSIVE; take_folder(workspace, folder, kind, deadline);
         kind = LOCK_SHARED) {
        *strrchr(folder, '/') = '\0';
        if (!*folder)
            return true;
    }
    error_at(error, folder, 0, "another perfcast is tuning in this folder or below it");
    return error_hint(error, "wait for it to end, or tune in a copy of the folder");
}

/* The file is replaced all the time, so it cannot hold a lock. The name of an abstract socket
 * serves instead: it has one owner, and is freed when that exits. */
bool workspace_claim(Workspace *workspace, const char *path, Error *error)
{
    struct sockaddr_un address = {AF_UNIX};
    struct stat root = {0};
    stat("/", &root); /* containers may share socket names without sharing files */
    const char *key = arena_format(workspace->arena, "%ju %ju %s", (uintmax_t)root.st_dev,
                                   (uintmax_t)root.st_ino, path);
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "perfcast-tune-%s",
             hash_sha256(key, strlen(key)).hex);
    int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (claim < 0)
        return true;
    LIST_PUSH(workspace->arena, &workspace->locks, claim);
    return bind(claim, (struct sockaddr *)&address, sizeof address) == 0 || errno != EADDRINUSE ||
           error_at(error, path, 0, "another perfcast is tuning this program");
}

/* ---- Undoing ---- */

static bool has_mark(Arena *arena, const char *process, const char *mark)
{
    Bytes settings = {0};
    file_read(arena, arena_format(arena, "/proc/%s/environ", process), LARGEST_ENVIRONMENT,
              &settings, &(Error){0});
    for (size_t at = 0; at < settings.size; at += strlen(settings.bytes + at) + 1)
        if (strcmp(settings.bytes + at, mark) == 0)
            return true;
    return false;
}

/* In the middle of exec, a process shows no arguments and no environment. Zombies and the kernel's
 * threads show none either, but have no program. */
static bool is_changing_program(Arena *arena, const char *process)
{
    Bytes arguments;
    return file_exists(arena_format(arena, "/proc/%s/exe", process)) &&
           file_read(arena, arena_format(arena, "/proc/%s/cmdline", process), LARGEST_ENVIRONMENT,
                     &arguments, &(Error){0}) &&
           arguments.size == 0;
}

/* Returns whether any may have been left. */
static bool sweep_marked(const char *mark)
{
    Arena scratch = {0};
    StringList names = {0};
    bool found = false;
    folder_list(&scratch, "/proc", &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++) {
        pid_t process = (pid_t)strtol(names.items[i], NULL, 10);
        if (process <= 0 || process == getpid())
            continue;
        found |= is_changing_program(&scratch, names.items[i]);
        found |= has_mark(&scratch, names.items[i], mark) && kill(process, SIGKILL) == 0;
    }
    arena_free(&scratch);
    return found;
}

/* After a tuning dies, the processes that left its group can be found only by their environment.
 * They must not write to files that have been restored. One sweep may miss a process that is born
 * during it. */
static void end_marked(const char *mark)
{
    double deadline = clock_seconds() + patience;
    for (int quiet = 0; quiet < QUIET_SWEEPS && clock_seconds() < deadline;
         nanosleep(&moment, NULL))
        quiet = sweep_marked(mark) ? 0 : quiet + 1;
}

static bool is_pending(const Workspace *workspace)
{
    return undo_is_pending(&workspace->runs.log) || undo_is_pending(&workspace->builds.log);
}

/* Uses the logs on disk. A pass of the workloads is too brief for the user to have edited its
 * files, unless the undoing `is_late`. */
static bool undo_all(const Workspace *workspace, bool is_late, Error *error)
{
    Arena scratch = {0};
    UndoLog runs = {&scratch, workspace->runs.log.folder},
            builds = {&scratch, workspace->builds.log.folder};
    time_t last_run = undo_last_used(&runs), last_build = undo_last_used(&builds);
    Rollback rollback = {
        arena_format(&scratch, "%s/replaced-%lld", workspace->folder, (long long)time(NULL)),
        !is_late                ? 0
        : last_run > last_build ? last_run
                                : last_build};
    bool ok = rollback_log(&rollback, &runs, is_late ? KEEP_ALL : KEEP_NONE, error) &&
              rollback_log(&rollback, &builds, is_late ? KEEP_ALL : KEEP_EDITED_TEXT, error);
    if (file_exists(rollback.aside))
        progress_note("Files were put back as they were before the tuning. In case you edited "
                      "one meanwhile, the other versions are in %s",
                      rollback.aside);
    arena_free(&scratch);
    return ok || error_hint(error, "the next tuning here tries again; delete %s to give that up",
                            workspace->folder);
}

static void undo_or_report(const Workspace *workspace)
{
    Error error;
    if (!undo_all(workspace, false, &error))
        progress_note("perfcast: %s", error_line(&error).text);
    rmdir(workspace->folder);
}

static void clean_up_after_us(const void *context)
{
    const Workspace *workspace = context;
    if (!is_pending(workspace))
        return;
    end_marked(workspace->mark);
    undo_or_report(workspace);
}

static bool recover(const Workspace *workspace, Error *error)
{
    if (is_pending(workspace)) {
        progress_note("The last tuning here was cut off, so what it changed is undone first.");
        end_marked(workspace->mark);
    }
    return undo_all(workspace, true, error);
}

/* ---- Opening and closing ---- */

/* With --journal, the cache need not be writable. */
static const char *make_own_folder(Arena *arena, const TuneRequest *request, const char *here,
                                   Error *error)
{
    const char *folder = arena_format(arena, "%s/tune/undo-%.16s", request->cache,
                                      hash_sha256(here, strlen(here)).hex);
    if (!folder_create(folder, error) &&
        (!request->journal ||
         !folder_create(folder = arena_format(arena, "%s/" JOURNAL_UNDO, request->journal), error)))
        return NULL;
    chmod(folder, S_IRWXU);
    const char *resolved = file_resolve(arena, folder);
    if (!resolved)
        error_system(error, folder, "open");
    return resolved;
}

void workspace_exclude(Workspace *workspace, const char *folder)
{
    LIST_PUSH(workspace->arena, &workspace->builds.except, folder);
    LIST_PUSH(workspace->arena, &workspace->runs.except, folder);
}

/* A run is undone wherever it writes. A build is undone only within the request's paths, since it
 * also writes to caches that others share. */
static void set_watches(Workspace *workspace, const TuneRequest *request, const char *folder)
{
    Arena *arena = workspace->arena;
    workspace->builds = (WatchedCommand){{arena, arena_format(arena, "%s/builds", folder)},
                                         paths_of_request(arena, request),
                                         .is_build = true};
    workspace->runs = (WatchedCommand){{arena, arena_format(arena, "%s/runs", folder)}};
    LIST_PUSH(arena, &workspace->runs.within, "/");
    workspace_exclude(workspace, "/proc");
    workspace_exclude(workspace, "/sys");
    workspace_exclude(workspace, folder);
}

bool workspace_open(Arena *arena, const TuneRequest *request, Workspace *workspace, Error *error)
{
    *workspace = (Workspace){arena, .watches = !request->is_unwatched};
    const char *here = file_resolve(arena, "."), *folder;
    struct stat status;
    if (!here || stat(here, &status) != 0)
        return error_system(error, ".", "open");
    if (!lock_here(workspace, here, error) ||
        !(folder = make_own_folder(arena, request, here, error)))
        return false;
    set_watches(workspace, request, folder);
    const char *value =
        arena_format(arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    workspace->mark = arena_format(arena, MARK_NAME "=%s", value);
    workspace->folder = folder;
    if (!recover(workspace, error)) {
        workspace->folder = NULL;
        return false;
    }
    setenv(MARK_NAME, value, true);
    return process_guard(clean_up_after_us, workspace, error) &&
           undo_begin(&workspace->builds.log, error);
}

bool workspace_run(Arena *arena, const Workspace *workspace, WatchedCommand *watch,
                   const Command *command, ProcessResult *outcome, Error *error)
{
    if (!watch || !workspace->watches)
        return shell_run(command, outcome, error);
    Command watched = *command;
    watcher_wrap(arena, watch, &watched);
    return shell_run(&watched, outcome, error) && watcher_collect(watch, error);
}

bool workspace_undo_builds(Workspace *workspace, Error *error)
{
    UndoLog *log = &workspace->builds.log;
    return undo_restore(log, NULL, NULL, error) && undo_begin(log, error);
}

bool workspace_keep_builds(Workspace *workspace, UndoFilter *filter, const void *context,
                           Error *error)
{
    if (!undo_restore(&workspace->builds.log, filter, context, error))
        return false;
    undo_end(&workspace->builds.log);
    return true;
}

void workspace_close(Workspace *workspace)
{
    if (workspace->folder)
        undo_or_report(workspace);
    for (size_t i = 0; i < workspace->locks.count; i++)
        close(workspace->locks.items[i]);
}
