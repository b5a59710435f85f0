#include "tune/artifacts.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "tune/workspace/paths.h"

#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Finding them ---- */

static StringList find_roots(Arena *arena, const TuneRequest *request)
{
    StringList roots = request->binaries.count ? (StringList){0} : paths_of_request(arena, request);
    for (size_t i = 0; i < request->binaries.count; i++) {
        const char *path = file_resolve(arena, request->binaries.items[i]);
        if (path)
            LIST_PUSH(arena, &roots, path);
    }
    LIST_PUSH(arena, &roots, NULL);
    return roots;
}

/* Some file systems keep only whole seconds. */
static bool is_since(struct timespec time, struct timespec start)
{
    return time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec
                                       : time.tv_nsec >= start.tv_nsec || time.tv_nsec == 0;
}

void artifacts_find(Arena *arena, Artifacts *artifacts, const TuneRequest *request,
                    struct timespec start)
{
    StringList roots = find_roots(arena, request);
    FTS *tree = fts_open((char *const *)roots.items, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        Identity identity;
        if (entry->fts_info == FTS_D && (strcmp(entry->fts_name, ".git") == 0 ||
                                         path_is_within(entry->fts_path, artifacts->store)))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && is_since(entry->fts_statp->st_mtim, start) &&
                 !path_is_within_any(entry->fts_path, &artifacts->paths) &&
                 identity_read(arena, entry->fts_path, &identity))
            LIST_PUSH(arena, &artifacts->paths, arena_string(arena, entry->fts_path));
    }
    if (tree)
        fts_close(tree);
}

/* The watches are numbered from 1, in the order in which they were added. */
int artifacts_watch(const Artifacts *artifacts)
{
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; watch >= 0 && i < artifacts->paths.count; i++)
        if (inotify_add_watch(watch, artifacts->paths.items[i], IN_OPEN | IN_ONESHOT) !=
            (int)i + 1) {
            close(watch);
            watch = -1;
        }
    return watch;
}

void artifacts_keep_opened(Artifacts *artifacts, int watch)
{
    if (watch < 0)
        return;
    StringList *paths = &artifacts->paths;
    bool *opened = heap_alloc(paths->count, sizeof *opened);
    for (struct inotify_event event; read(watch, &event, sizeof event) > 0;)
        if (event.mask & IN_OPEN && event.wd > 0 && (size_t)event.wd <= paths->count)
            opened[event.wd - 1] = true;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (opened[i])
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
    free(opened);
    close(watch);
}

/* ---- Identifying them ---- */

static uint64_t digest_of(const char *path)
{
    Arena scratch = {0};
    Identity identity;
    bool is_read = identity_read(&scratch, path, &identity);
    arena_free(&scratch);
    return is_read ? identity.digest : 0;
}

bool artifacts_adopt(Arena *arena, Artifacts *artifacts, UndoLog *log, Error *error)
{
    artifacts->first_digests = ARENA_NEW(arena, uint64_t, artifacts->paths.count);
    artifacts->is_made = ARENA_NEW(arena, bool, artifacts->paths.count);
    for (size_t i = 0; i < artifacts->paths.count; i++) {
        const char *path = artifacts->paths.items[i];
        const SavedFile *before = undo_find(log, path);
        artifacts->first_digests[i] = digest_of(path);
        artifacts->is_made[i] = before && !before->status.st_mode;
        if (!undo_save(log, path, error))
            return false;
    }
    return true;
}

bool artifacts_identify(Arena *arena, Artifacts *artifacts, Identity *identity, Error *error)
{
    *identity = (Identity){.comments = ""};
    for (size_t i = 0; i < artifacts->paths.count; i++) {
        Identity own;
        if (!identity_read(arena, artifacts->paths.items[i], &own))
            return error_set(error, "the build left no executable or shared library at %s",
                             artifacts->paths.items[i]);
        artifacts->is_made[i] |= own.digest != artifacts->first_digests[i];
        identity->digest += own.digest; /* so that their order does not matter */
        identity->code_size += own.code_size;
        identity->comments = arena_format(arena, "%s%s", identity->comments, own.comments);
    }
    return true;
}

void artifacts_remove(const Artifacts *artifacts)
{
    for (size_t i = 0; artifacts->is_made && i < artifacts->paths.count; i++)
        if (artifacts->is_made[i])
            unlink(artifacts->paths.items[i]);
}

/* ---- Their copies ---- */

typedef struct {
    char text[PATH_MAX];
} ArtifactPath;

static ArtifactPath copy_path(const Artifacts *artifacts, size_t index, const char *hash)
{
    const char *path = artifacts->paths.items[index];
    ArtifactPath copy;
    snprintf(copy.text, sizeof copy.text, "%s/%s-%016" PRIx64, artifacts->store, hash,
             hash_bytes(HASH_START, path, strlen(path)));
    return copy;
}

bool artifacts_store(const Artifacts *artifacts, const char *hash, Error *error)
{
    bool ok = folder_create(artifacts->store, error);
    for (size_t i = 0; ok && i < artifacts->paths.count; i++)
        ok = file_copy(artifacts->paths.items[i], copy_path(artifacts, i, hash).text, error);
    return ok;
}

bool artifacts_are_stored(const Artifacts *artifacts, const char *hash)
{
    for (size_t i = 0; i < artifacts->paths.count; i++)
        if (!file_exists(copy_path(artifacts, i, hash).text))
            return false;
    return true;
}

/* A failed build may have deleted their folder. */
bool artifacts_install(const Artifacts *artifacts, const char *hash, Error *error)
{
    for (size_t i = 0; i < artifacts->paths.count; i++) {
        const char *path = artifacts->paths.items[i];
        if (!artifacts->is_made[i] &&
            digest_of(path) == digest_of(copy_path(artifacts, i, hash).text))
            continue;
        ArtifactPath folder;
        snprintf(folder.text, sizeof folder.text, "%.*s/", (int)(strrchr(path, '/') - path), path);
        if (!(file_is_folder(folder.text) || folder_create(folder.text, error)) ||
            !file_copy(copy_path(artifacts, i, hash).text, path, error))
            return false;
    }
    return true;
}

void artifacts_discard(const Artifacts *artifacts, const char *hash)
{
    for (size_t i = 0; i < artifacts->paths.count; i++)
        unlink(copy_path(artifacts, i, hash).text);
}

/* ---- At the end ---- */

static bool is_made(const Artifacts *artifacts, const char *path)
{
    for (size_t i = 0; i < artifacts->paths.count; i++)
        if (strcmp(artifacts->paths.items[i], path) == 0)
            return artifacts->is_made[i];
    return false;
}

bool artifacts_exclude(const Artifacts *artifacts, const UndoLog *log, const SavedFile *file)
{
    if (!undo_stamp(file->path))
        return true;
    Arena scratch = {0};
    uint64_t before =
        S_ISREG(file->status.st_mode) ? digest_of(undo_copy_path(&scratch, log, file->path)) : 0;
    arena_free(&scratch);
    return before && before == digest_of(file->path) && !is_made(artifacts, file->path);
}
