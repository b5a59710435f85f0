#include "source/cpp/include_folders.h"

#include <string.h>

static const char *standard[] = {"/usr/local/include", "/usr/include/x86_64-linux-gnu",
                                 "/usr/include"};
const StringList standard_folders = {standard, COUNT_OF(standard)};

/* pkg-config names installed libraries with a plain -I, and a toolchain may lie anywhere. */
static bool is_installed(const char *path, const char *includer)
{
    static const char *const MARKS[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                        "/usr/lib64/",   "/usr/local/lib/",     "/lib/gcc/",
                                        "/lib/clang/",   "/nix/store/"};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (strstr(path, MARKS[i]) && !(includer && strstr(includer, MARKS[i])))
            return true;
    return false;
}

static bool is_below(const char *folder, const char *path)
{
    size_t length = folder && path ? strlen(folder) : 0;
    return length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/';
}

bool header_is_own_by(FileFacts *facts, const char *path, const char *includer,
                      const StringList *system_folders)
{
    path = file_facts_resolve(facts, path);
    includer = file_facts_resolve(facts, includer);
    bool is_own = path && !is_installed(path, includer);
    for (size_t i = 0; is_own && i < system_folders->count; i++) {
        const char *folder = file_facts_resolve(facts, system_folders->items[i]);
        is_own = !is_below(folder, path) || is_below(folder, includer);
    }
    return is_own;
}

bool header_is_own(const char *path, const char *includer, const StringList *system_folders)
{
    FileFacts facts = {0};
    bool is_own = header_is_own_by(&facts, path, includer, system_folders);
    file_facts_forget(&facts);
    return is_own;
}
