#include "tune/workspace/paths.h"

#include "base/files/file.h"
#include "toolchain/command_line.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAMED = 5 };

static const char *locate_name(Arena *arena, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = arena_copy(arena, path, length);
    const char *name = file_name(path);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return file_resolve(arena, path);
    const char *folder =
        file_resolve(arena, arena_format(arena, "%.*s.", (int)(name - path), path));
    return folder ? arena_format(arena, "%s/%s", folder[1] ? folder : "", name) : NULL;
}

const char *path_locate(Arena *arena, const char *path, bool follows)
{
    for (int links = 0; links < MOST_LINKS && (path = locate_name(arena, path)); links++) {
        char target[PATH_MAX] = "";
        if (!follows || readlink(path, target, sizeof target - 1) < 0)
            return path;
        int kept = *target == '/' ? 0 : (int)(file_name(path) - path);
        path = arena_format(arena, "%.*s%s", kept, path, target);
    }
    return NULL;
}

bool path_is_within_any(const char *path, const StringList *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        if (path_is_within(path, folders->items[i]))
            return true;
    return false;
}

const char *path_shown(Arena *arena, const char *path)
{
    const char *here = file_resolve(arena, ".");
    bool is_below = here && here[1] && path_is_within(path, here) && path[strlen(here)];
    return is_below ? path + strlen(here) + 1 : path;
}

const char *paths_name_some(Arena *arena, const StringList *names)
{
    const char *text = names->items[0];
    for (size_t i = 1; i < names->count && i < MOST_NAMED; i++)
        text = arena_format(arena, "%s, %s", text, names->items[i]);
    return names->count <= MOST_NAMED
               ? text
               : arena_format(arena, "%s and %zu more", text, names->count - MOST_NAMED);
}

/* A word may end in a path, as -o/tmp/app and PREFIX=../out do. */
StringList paths_of_request(Arena *arena, const TuneRequest *request)
{
    StringList paths = {0}, words = {0};
    Error ignored;
    LIST_PUSH(arena, &words, ".");
    strings_append(arena, &words, &request->binaries);
    command_line_split(arena, request->build, &words, &ignored);
    for (size_t i = 0; i < request->runs.count; i++)
        command_line_split(arena, request->runs.items[i], &words, &ignored);
    for (size_t i = 0; i < request->confirmations.count; i++)
        command_line_split(arena, request->confirmations.items[i], &words, &ignored);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = arena_copy(arena, words.items[i], strcspn(words.items[i], ";&|"));
        const char *path = path_locate(arena, word, true);
        if (!path)
            path = path_locate(arena, word + strcspn(word, "./"), true);
        if (path && path[1] && !path_is_within_any(path, &paths))
            LIST_PUSH(arena, &paths, path);
    }
    return paths;
}
