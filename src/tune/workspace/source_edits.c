#include "tune/workspace/source_edits.h"

#include "base/files/file.h"
#include "base/files/stamp.h"
#include "base/hash.h"
#include "base/text.h"
#include "toolchain/command_line.h"
#include "tune/workspace/paths.h"

#include <string.h>

#define INCLUDED "*.h *.hh *.hpp *.hxx *.inc *.def [Mm]akefile CMakeLists.txt meson.build"
enum { LARGEST_SOURCE = 1 << 28 };

typedef struct {
    Arena *arena;
    const WatchedCommand *builds;
    time_t start;
    Map seen; /* files and folders */
    SourceVersions sources;
} SourceSearch;

static uint64_t digest_of(const char *path)
{
    Arena scratch = {0};
    Bytes text;
    bool is_read =
        file_is_regular(path) && file_read(&scratch, path, LARGEST_SOURCE, &text, &(Error){0});
    uint64_t digest = is_read ? hash_bytes(HASH_START, text.bytes, text.size) : 0;
    arena_free(&scratch);
    return digest;
}

/* The path with no links; or NULL if it leads nowhere or has been seen. */
static const char *resolve_once(SourceSearch *search, const char *path)
{
    path = file_resolve(search->arena, path);
    return path && ++*map_slot(search->arena, &search->seen, path, strlen(path), 0) == 1 ? path
                                                                                         : NULL;
}

/* Where the build is not watched, only a file's change time shows that the build writes it. */
static void add_file(SourceSearch *search, const char *path)
{
    struct stat status;
    if ((path = resolve_once(search, path)) && stat(path, &status) == 0 &&
        (status.st_ctime < search->start || path_is_within_any(path, &search->builds->within)))
        LIST_PUSH(search->arena, &search->sources,
                  (SourceVersion){path, file_stamp_of(&status), digest_of(path)});
}

static void add_folder(SourceSearch *search, const char *folder)
{
    StringList names = {0};
    if ((folder = resolve_once(search, folder)))
        folder_list(search->arena, folder, &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++)
        if (text_matches(names.items[i], INCLUDED))
            add_file(search, arena_format(search->arena, "%s/%s", folder, names.items[i]));
}

SourceVersions source_edits_snapshot(Arena *arena, const CompilerCalls *calls,
                                     const WatchedCommand *builds, time_t start)
{
    SourceSearch search = {arena, builds, start};
    for (size_t i = 0; i < calls->list.count; i++) {
        const CompilerCall *call = &calls->list.items[i];
        if (!compiler_call_has_source(call))
            continue;
        add_file(&search, call->file);
        add_folder(&search, call->folder);
        add_folder(&search,
                   arena_copy(arena, call->file, (size_t)(file_name(call->file) - call->file)));
        for (size_t j = 0; j < call->flags.count; j++)
            if (strncmp(call->flags.items[j], "-I", 2) == 0)
                add_folder(&search,
                           command_line_path(arena, call->folder, call->flags.items[j] + 2));
    }
    return search.sources;
}

bool source_edits_check(SourceVersions *sources, const WatchedCommand *builds, Error *error)
{
    for (size_t i = 0; i < sources->count; i++) {
        SourceVersion *each = &sources->items[i];
        uint64_t stamp = file_stamp(each->path);
        if (stamp != each->stamp && !undo_find(&builds->log, each->path) &&
            digest_of(each->path) != each->digest) {
            error_at(error, path_shown(builds->log.arena, each->path), 0,
                     "it was edited during the tuning, so the builds cannot be compared");
            return error_hint(error, "run the same command again, or tune in a copy of the folder");
        }
        each->stamp = stamp;
    }
    return true;
}
