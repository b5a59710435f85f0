/* A file is written as a draft in its own folder, and takes the name only when it is whole. Where
 * the file system has O_TMPFILE, a draft has no name until then, so even a kill leaves nothing. */
#include "base/file.h"
#include "base/lock.h"
#include "base/output_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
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
static bool aim(TemporaryFile *draft, size_t kept, const char *path)
{
    errno = ENAMETOOLONG;
    size_t room = sizeof draft->target - kept;
    return (size_t)snprintf(draft->target + kept, room, "%s", path) < room;
}

/* Unlike realpath, this follows a link to a file that is not there yet. */
static bool follow_links(TemporaryFile *draft)
{
    enum { MOST_LINKS = 40 };
    for (int links = 0; links <= MOST_LINKS; links++) {
        char next[PATH_MAX] = "";
        if (readlink(draft->target, next, sizeof next - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (!aim(draft, *next == '/' ? 0 : folder_length(draft->target), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool draft_open(TemporaryFile *draft, mode_t mode)
{
    int folder = (int)folder_length(draft->target);
    snprintf(draft->name, sizeof draft->name, "%.*s.", folder, draft->target);
    if (file_is_folder(OWN_DESCRIPTORS))
        draft->descriptor = open(draft->name, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    uint64_t tag = (uint64_t)getpid();
    (void)!getrandom(&tag, sizeof tag, 0);
    snprintf(draft->name, sizeof draft->name, "%.*s.perfcast-%" PRIx64 ".tmp", folder,
             draft->target, tag);
    if (draft->descriptor < 0) {
        draft->descriptor = open(draft->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        draft->is_named = draft->descriptor >= 0;
    }
    return draft->descriptor >= 0;
}

/* For the file that `path` leads to, whose permissions it takes. */
static bool draft_open_for(TemporaryFile *draft, const char *path)
{
    if (!aim(draft, 0, path) || !follow_links(draft) || !draft_open(draft, 0666))
        return false;
    struct stat old;
    if (stat(draft->target, &old) == 0)
        fchmod(draft->descriptor, old.st_mode & 0777);
    return true;
}

/* Names a draft that has no name. Fails if `path` is taken. */
static bool draft_link(const TemporaryFile *draft, const char *path)
{
    char own[sizeof OWN_DESCRIPTORS + 16];
    snprintf(own, sizeof own, OWN_DESCRIPTORS "/%d", draft->descriptor);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Only rename replaces a file in one step, and it needs a name to move. */
static bool draft_publish(TemporaryFile *draft)
{
    if (!draft->is_named && draft_link(draft, draft->target))
        return true;
    draft->is_named = draft->is_named || draft_link(draft, draft->name);
    if (!draft->is_named || rename(draft->name, draft->target) != 0)
        return false;
    draft->is_named = false;
    return true;
}

static bool draft_fill(const TemporaryFile *draft, const void *bytes, size_t size)
{
    return descriptor_write(draft->descriptor, bytes, size) && fsync(draft->descriptor) == 0;
}

static bool draft_copy(const TemporaryFile *draft, int source)
{
    ssize_t sent;
    while ((sent = sendfile(draft->descriptor, source, NULL, 1 << 30)) > 0)
        continue;
    return sent == 0;
}

/* Returns `ok`, and reports errno if that is false. */
static bool draft_close(TemporaryFile *draft, bool ok, const char *path, Error *error)
{
    if (!ok)
        error_system(error, path, "write");
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (draft->is_named)
        unlink(draft->name);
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
    TemporaryFile draft = {.descriptor = -1};
    bool ok =
        draft_open_for(&draft, path) && draft_fill(&draft, bytes, size) && draft_publish(&draft);
    return draft_close(&draft, ok, path, error);
}

bool file_check_writable(const char *path, Error *error)
{
    if (file_is_folder(path))
        return error_at(error, path, 0, "cannot write: it is a folder");
    TemporaryFile draft = {.descriptor = -1};
    bool ok = (!file_exists(path) || access(path, W_OK) == 0) &&
              (is_stream(path) || draft_open_for(&draft, path));
    return draft_close(&draft, ok, path, error);
}

/* Copies are working files, so this does not wait for the disk. */
bool file_copy(const char *from, const char *to, Error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_system(error, from, "read");
    struct stat status;
    TemporaryFile draft = {.descriptor = -1};
    bool ok = fstat(source, &status) == 0 && aim(&draft, 0, to) &&
              draft_open(&draft, status.st_mode & 0777) && draft_copy(&draft, source) &&
              draft_publish(&draft);
    draft_close(&draft, ok, to, error);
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
    TemporaryFile draft = {.descriptor = -1};
    bool ok = lseek(old, 0, SEEK_SET) == 0 && draft_open_for(&draft, path) &&
              draft_copy(&draft, old) && descriptor_write(draft.descriptor, "\n", last != '\n') &&
              draft_fill(&draft, line, strlen(line)) && draft_publish(&draft);
    draft_close(&draft, ok, path, error);
    close(old);
    return ok;
}
