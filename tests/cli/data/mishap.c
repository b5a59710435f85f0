/* Preloaded into perfcast, this stops a write below $MISHAP_FOLDER half way, as a full disk or a
 * kill would. $MISHAP holds "full" or "kill", and "named" for a file system without O_TMPFILE.
 * The first $MISHAP_AFTER writes go through. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_asked(const char *word)
{
    return strcmp(program_invocation_short_name, "perfcast") == 0 && strstr(getenv("MISHAP"), word);
}

static int is_struck(int descriptor)
{
    static int passed;
    const char *folder = getenv("MISHAP_FOLDER"), *after = getenv("MISHAP_AFTER");
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return (is_asked("full") || is_asked("kill")) && readlink(link, path, sizeof path - 1) > 0 &&
           strncmp(path, folder, strlen(folder)) == 0 && passed++ >= (after ? atoi(after) : 0);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (!is_struck(descriptor))
        return syscall(SYS_write, descriptor, bytes, size);
    syscall(SYS_write, descriptor, bytes, size / 2);
    if (is_asked("kill"))
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    if ((flags & O_TMPFILE) != O_TMPFILE || !is_asked("named"))
        return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}
