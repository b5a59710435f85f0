/* The processes that a counted program starts. Each is held by a pidfd, so a signal cannot reach
 * another process that reuses its id. */
#pragma once

#include "base/arena.h"

#include <poll.h>
#include <sys/types.h>

/* Zeroed is empty. The owner calls children_free. */
typedef struct {
    Arena arena;
    LIST(struct pollfd) handles;
    size_t running;
    int fatal_signal; /* the first that ended one of them, or 0. Linux tells this since 6.15. */
} CountedChildren;

void children_add(CountedChildren *children, pid_t child);
/* Brings `running` and `fatal_signal` up to date. */
void children_update(CountedChildren *children);
void children_signal(const CountedChildren *children, int number);
void children_free(CountedChildren *children);
