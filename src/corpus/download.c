/* Tarballs come from a mirror's pool through apt's own downloader, which knows the machine's
 * proxies and needs no root. We trust the pinned checksum, not the mirror. Work is done in a
 * temporary folder and renamed into place, so whatever exists under its final name is complete. */
#include "corpus/download.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/hash.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APT_HELPER "/usr/lib/apt/apt-helper"
enum { LARGEST_TARBALL = 1 << 30, LARGEST_LISTING = 1 << 20, TOOL_SECONDS = 600 };

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    char *draft; /* a temporary folder on the same file system as the results */
    const char *log;
} Download;

static bool run_tool(const Download *fetch, const char *const *arguments, const char *output,
                     Error *error)
{
    Command command = {arguments, .output = output, .errors = fetch->log, .seconds = TOOL_SECONDS};
    ProcessResult outcome;
    if (!process_run(&command, &outcome, error))
        return false;
    if (outcome.status == 0)
        return true;
    error_set(error, "%s %s", arguments[0], outcome.timed_out ? "ran out of time" : "failed");
    return error_hint(error, "see %s", fetch->log);
}

static bool check_tarball(const Recipe *recipe, const char *path, Error *error)
{
    Arena arena = {0};
    Bytes tarball;
    bool ok = file_read(&arena, path, LARGEST_TARBALL, &tarball, error);
    if (ok) {
        Sha256 found = hash_sha256(tarball.bytes, tarball.size);
        ok = strcmp(found.hex, recipe->sha256) == 0 ||
             error_at(error, recipe->tarball, 0, "its sha256 is %s, but the recipe pins %s",
                      found.hex, recipe->sha256);
    }
    arena_free(&arena);
    return ok;
}

static bool list_mirrors(const Download *fetch, StringList *mirrors, Error *error)
{
    const char *chosen = getenv("PERFCAST_MIRROR");
    if (chosen && *chosen) {
        LIST_PUSH(fetch->arena, mirrors, chosen);
        return true;
    }
    const char *listing = arena_format(fetch->arena, "%s/mirrors", fetch->draft);
    const char *arguments[] = {"apt-get",     "indextargets",   "--format",
                               "$(REPO_URI)", "Origin: Debian", NULL};
    Bytes text;
    if (!run_tool(fetch, arguments, listing, error) ||
        !file_read(fetch->arena, listing, LARGEST_LISTING, &text, error))
        return error_hint(error, "downloads need Debian's apt");
    for (char *rest = text.bytes; rest;) {
        const char *uri = strsep(&rest, "\n");
        if (*uri && (mirrors->count == 0 || strcmp(uri, mirrors->items[mirrors->count - 1]) != 0))
            LIST_PUSH(fetch->arena, mirrors, uri);
    }
    if (mirrors->count > 0)
        return true;
    error_set(error, "apt knows no Debian mirror");
    return error_hint(error, "run `apt-get update`, or set PERFCAST_MIRROR to a mirror's address");
}

/* The pool files a package under its first letter, or under "lib" and the next letter. */
static const char *pool_address(Arena *arena, const char *mirror, const Recipe *recipe)
{
    int prefix = strncmp(recipe->package, "lib", 3) == 0 ? 4 : 1;
    return arena_format(arena, "%s%spool/main/%.*s/%s/%s", mirror,
                        file_has_suffix(mirror, "/") ? "" : "/", prefix, recipe->package,
                        recipe->package, recipe->tarball);
}

static bool download(const Download *fetch, const char *target, Error *error)
{
    StringList mirrors = {0};
    if (!list_mirrors(fetch, &mirrors, error))
        return false;
    const char *draft = arena_format(fetch->arena, "%s/tarball", fetch->draft);
    for (size_t i = 0; i < mirrors.count; i++) {
        const char *address = pool_address(fetch->arena, mirrors.items[i], fetch->recipe);
        const char *arguments[] = {APT_HELPER, "download-file", address, draft, NULL};
        if (run_tool(fetch, arguments, fetch->log, error))
            return check_tarball(fetch->recipe, draft, error) &&
                   (rename(draft, target) == 0 || error_system(error, target, "write"));
    }
    error_set(error, "cannot download %s", fetch->recipe->tarball);
    return error_hint(error, "see %s", fetch->log);
}

/* Most tarballs wrap everything in one folder, which is then the top of the source. */
static bool unpack(const Download *fetch, const char *tarball, const char *target, Error *error)
{
    const char *top = arena_format(fetch->arena, "%s/files", fetch->draft);
    const char *arguments[] = {
        "tar", "--extract", "--no-same-owner", "--force-local", "--file", tarball, "-C", top, NULL};
    StringList names = {0};
    if (!folder_create(top, error) || !run_tool(fetch, arguments, NULL, error) ||
        !folder_list(fetch->arena, top, &names, error))
        return false;
    const char *only =
        names.count == 1 ? arena_format(fetch->arena, "%s/%s", top, *names.items) : "";
    return rename(file_is_folder(only) ? only : top, target) == 0 || errno == ENOTEMPTY ||
           error_system(error, target, "write");
}

static bool fetch_in_draft(const Download *fetch, const char *tarball, const char *target,
                           Error *error)
{
    if (!mkdtemp(fetch->draft))
        return error_system(error, tarball, "write");
    Error ignored;
    bool ok =
        (check_tarball(fetch->recipe, tarball, &ignored) || download(fetch, tarball, error)) &&
        unpack(fetch, tarball, target, error);
    folder_remove(fetch->draft, &ignored);
    return ok;
}

static bool fetch_package(Arena *arena, const Recipe *recipe, const char *work_folder,
                          const char *target, Error *error)
{
    const char *downloads = arena_format(arena, "%s/downloads", work_folder);
    const char *tarball = arena_format(arena, "%s/%s", downloads, recipe->tarball);
    char *draft = arena_format(arena, "%s/draft-XXXXXX", downloads);
    Download fetch = {arena, recipe, draft, arena_format(arena, "%s.log", tarball)};
    if (!folder_create(downloads, error) ||
        !folder_create(arena_format(arena, "%s/sources", work_folder), error))
        return false;
    /* Every shard of a sweep needs a suite's source, but only the first downloads it. */
    int lock = lock_take(arena_format(arena, "%s.lock", tarball), error);
    bool ok =
        lock >= 0 && (file_is_folder(target) || fetch_in_draft(&fetch, tarball, target, error));
    lock_release(lock);
    return ok;
}

const char *download_source(Arena *arena, const Recipe *recipe, const char *work_folder,
                            Error *error)
{
    if (recipe->ours || recipe->source) {
        const char *folder = recipe->source
                                 ? recipe->source
                                 : arena_format(arena, "%s/%s", recipe->corpus, recipe->folder);
        return file_is_folder(folder) || error_at(error, folder, 0, "no such folder") ? folder
                                                                                      : NULL;
    }
    const char *folder =
        arena_format(arena, "%s/sources/%s-%.12s", work_folder, recipe->package, recipe->sha256);
    return file_is_folder(folder) || fetch_package(arena, recipe, work_folder, folder, error)
               ? folder
               : NULL;
}
