#include "profile/program_check.h"

#include "base/files/file.h"
#include "base/process.h"
#include "binary/binary.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool check_contents(const char *path, int descriptor, Error *error)
{
    char start[256] = "";
    if (pread(descriptor, start, sizeof start - 1, 0) > 2 && strncmp(start, "#!", 2) == 0) {
        char *interpreter = start + 2 + strspn(start + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return !*interpreter || access(interpreter, X_OK) == 0 ||
               error_at(error, path, 1, "cannot run its interpreter, %s", interpreter);
    }
    Binary *binary = binary_open(descriptor);
    bool foreign = binary_is_foreign(binary);
    binary_close(binary);
    return !foreign || error_at(error, path, 0, "is built for an architecture other than x86-64");
}

static bool check_program(Arena *arena, const char *name, Error *error)
{
    const char *path = strchr(name, '/') ? name : process_find(arena, name);
    if (!path) {
        error_at(error, name, 0, "no such program on PATH");
        return file_exists(name) && error_hint(error, "for the file here, write ./%s", name);
    }
    if (file_is_folder(path))
        return error_at(error, path, 0, "is a folder, not a program");
    int descriptor = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return error_system(error, path, "run");
    bool ok = check_contents(path, descriptor, error);
    close(descriptor);
    return ok;
}

bool program_check(const char *name, Error *error)
{
    Arena arena = {0};
    bool ok = check_program(&arena, name, error);
    arena_free(&arena);
    return ok;
}
