#include "base/files/lock.h"

#include "base/clock.h"
#include "base/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

LockStatus lock_descriptor(int descriptor, LockKind kind, double seconds)
{
    int how = (kind == LOCK_SHARED ? LOCK_SH : LOCK_EX) | (isinf(seconds) ? 0 : LOCK_NB);
    double deadline = clock_seconds() + seconds;
    while (flock(descriptor, how) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return LOCK_FAILED;
        if (clock_seconds() >= deadline)
            return LOCK_BUSY;
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return LOCK_HELD;
}

/* NFS gives an exclusive lock only on a file that is open for writing, so never on a folder. */
int lock_take(const char *path, Error *error)
{
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        error_system(error, path, "write");
        return -1;
    }
    if (lock_descriptor(lock, LOCK_EXCLUSIVE, INFINITY) == LOCK_HELD)
        return lock;
    error_system(error, path, "lock");
    error_hint(error, "use a folder on a file system that has locks");
    close(lock);
    return -1;
}

int lock_folder(const char *folder, Error *error)
{
    Arena arena = {0};
    int lock = folder_create(folder, error)
                   ? lock_take(arena_format(&arena, "%s/.lock", folder), error)
                   : -1;
    arena_free(&arena);
    return lock;
}

void lock_release(int lock)
{
    if (lock >= 0)
        close(lock);
}
