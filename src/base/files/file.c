/* Reading and asking. Writing is in file_write.c. */
#include "base/files/file.h"

#include "base/buffer.h"
#include "base/files/output_guard.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_size(const char *name, size_t limit, Error *error)
{
    bool is_round = limit > 0 && limit % (1 << 20) == 0;
    return error_at(error, name, 0, "larger than the limit of %zu %s",
                    is_round ? limit >> 20 : limit, is_round ? "MB" : "bytes");
}

static bool read_all(int descriptor, const char *name, size_t limit, Buffer *buffer, Error *error)
{
    for (;;) {
        char block[1 << 16];
        ssize_t got = read(descriptor, block, sizeof block);
        if (got == 0)
            return true;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return error_system(error, name, "read");
        if ((size_t)got > limit - buffer->size)
            return refuse_size(name, limit, error);
        buffer_append(buffer, block, (size_t)got);
    }
}

bool file_read_descriptor(Arena *arena, int descriptor, const char *name, size_t limit,
                          Bytes *contents, Error *error)
{
    struct stat status;
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    if (is_regular && !output_guard_allows_reading(&status, error))
        return false;
    if (is_regular && (size_t)status.st_size > limit)
        return refuse_size(name, limit, error);
    Buffer buffer = {0};
    bool ok = read_all(descriptor, name, limit, &buffer, error);
    if (ok)
        *contents = (Bytes){arena_copy(arena, buffer.bytes, buffer.size), buffer.size};
    buffer_free(&buffer);
    return ok;
}

bool file_read(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(error, path, "open");
    bool ok = file_read_descriptor(arena, descriptor, path, limit, contents, error);
    close(descriptor);
    return ok;
}

const char *file_resolve(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_string(arena, resolved) : NULL;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && strcmp(path, "/dev/stdin") != 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_elf(const char *path)
{
    char start[SELFMAG];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_elf =
        pread(descriptor, start, SELFMAG, 0) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
    close(descriptor);
    return is_elf;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool file_is_newer(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                 : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec);
}

const char *file_from_here(Arena *arena, const char *path)
{
    const char *here = file_resolve(arena, ".");
    size_t size = here && here[1] ? strlen(here) : 0;
    return here && strncmp(path, here, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && strcmp(path + length - tail, suffix) == 0;
}

static bool is_absolute(const char *path)
{
    return path && *path == '/';
}

/* Services and `env -i` set no $HOME. A user with no account has the root folder, as in Docker. */
static const char *find_home(Arena *arena)
{
    const char *home = getenv("HOME");
    if (is_absolute(home))
        return home;
    char strings[4096];
    struct passwd account, *found = NULL;
    getpwuid_r(getuid(), &account, strings, sizeof strings, &found);
    return found && is_absolute(found->pw_dir) ? arena_string(arena, found->pw_dir) : "";
}

const char *folder_user_cache(Arena *arena)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    return is_absolute(cache) ? arena_format(arena, "%s/perfcast", cache)
                              : arena_format(arena, "%s/.cache/perfcast", find_home(arena));
}

bool folder_create(const char *path, Error *error)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length && end < sizeof partial; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return error_system(error, partial, "create the folder");
    }
    return file_is_folder(path) || error_at(error, path, 0, "not a folder");
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_list(Arena *arena, const char *path, StringList *names, Error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, by_bytes);
    if (count < 0)
        return error_system(error, path, "list the folder");
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            LIST_PUSH(arena, names, arena_string(arena, name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool folder_remove(const char *path, Error *error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           error_system(error, path, "remove");
}
