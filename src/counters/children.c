#include "counters/children.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first version of Linux's struct pidfd_info, which most systems' headers lack. */
typedef struct {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
} ExitQuery;

enum { WANTS_EXIT = 1 << 3 };
#define GET_INFO _IOWR(0xFF, 11, ExitQuery)

void children_add(CountedChildren *children, pid_t child)
{
    int handle = (int)syscall(SYS_pidfd_open, child, 0);
    if (handle >= 0)
        LIST_PUSH(&children->arena, &children->handles, (struct pollfd){handle, POLLIN});
}

/* Returns false while a process that has ended waits to be reaped, since only then is its status
 * known. A closed pipe is how a pipeline usually ends. */
static bool note_ending(CountedChildren *children, int handle)
{
    ExitQuery query = {WANTS_EXIT};
    if (ioctl(handle, GET_INFO, &query) != 0)
        return true;
    if (!(query.mask & WANTS_EXIT))
        return false;
    int status = query.wait_status;
    if (!children->fatal_signal && WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        children->fatal_signal = WTERMSIG(status);
    return true;
}

void children_update(CountedChildren *children)
{
    if (poll(children->handles.items, children->handles.count, 0) < 0)
        return;
    children->running = 0;
    for (size_t i = children->handles.count; i-- > 0;) {
        struct pollfd *handle = &children->handles.items[i];
        children->running += !handle->revents;
        if (handle->revents && note_ending(children, handle->fd)) {
            close(handle->fd);
            *handle = children->handles.items[--children->handles.count];
        }
    }
}

void children_signal(const CountedChildren *children, int number)
{
    for (size_t i = 0; i < children->handles.count; i++)
        syscall(SYS_pidfd_send_signal, children->handles.items[i].fd, number, NULL, 0);
}

void children_free(CountedChildren *children)
{
    for (size_t i = 0; i < children->handles.count; i++)
        close(children->handles.items[i].fd);
    arena_free(&children->arena);
}
