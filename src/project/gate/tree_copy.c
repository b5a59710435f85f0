#include "project/gate/tree_copy.h"

#include "base/hash.h"
#include "project/git.h"
#include "project/saved_run/run_inputs.h"
#include "simulate/trace_format.h"

#include <fcntl.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const GateStage *stage;
    Error *error;
    uint64_t hash;
} Copier;

static const char *in_copy(const Copier *copier, const char *path)
{
    return arena_format(copier->arena, "%s%s", copier->stage->copy,
                        path + strlen(copier->stage->root));
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

typedef bool FileVisitor(Copier *copier, const char *path, const struct stat *status);

/* Visits each file, link and folder from `path` down, but for git's own. */
static bool walk(Copier *copier, const char *path, FileVisitor *visit)
{
    FTS *files = fts_open((char *[]){(char *)path, NULL},
                          FTS_PHYSICAL | FTS_NOCHDIR | FTS_COMFOLLOW, by_name);
    bool ok = files || error_system(copier->error, path, "read");
    for (FTSENT *entry; ok && (entry = fts_read(files));)
        if (strcmp(entry->fts_name, ".git") == 0)
            fts_set(files, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL || entry->fts_info == FTS_D)
            ok = visit(copier, entry->fts_path, entry->fts_statp);
    if (files)
        fts_close(files);
    return ok;
}

/* ---- One file ---- */

/* Object code would pass for up to date, whatever flags it was built with. A file that names the
 * tree, as CMakeCache.txt does, would lead the build back there. */
static bool is_left_by_build(const Copier *copier, const char *path, bool is_input)
{
    enum { HEAD_SIZE = 1 << 16 };
    char head[HEAD_SIZE + 1] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    (void)!read(file, head, HEAD_SIZE);
    close(file);
    static const char *const magics[] = {"\177ELF",    "!<arch>\n", "!<thin>\n",
                                         "BC\xc0\xde", "gpch",      "CPCH"};
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (strncmp(head, magics[i], strlen(magics[i])) == 0)
            return true;
    Arena scratch = {0};
    bool names_tree = !is_input && strcmp(stage_redirect(&scratch, copier->stage, head), head) != 0;
    arena_free(&scratch);
    return names_tree;
}

static const char *link_target(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return arena_copy(arena, target, size > 0 ? (size_t)size : 0);
}

/* Its time is kept, so that make finds the same generated files out of date. */
static bool copy_entry(Copier *copier, const char *from, const char *to, const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return folder_create(to, copier->error);
    if (!folder_create(dirname(arena_string(copier->arena, to)), copier->error))
        return false;
    if (S_ISLNK(status->st_mode))
        return symlink(link_target(copier->arena, from), to) == 0 ||
               error_system(copier->error, to, "make a link");
    return !S_ISREG(status->st_mode) ||
           (file_copy(from, to, copier->error) &&
            (utimensat(AT_FDCWD, to, (struct timespec[]){status->st_atim, status->st_mtim}, 0) ==
                 0 ||
             error_system(copier->error, to, "set the time of")));
}

/* A link into the user's tree must lead into the copy, and one that leaves the tree to where it
 * did. */
static bool settle_link(Copier *copier, const char *path, const struct stat *status)
{
    if (!S_ISLNK(status->st_mode))
        return true;
    const GateStage *stage = copier->stage;
    const char *given = link_target(copier->arena, path), *target = given;
    const char *original =
        file_resolve(copier->arena, paths_replace(copier->arena, path, stage->copy, stage->root));
    if (*given == '/')
        target = stage_redirect(copier->arena, stage, given);
    else if (!file_exists(path) && original && !path_is_within(original, stage->root))
        target = original;
    return strcmp(target, given) == 0 || (unlink(path) == 0 && symlink(target, path) == 0) ||
           error_system(copier->error, path, "make a link");
}

/* ---- The two versions ---- */

static bool is_repository(Arena *arena, const char *folder)
{
    return file_exists(arena_format(arena, "%s/.git", folder));
}

/* A file in a merge's conflict is listed several times. CI may keep our cache in the tree. */
static bool copy_listed(Copier *copier, const char *folder, bool are_tracked)
{
    Arena *arena = copier->arena;
    const char *words[] = {"git",
                           "-C",
                           folder,
                           "-c",
                           "core.fsmonitor=",
                           "ls-files",
                           "-z",
                           "--exclude-standard",
                           are_tracked ? "--cached" : "--others",
                           NULL};
    const char *cache = folder_user_cache(arena), *last = "";
    Bytes listing;
    bool ok = git_run(&(Git){arena, copier->stage->folder, copier->error}, words, NULL, &listing);
    for (const char *entry = listing.bytes; ok && entry < listing.bytes + listing.size;
         last = entry, entry += strlen(entry) + 1) {
        const char *path = arena_format(arena, "%s/%s", folder, entry);
        struct stat status;
        if (strcmp(entry, last) == 0 || lstat(path, &status) != 0 || path_is_within(path, cache) ||
            (!are_tracked && S_ISREG(status.st_mode) && is_left_by_build(copier, path, false)))
            continue;
        ok = copy_entry(copier, path, in_copy(copier, path), &status);
        if (ok && S_ISDIR(status.st_mode) && is_repository(arena, path))
            ok = copy_listed(copier, path, true) && copy_listed(copier, path, false);
    }
    return ok;
}

/* It goes through an index of our own. A submodule comes from its checkout, if it has one. */
static bool copy_commit(Copier *copier, const char *folder, const char *commit)
{
    Arena *arena = copier->arena;
    Git git = {arena, copier->stage->folder, copier->error};
    const char *index =
        arena_format(arena, "GIT_INDEX_FILE=%s", stage_fresh_file(arena, copier->stage, "index"));
    const char *prefix = arena_format(arena, "--prefix=%s/", in_copy(copier, folder));
    const char *const steps[][3] = {{"read-tree", "--no-recurse-submodules", commit},
                                    {"checkout-index", "--all", prefix},
                                    {"ls-files", "-z", "--stage"}};
    Bytes listing;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *words[] = {"env",
                               index,
                               "git",
                               "-C",
                               folder,
                               "-c",
                               "core.fsmonitor=",
                               "-c",
                               "core.hooksPath=/dev/null",
                               "-c",
                               "core.splitIndex=false",
                               "-c",
                               "core.sparseCheckout=false",
                               steps[i][0],
                               steps[i][1],
                               steps[i][2],
                               NULL};
        if (!git_run(&git, words, NULL, &listing))
            return error_place(copier->error, folder, 0);
    }
    for (const char *entry = listing.bytes; entry < listing.bytes + listing.size;
         entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t'), *object = entry + strlen("160000 ");
        if (!tab || strncmp(entry, "160000 ", strlen("160000 ")) != 0)
            continue;
        const char *path = arena_format(arena, "%s/%s", folder, tab + 1);
        if (is_repository(arena, path) &&
            !copy_commit(copier, path, arena_copy(arena, object, strcspn(object, " "))))
            return false;
    }
    return true;
}

bool tree_copy_fill(const GateStage *stage, const char *commit, Error *error)
{
    Arena scratch = {0};
    Copier copier = {&scratch, stage, error};
    bool ok = folder_remove(stage->builds, error) &&
              folder_create(arena_format(&scratch, "%s%s", stage->copy, stage->subfolder), error) &&
              (commit ? copy_commit(&copier, stage->root, commit)
                      : copy_listed(&copier, stage->root, true) &&
                            copy_listed(&copier, stage->root, false)) &&
              walk(&copier, stage->copy, settle_link);
    arena_free(&scratch);
    return ok;
}

/* ---- The workloads' inputs ---- */

/* A path with ".." may leave the tree, and come back in or not. */
static bool is_in_tree(const Copier *copier, const char *path)
{
    const char *copy = path_is_within(path, copier->stage->root) ? in_copy(copier, path) : NULL;
    int depth = 0;
    for (const char *at = copy ? copy + strlen(copier->stage->copy) : NULL; at && depth >= 0;
         at = strchr(at + 1, '/'))
        depth += path_is_within(at, "/..")
                     ? -1
                     : !path_is_within(at, "/.") && !path_is_within(at, "/") && *at;
    return copy && depth >= 0;
}

static bool hash_input(Copier *copier, const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) ||
        (is_in_tree(copier, path) && is_left_by_build(copier, path, true)))
        return true;
    uint64_t own = run_inputs_hash_file(path);
    copier->hash = hash_bytes(hash_bytes(copier->hash, file_name(path), strlen(file_name(path))),
                              &own, sizeof own);
    return true;
}

uint64_t tree_copy_hash_inputs(const GateStage *stage, const StringList *inputs)
{
    Arena scratch = {0};
    Error ignored;
    Copier copier = {&scratch, stage, &ignored, HASH_START};
    for (size_t i = 0; i < inputs->count; i++)
        if (is_in_tree(&copier, inputs->items[i]) || file_is_regular(inputs->items[i]))
            walk(&copier, inputs->items[i], hash_input);
    arena_free(&scratch);
    return copier.hash;
}

static bool lend_input(Copier *copier, const char *path, const struct stat *status)
{
    return (S_ISREG(status->st_mode) && is_left_by_build(copier, path, true)) ||
           (copy_entry(copier, path, in_copy(copier, path), status) &&
            settle_link(copier, in_copy(copier, path), status));
}

/* Archivers write such times into their output. */
static bool set_time(Copier *copier, const char *path, const struct stat *status)
{
    (void)status;
    const struct timespec times[] = {{STEADY_EPOCH}, {STEADY_EPOCH}};
    return utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           error_system(copier->error, path, "set the time of");
}

bool tree_copy_prepare_run(const GateStage *stage, const StringList *inputs, Error *error)
{
    Arena scratch = {0};
    Copier copier = {&scratch, stage, error};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        const char *path = inputs->items[i];
        if (!is_in_tree(&copier, path) || file_exists(in_copy(&copier, path)))
            continue;
        unlink(in_copy(&copier, path)); /* a link to what git ignores */
        ok = walk(&copier, path, lend_input);
    }
    ok = ok && walk(&copier, stage->copy, set_time);
    arena_free(&scratch);
    return ok;
}
