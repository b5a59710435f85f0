/* Runs independent items on several threads. */
#pragma once

#include <stddef.h>

/* The number of cores that this process may use. */
int parallel_cores(void);

/* `worker` is below the thread count, and no two calls with the same one overlap. */
typedef void ParallelTask(void *context, size_t item, int worker);

/* Calls `task` once for each item below `count`, starting them in order, and returns when all are
 * done. The caller's thread is worker 0. */
void parallel_for(size_t count, int threads, ParallelTask *task, void *context);
/* The same for the pieces of one item, from within its task. They run on that task's worker, and on
 * any other that has no item left to take. A piece may not be shared further. */
void parallel_share(size_t count, ParallelTask *task, void *context);
