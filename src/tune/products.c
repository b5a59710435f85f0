#include "tune/products.h"

#include "base/file.h"
#include "base/hash.h"
#include "toolchain/command_line.h"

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

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool is_within_any(const char *path, const StringList *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        if (is_within(path, folders->items[i]))
            return true;
    return false;
}

/* A word may end in a path, as -o/tmp/app and PREFIX=../out do. */
static StringList find_roots(Arena *arena, const TuneRequest *request)
{
    StringList roots = {0}, words = request->binaries;
    Error ignored;
    if (words.count == 0) {
        LIST_PUSH(arena, &words, ".");
        command_line_split(arena, request->build, &words, &ignored);
        for (size_t i = 0; i < request->runs.count; i++)
            command_line_split(arena, request->runs.items[i], &words, &ignored);
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *word = arena_copy(arena, words.items[i], strcspn(words.items[i], ";&|"));
        const char *path = file_resolve(arena, word);
        if (!path)
            path = file_resolve(arena, word + strcspn(word, "./"));
        if (path && path[1] && !is_within_any(path, &roots))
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

void products_find(Arena *arena, Products *products, const TuneRequest *request,
                   struct timespec start)
{
    StringList roots = find_roots(arena, request);
    FTS *tree = fts_open((char *const *)roots.items, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        Identity identity;
        if (entry->fts_info == FTS_D &&
            (strcmp(entry->fts_name, ".git") == 0 || is_within(entry->fts_path, products->store)))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && is_since(entry->fts_statp->st_mtim, start) &&
                 !is_within_any(entry->fts_path, &products->paths) &&
                 identity_read(arena, entry->fts_path, &identity))
            LIST_PUSH(arena, &products->paths, arena_string(arena, entry->fts_path));
    }
    if (tree)
        fts_close(tree);
}

/* The watches are numbered from 1, in the order in which they were added. */
int products_watch(const Products *products)
{
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; watch >= 0 && i < products->paths.count; i++)
        if (inotify_add_watch(watch, products->paths.items[i], IN_OPEN | IN_ONESHOT) !=
            (int)i + 1) {
            close(watch);
            watch = -1;
        }
    return watch;
}

void products_keep_opened(Products *products, int watch)
{
    if (watch < 0)
        return;
    StringList *paths = &products->paths;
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

bool products_identify(Arena *arena, const Products *products, Identity *identity, Error *error)
{
    *identity = (Identity){.comments = ""};
    for (size_t i = 0; i < products->paths.count; i++) {
        Identity own;
        if (!identity_read(arena, products->paths.items[i], &own))
            return error_set(error, "the build left no executable or shared library at %s",
                             products->paths.items[i]);
        identity->digest += own.digest; /* so that their order does not matter */
        identity->code_size += own.code_size;
        identity->comments = arena_format(arena, "%s%s", identity->comments, own.comments);
    }
    return true;
}

void products_remove(const Products *products)
{
    for (size_t i = 0; i < products->paths.count; i++)
        unlink(products->paths.items[i]);
}

/* ---- Their copies ---- */

typedef struct {
    char text[PATH_MAX];
} Path;

static Path copy_path(const Products *products, size_t index, const char *hash)
{
    const char *path = products->paths.items[index];
    Path copy;
    snprintf(copy.text, sizeof copy.text, "%s/%s-%016" PRIx64, products->store, hash,
             hash_bytes(HASH_START, path, strlen(path)));
    return copy;
}

bool products_store(const Products *products, const char *hash, Error *error)
{
    bool ok = folder_create(products->store, error);
    for (size_t i = 0; ok && i < products->paths.count; i++)
        ok = file_copy(products->paths.items[i], copy_path(products, i, hash).text, error);
    return ok;
}

bool products_are_stored(const Products *products, const char *hash)
{
    for (size_t i = 0; i < products->paths.count; i++)
        if (!file_exists(copy_path(products, i, hash).text))
            return false;
    return true;
}

/* A failed build may have deleted their folder. */
bool products_install(const Products *products, const char *hash, Error *error)
{
    for (size_t i = 0; i < products->paths.count; i++) {
        const char *path = products->paths.items[i];
        Path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s/", (int)(strrchr(path, '/') - path), path);
        if (!(file_is_folder(folder.text) || folder_create(folder.text, error)) ||
            !file_copy(copy_path(products, i, hash).text, path, error))
            return false;
    }
    return true;
}

void products_discard(const Products *products, const char *hash)
{
    for (size_t i = 0; i < products->paths.count; i++)
        unlink(copy_path(products, i, hash).text);
}
