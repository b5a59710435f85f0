#include "toolchain/installed.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* A relative folder would let a project supply the compiler. */
static StringList names_on_path(Arena *arena, const char *family)
{
    const char *setting = getenv("PATH");
    const char *patterns = arena_format(arena, "%s %s-[0-9] %s-[0-9][0-9]", family, family, family);
    StringList found = {0};
    for (char *rest = arena_string(arena, setting ? setting : ""); rest;) {
        const char *folder = strsep(&rest, ":");
        StringList names = {0};
        if (*folder == '/')
            folder_list(arena, folder, &names, &(Error){0});
        for (size_t i = 0; i < names.count; i++)
            if (text_matches(names.items[i], patterns))
                strings_add_once(arena, &found, names.items[i]);
    }
    return found;
}

bool compiler_open_newest(Arena *arena, bool is_clang, Compiler *compiler, Error *error)
{
    const char *family = is_clang ? "clang" : "gcc";
    StringList names = names_on_path(arena, family);
    *compiler = (Compiler){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *number = strchr(names.items[i], '-');
        Compiler other;
        if (number && strtol(number + 1, NULL, 10) <= compiler->major)
            continue;
        bool is_newer = compiler_open(arena, names.items[i], &other, error) &&
                        other.is_clang == is_clang && other.major > compiler->major;
        compiler_close(is_newer ? compiler : &other);
        if (is_newer)
            *compiler = other;
    }
    return compiler->name || error_set(error, "no %s is installed", family);
}

const char *compiler_cxx_command(Arena *arena, const char *command)
{
    const char *version = command + strcspn(command, "-");
    return arena_format(arena, "%s++%s", *command == 'g' ? "g" : "clang", version);
}
