/* Slow work, done in a copy of this process. It sees the server's state as it was, it ends at once
 * when that is out of date, and neither its memory nor a fault in it can harm the server. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>
#include <sys/types.h>

/* Zeroed is idle. */
typedef struct {
    pid_t child;
    int pipe; /* to wait on while there is a child */
    Buffer received;
} Worker;

/* Where a task's messages go. `send` takes over the message. */
typedef struct {
    void (*send)(void *context, json_t *message);
    void *context;
} MessageSink;

typedef void WorkerTask(void *context, MessageSink sink);

/* The caller must be this process's only thread. */
bool worker_start(Worker *worker, WorkerTask *task, void *context, Error *error);

typedef enum { WORKER_BUSY, WORKER_DONE, WORKER_FAILED } WorkerState;

/* Reads once from its pipe, and passes on the whole messages. Unless it is busy it is idle after.
 */
WorkerState worker_receive(Worker *worker, MessageSink sink);
/* Ends it and its compiler, if it is at work, and does not wait. */
void worker_stop(Worker *worker);
/* Lets go of the stopped workers that have ended. With `waits`, it waits for all of them. */
void workers_reap(bool waits);
