#include "base/lock.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* NFS gives an exclusive lock only on a file that is open for writing, so never on a folder. */
int lock_take(const char *path, Error *error)
{
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        error_system(error, path, "write");
        return -1;
    }
    while (flock(lock, LOCK_EX) != 0) {
        if (errno == EINTR)
            continue;
        error_system(error, path, "lock");
        error_hint(error, "use a folder on a file system that has locks");
        close(lock);
        return -1;
    }
    return lock;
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
