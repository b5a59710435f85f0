/* A feeder process writes each run's pipe: first what earlier runs have read, and then more. It
 * only peeks at the source, and takes from it what the program has really read. So an endless or
 * silent source holds nothing up, and a program that reads nothing leaves it all for the script
 * around us. */
#include "measure/repeat_input.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct {
    const RepeatedInput *input;
    int pipe, stop;
    char chunk[CHUNK_BYTES];
} Feeder;

/* Returns false once the run is over. */
static bool await(const Feeder *feeder, int descriptor, short events, int milliseconds)
{
    struct pollfd polls[] = {{feeder->stop, POLLIN}, {descriptor, events}};
    return poll(polls, 2, milliseconds) >= 0 && polls[0].revents == 0;
}

/* Returns false if the run ends first. */
static bool feed_stored(Feeder *feeder)
{
    off_t done = 0;
    for (ssize_t size;
         (size = pread(feeder->input->store, feeder->chunk, CHUNK_BYTES, done)) > 0;) {
        if (!await(feeder, feeder->pipe, POLLOUT, -1))
            return false;
        ssize_t written = write(feeder->pipe, feeder->chunk, (size_t)size);
        done += written > 0 ? written : 0;
    }
    return true;
}

/* Waits until the program has read all or has ended, and returns how much it has not read. */
static int await_reading(const Feeder *feeder)
{
    int unread = 0;
    for (bool runs = true; ioctl(feeder->pipe, FIONREAD, &unread) == 0 && unread > 0 && runs;)
        runs = await(feeder, -1, 0, 1);
    return unread;
}

static ssize_t copy_without_taking(Feeder *feeder)
{
    int source = feeder->input->source;
    ssize_t size = recv(source, feeder->chunk, CHUNK_BYTES, MSG_PEEK);
    if (size < 0 && errno == ENOTSOCK)
        return tee(source, feeder->pipe, CHUNK_BYTES, SPLICE_F_NONBLOCK);
    return size > 0 ? write(feeder->pipe, feeder->chunk, (size_t)size) : size;
}

static bool feed(Feeder *feeder)
{
    const RepeatedInput *input = feeder->input;
    if (!feed_stored(feeder))
        return true;
    while (await_reading(feeder) == 0 && await(feeder, input->source, POLLIN, -1)) {
        ssize_t size = copy_without_taking(feeder);
        if (size <= 0)
            return size == 0;
        size -= await_reading(feeder);
        if (size > 0 && (read(input->source, feeder->chunk, (size_t)size) != size ||
                         write(input->store, feeder->chunk, (size_t)size) != size))
            return false;
    }
    return true;
}

bool repeat_input_open(RepeatedInput *input, Error *error)
{
    *input = (RepeatedInput){lseek(STDIN_FILENO, 0, SEEK_CUR), -1, -1};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    input->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    input->store = memfd_create("input", MFD_CLOEXEC);
    if (input->source >= 0 && input->store >= 0)
        return true;
    error_system(error, "", "keep standard input for the later runs");
    repeat_input_close(input);
    return false;
}

/* Ctrl-C must not end the program's input as if that were complete. */
static _Noreturn void run_feeder(const RepeatedInput *input, int pipe, int stop)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    Feeder feeder = {input, pipe, stop};
    _exit(feed(&feeder) ? 0 : 1);
}

bool repeat_input_begin(RepeatedInput *input, Error *error)
{
    if (input->start >= 0)
        lseek(STDIN_FILENO, input->start, SEEK_SET);
    if (input->source < 0)
        return true;
    int data[2] = {-1, -1}, stop[2] = {-1, -1};
    bool ok =
        pipe2(data, O_CLOEXEC) == 0 && pipe2(stop, O_CLOEXEC) == 0 && (input->feeder = fork()) >= 0;
    if (ok && input->feeder == 0) {
        close(stop[1]);
        run_feeder(input, data[1], stop[0]);
    }
    input->stop = stop[1];
    if (ok) {
        dup2(data[0], STDIN_FILENO);
    } else {
        error_system(error, "", "pass standard input on");
        close(stop[1]);
    }
    close(data[0]);
    close(data[1]);
    close(stop[0]);
    return ok;
}

bool repeat_input_end(RepeatedInput *input, Error *error)
{
    if (input->source < 0)
        return true;
    int status;
    close(input->stop);
    process_reap(input->feeder, 0, &status);
    dup2(input->source, STDIN_FILENO);
    if (status == 0)
        return true;
    error_set(error, "cannot keep standard input for the later runs");
    return error_hint(error, "save it in a file, and redirect that with <");
}

void repeat_input_close(const RepeatedInput *input)
{
    close(input->source);
    close(input->store);
}
