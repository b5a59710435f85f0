/* Messages are lines of JSON, and an empty line says that the task came to its end. */
#include "lsp/worker.h"

#include "base/process.h"
#include "records/json.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NICENESS = 5, CHUNK = 64 << 10, MOST_STOPPING = 256 };

/* Those that are done with, and may still be ending. */
static pid_t stopping[MOST_STOPPING];
static size_t stopping_count;

static void send_line(void *stream, json_t *message)
{
    Buffer line = {0};
    json_put_line(&line, message);
    fputs(line.bytes, stream);
    fflush(stream);
    buffer_free(&line);
}

/* Standard input and output are the editor's, which must see them close when the server ends. */
static _Noreturn void work(WorkerTask *task, void *context, pid_t server, int output)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    (void)!nice(NICENESS);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    FILE *stream = fdopen(output, "w");
    if (getppid() != server || !stream || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(nothing, STDOUT_FILENO) < 0)
        _exit(1);
    task(context, (MessageSink){send_line, stream});
    fputc('\n', stream);
    _exit(fflush(stream) != 0);
}

bool worker_start(Worker *worker, WorkerTask *task, void *context, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_system(error, "", "make a pipe");
    pid_t server = getpid(), child = fork();
    if (child == 0) {
        close(ends[0]);
        work(task, context, server, ends[1]);
    }
    if (child < 0)
        error_system(error, "", "start a process");
    close(ends[1]);
    *worker = child > 0 ? (Worker){child, ends[0]} : (Worker){0};
    if (child < 0)
        close(ends[0]);
    return child > 0;
}

static void make_idle(Worker *worker)
{
    if (stopping_count == MOST_STOPPING)
        workers_reap(true);
    stopping[stopping_count++] = worker->child;
    close(worker->pipe);
    buffer_free(&worker->received);
    *worker = (Worker){0};
}

WorkerState worker_receive(Worker *worker, MessageSink sink)
{
    char chunk[CHUNK];
    ssize_t count = read(worker->pipe, chunk, sizeof chunk);
    WorkerState state = count > 0 || (count < 0 && errno == EINTR) ? WORKER_BUSY : WORKER_FAILED;
    Buffer *line = &worker->received;
    for (ssize_t at = 0; at < count && state == WORKER_BUSY;) {
        const char *stop = memchr(chunk + at, '\n', (size_t)(count - at));
        ssize_t size = stop ? stop - (chunk + at) : count - at;
        buffer_append(line, chunk + at, (size_t)size);
        at += size + 1;
        if (!stop)
            break;
        json_t *message = json_loadb(buffer_text(line), line->size, 0, NULL);
        if (message)
            sink.send(sink.context, message);
        else
            state = line->size == 0 ? WORKER_DONE : WORKER_FAILED;
        buffer_free(line);
    }
    if (state != WORKER_BUSY)
        worker_stop(worker);
    return state;
}

void worker_stop(Worker *worker)
{
    if (!worker->child)
        return;
    kill(worker->child, SIGTERM);
    make_idle(worker);
}

void workers_reap(bool waits)
{
    for (size_t i = stopping_count; i-- > 0;)
        if (process_reap(stopping[i], waits ? 0 : WNOHANG, &(int){0}))
            stopping[i] = stopping[--stopping_count];
}
