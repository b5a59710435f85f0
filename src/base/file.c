#include "base/file.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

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
            return error_at(error, name, 0, "larger than the limit of %zu bytes", limit);
        buffer_append(buffer, block, (size_t)got);
    }
}

bool file_read_descriptor(Arena *arena, int descriptor, const char *name, size_t limit,
                          Bytes *contents, Error *error)
{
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

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t put = write(descriptor, bytes, size);
        if (put < 0 && errno == EINTR)
            continue;
        if (put < 0)
            return false;
        bytes += put;
        size -= (size_t)put;
    }
    return true;
}

/* Such a name may lead to a regular file, but one that the shell has opened for us. */
static bool names_open_stream(const char *path)
{
    return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static bool write_stream(const char *path, const void *bytes, size_t size, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(error, path, "write");
    bool ok = write_all(descriptor, bytes, size) || error_system(error, path, "write");
    close(descriptor);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_open_stream(path)))
        return write_stream(path, bytes, size, error);

    static atomic_uint drafts;
    char resolved[PATH_MAX], draft[PATH_MAX + 32];
    const char *target = realpath(path, resolved) ? resolved : path;
    snprintf(draft, sizeof draft, "%s.%d-%u.tmp", target, (int)getpid(), drafts++);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_system(error, path, "write");
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);
    bool ok =
        write_all(descriptor, bytes, size) && fsync(descriptor) == 0 && rename(draft, target) == 0;
    if (!ok) {
        error_system(error, path, "write");
        unlink(draft);
    }
    close(descriptor);
    return ok;
}

bool file_check_writable(const char *path, Error *error)
{
    if (file_is_folder(path))
        return error_at(error, path, 0, "cannot write: it is a folder");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *gate = file_exists(path) ? path : dirname(copy);
    return access(gate, W_OK) == 0 || error_system(error, path, "write");
}

bool file_copy(const char *from, const char *to, Error *error)
{
    struct stat status;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0 || fstat(source, &status) != 0)
        return error_system(error, from, "read");
    unlink(to);
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    ssize_t sent = -1;
    while (target >= 0 && (sent = sendfile(target, source, NULL, 1 << 30)) > 0)
        continue;
    bool ok = sent == 0 || error_system(error, to, "write");
    close(source);
    if (target >= 0)
        close(target);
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
