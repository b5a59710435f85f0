/* A file is written as a draft in its own folder, and takes the name only when it is whole. Where
 * the file system has O_TMPFILE, a draft has no name until then, so even a kill leaves nothing. */
#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/files/output_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd"

typedef struct {
    char target[PATH_MAX];
    char name[PATH_MAX + 32]; /* beside the target, and hidden */
    bool is_named;
    int descriptor;
} TemporaryFile;

bool descriptor_write(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor, (const char *)bytes + done, size - done);
        if (put < 0 && errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
        else if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

/* ---- Drafts. Each step fails with errno set. ---- */

static size_t folder_length(const char *path)
{
    return (size_t)(file_name(path) - path);
}

/* Puts `path` in the target, after the first `kept` bytes. */
static bool set_target(TemporaryFile *temporary, size_t kept, const char *path)
{
    errno = ENAMETOOLONG;
    size_t room = sizeof temporary->target - kept;
    return (size_t)snprintf(temporary->target + kept, room, "%s", path) < room;
}

/* Unlike realpath, this follows a link to a file that is not there yet. */
static bool follow_links(TemporaryFile *temporary)
{
    enum { MOST_LINKS = 40 };
    for (int links = 0; links <= MOST_LINKS; links++) {
        char next[PATH_MAX] = "";
        if (readlink(temporary->target, next, sizeof next - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (!set_target(temporary, *next == '/' ? 0 : folder_length(temporary->target), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool temporary_open(TemporaryFile *temporary, mode_t mode)
{
    int folder = (int)folder_length(temporary->target);
    snprintf(temporary->name, sizeof temporary->name, "%.*s.", folder, temporary->target);
    if (file_is_folder(OWN_DESCRIPTORS))
        temporary->descriptor = open(temporary->name, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    uint64_t tag = (uint64_t)getpid();
    (void)!getrandom(&tag, sizeof tag, 0);
    snprintf(temporary->name, sizeof temporary->name, "%.*s.perfcast-%" PRIx64 ".tmp", folder,
             temporary->target, tag);
    if (temporary->descriptor < 0) {
        temporary->descriptor =
            open(temporary->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        temporary->is_named = temporary->descriptor >= 0;
    }
    return temporary->descriptor >= 0;
}

/* For the file that `path` leads to, whose permissions it takes. */
static bool temporary_open_for(TemporaryFile *temporary, const char *path)
{
    if (!set_target(temporary, 0, path) || !follow_links(temporary) ||
        !temporary_open(temporary, 0666))
        return false;
    struct stat old;
    if (stat(temporary->target, &old) == 0)
        fchmod(temporary->descriptor, old.st_mode & 0777);
    return true;
}

/* Names a draft that has no name. Fails if `path` is taken. */
static bool temporary_link(const TemporaryFile *temporary, const char *path)
{
    char own[sizeof OWN_DESCRIPTORS + 16];
    snprintf(own, sizeof own, OWN_DESCRIPTORS "/%d", temporary->descriptor);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Only rename replaces a file in one step, and it needs a name to move. */
static bool temporary_publish(TemporaryFile *temporary)
{
    if (!temporary->is_named && temporary_link(temporary, temporary->target))
        return true;
    temporary->is_named = temporary->is_named || temporary_link(temporary, temporary->name);
    if (!temporary->is_named || rename(temporary->name, temporary->target) != 0)
        return false;
    temporary->is_named = false;
    return true;
}

static bool temporary_fill(const TemporaryFile *temporary, const void *bytes, size_t size)
{
    return descriptor_write(temporary->descriptor, bytes, size) &&
           fsync(temporary->descriptor) == 0;
}

static bool temporary_copy(const TemporaryFile *temporary, int source)
{
    ssize_t sent;
    while ((sent = sendfile(temporary->descriptor, source, NULL, 1 << 30)) > 0)
        continue;
    return sent == 0;
}

/* Returns `ok`, and reports errno if that is false. */
static bool temporary_close(TemporaryFile *temporary, bool ok, const char *path, Error *error)
{
    if (!ok)
        error_system(error, path, "write");
    if (temporary->descriptor >= 0)
        close(temporary->descriptor);
    if (temporary->is_named)
        unlink(temporary->name);
    return ok;
}

/* ---- Files ---- */

/* A name such as /dev/stdout may lead to a regular file, but one that the shell has opened. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || strcmp(path, "/dev/stdout") == 0 ||
            strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0);
}

static bool write_stream(const char *path, const void *bytes, size_t size, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(error, path, "write");
    bool ok = descriptor_write(descriptor, bytes, size) || error_system(error, path, "write");
    close(descriptor);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error)
{
    if (!output_guard_allows_writing(path, error))
        return false;
    if (is_stream(path))
        return write_stream(path, bytes, size, error);
    TemporaryFile temporary = {.descriptor = -1};
    bool ok = temporary_open_for(&temporary, path) && temporary_fill(&temporary, bytes, size) &&
              temporary_publish(&temporary);
    return temporary_close(&temporary, ok, path, error);
}

struct FileDraft {
    TemporaryFile temporary;
    bool is_stream;
};

FileDraft *file_draft_open(const char *path, Error *error)
{
    if (!output_guard_allows_writing(path, error))
        return NULL;
    FileDraft *draft = heap_alloc(1, sizeof *draft);
    draft->is_stream = is_stream(path);
    draft->temporary.descriptor =
        draft->is_stream ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (draft->is_stream ? draft->temporary.descriptor >= 0
                         : temporary_open_for(&draft->temporary, path))
        return draft;
    temporary_close(&draft->temporary, false, path, error);
    free(draft);
    return NULL;
}

bool file_draft_write(FileDraft *draft, const void *bytes, size_t size)
{
    return descriptor_write(draft->temporary.descriptor, bytes, size);
}

bool file_draft_close(FileDraft *draft, const char *path, bool is_whole, Error *error)
{
    TemporaryFile *temporary = &draft->temporary;
    bool ok = !is_whole || draft->is_stream ||
              (fsync(temporary->descriptor) == 0 && temporary_publish(temporary));
    temporary_close(temporary, ok, path, error);
    free(draft);
    return ok;
}

bool file_check_writable(const char *path, Error *error)
{
    if (file_is_folder(path))
        return error_at(error, path, 0, "cannot write: it is a folder");
    TemporaryFile temporary = {.descriptor = -1};
    bool ok = (!file_exists(path) || access(path, W_OK) == 0) &&
              (is_stream(path) || temporary_open_for(&temporary, path));
    return temporary_close(&temporary, ok, path, error);
}

/* Copies are working files, so this does not wait for the disk. */
bool file_copy(const char *from, const char *to, Error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_system(error, from, "read");
    struct stat status;
    TemporaryFile temporary = {.descriptor = -1};
    bool ok = fstat(source, &status) == 0 && set_target(&temporary, 0, to) &&
              temporary_open(&temporary, status.st_mode & 0777) &&
              temporary_copy(&temporary, source) && temporary_publish(&temporary);
    temporary_close(&temporary, ok, to, error);
    close(source);
    return ok;
}

/* Whoever held the lock before us has put another file in this one's place. */
static int open_locked(const char *path)
{
    for (;;) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        struct stat held, named;
        if (descriptor < 0 || lock_descriptor(descriptor, LOCK_EXCLUSIVE, INFINITY) != LOCK_HELD ||
            fstat(descriptor, &held) != 0 ||
            (stat(path, &named) == 0 && held.st_ino == named.st_ino))
            return descriptor;
        close(descriptor);
    }
}

bool file_append_line(const char *path, const char *line, Error *error)
{
    if (is_stream(path))
        return write_stream(path, line, strlen(line), error);
    int old = open_locked(path);
    if (old < 0)
        return error_system(error, path, "write");
    char last = '\n';
    (void)!pread(old, &last, 1, lseek(old, 0, SEEK_END) - 1);
    TemporaryFile temporary = {.descriptor = -1};
    bool ok = lseek(old, 0, SEEK_SET) == 0 && temporary_open_for(&temporary, path) &&
              temporary_copy(&temporary, old) &&
              descriptor_write(temporary.descriptor, "\n", last != '\n') &&
              temporary_fill(&temporary, line, strlen(line)) && temporary_publish(&temporary);
    temporary_close(&temporary, ok, path, error);
    close(old);
    return ok;
}
