/* Each traced process connects to one socket for its lifeline, and then for a stream when it
 * starts, forks or execs. One thread serves them all. The socket and Valgrind's log have no names
 * on disk, and closing a lifeline kills its process, so nothing is left behind however we end. */
#include "simulate/trace_server.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/progress.h"
#include "profile/linger.h"
#include "profile/signals.h"
#include "simulate/emulation.h"
#include "simulate/incidents.h"
#include "simulate/trace_replay.h"
#include "simulate/valgrind.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A stream comes in bursts. Its backlog lets the tracer go on while we simulate, and we work on it
 * in pieces that are short enough to keep the socket from filling. */
enum {
    POLL_MILLISECONDS = 10,
    FIRST_PROGRESS = 5, /* in seconds */
    READ_SIZE = 1 << 18,
    WORK_SIZE = 1 << 15,
    MOST_BACKLOG = 24 << 20, /* of all streams */
};

typedef struct {
    int socket;
    TracedProcess *process;
    TraceReader *reader;
    uint32_t stream; /* its number in a saved trace, once it has begun */
    bool has_begun, has_ended;
} Peer;

typedef struct {
    Arena arena, *result_arena;
    Warnings *warnings;
    const Cpu *cpu;
    const char *focus;
    Profile *profile;
    TraceWriter *writer; /* or NULL */
    uint32_t saved_streams;
    size_t saved_objects;
    double start, next_progress; /* the second is INFINITY if none is wanted */
    Error *error;
    int listener, log;
    LIST(Peer) peers;
    LIST(TracedProcess *) processes; /* starting with the program's own */
    LIST(TracedProcess *) living;
    LIST(struct pollfd) polls;
    char *received; /* READ_SIZE bytes */
    pid_t program;
    bool ended;
    int status;
    const char *unsupported; /* by the program's own process */
    MessageUsage usage;
} TraceServer;

/* Returns the socket's name. Binding to no name makes the kernel choose an abstract one. */
static const char *start_listening(TraceServer *server)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    server->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    server->log = memfd_create("valgrind-log", MFD_CLOEXEC);
    if (server->listener < 0 || server->log < 0 ||
        bind(server->listener, generic, sizeof address.sun_family) != 0 ||
        listen(server->listener, SOMAXCONN) != 0 ||
        getsockname(server->listener, generic, &size) != 0) {
        error_system(server->error, "", "listen for the tracer");
        return NULL;
    }
    return arena_string(&server->arena, address.sun_path + 1);
}

static void add_connection(TraceServer *server, int socket, pid_t id)
{
    Arena *arena = &server->arena;
    for (size_t i = 0; i < server->living.count; i++)
        if (server->living.items[i]->id == id) {
            TraceReader *reader = trace_reader_create(server->cpu, server->focus, server->profile);
            LIST_PUSH(arena, &server->peers, (Peer){socket, server->living.items[i], reader});
            return;
        }
    TracedProcess *process = ARENA_NEW(arena, TracedProcess, 1);
    *process = (TracedProcess){id, socket};
    LIST_PUSH(arena, &server->processes, process);
    LIST_PUSH(arena, &server->living, process);
}

/* Anyone can reach an abstract socket, so only our own user's processes are let in. */
static bool accept_peers(TraceServer *server)
{
    for (int socket; (socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct ucred peer;
        socklen_t size = sizeof peer;
        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
            add_connection(server, socket, peer.pid);
        else
            close(socket);
    }
    return errno == EAGAIN || error_system(server->error, "", "follow another process");
}

/* Moves the last peer into this one's place. */
static void drop_peer(TraceServer *server, Peer *peer)
{
    TraceEnd end = trace_reader_finish(peer->reader);
    TracedProcess *process = peer->process;
    if (!process->complete && end.program)
        process->program = end.program;
    process->complete |= end.complete;
    process->signal = end.signal ? end.signal : process->signal;
    if (end.unsupported && process->id == server->program)
        server->unsupported = end.unsupported;
    trace_usage_add(&server->usage, &end.usage);
    incidents_of_stream(server->result_arena, server->warnings, &end);
    if (server->writer && peer->has_begun)
        trace_writer_put(server->writer, RECORD_CLOSE, peer->stream, NULL, 0);
    close(peer->socket);
    *peer = server->peers.items[--server->peers.count];
}

static bool read_peer(TraceServer *server, Peer *peer)
{
    ssize_t size = read(peer->socket, server->received, READ_SIZE);
    peer->has_ended = size == 0 || (size < 0 && errno != EINTR);
    if (size <= 0)
        return true;
    if (!trace_reader_queue(peer->reader, server->received, (size_t)size, server->error))
        return false;
    peer->stream = peer->has_begun ? peer->stream : server->saved_streams++;
    peer->has_begun = true;
    if (server->writer) {
        trace_save_objects(server->writer, server->profile, &server->saved_objects);
        trace_writer_put(server->writer, RECORD_BYTES, peer->stream, server->received,
                         (size_t)size);
    }
    return true;
}

static bool work_on_peer(TraceServer *server, Peer *peer)
{
    if (!trace_reader_work(peer->reader, WORK_SIZE, server->error))
        return false;
    /* If this fails the process is gone, which the next read shows. */
    Bytes answer = trace_reader_take_answer(peer->reader);
    if (answer.size > 0)
        send(peer->socket, answer.bytes, answer.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (peer->has_ended && trace_reader_backlog(peer->reader) == 0)
        drop_peer(server, peer);
    return true;
}

/* Whole lines, since the program may be writing to the same terminal. */
static void show_progress(TraceServer *server)
{
    enum { LONGEST_WAIT = 60 };
    double seconds = clock_seconds() - server->start;
    if (seconds < server->next_progress)
        return;
    server->next_progress = seconds + fmin(seconds, LONGEST_WAIT);
    progress_note("perfcast: %.2f billion instructions so far, after %.0f s",
                  (double)server->profile->traced_instructions / 1e9, seconds);
}

/* Moves the last living process into this one's place. */
static void cut_lifeline(TraceServer *server, size_t index)
{
    TracedProcess *process = server->living.items[index];
    close(process->lifeline);
    server->living.items[index] = server->living.items[--server->living.count];
}

/* Returns whether the process still lives. */
static bool read_lifeline(TraceServer *server, TracedProcess *process)
{
    char path[PATH_MAX];
    ssize_t size;
    while ((size = recv(process->lifeline, path, sizeof path, MSG_DONTWAIT)) > 0)
        if (!process->untraced)
            process->untraced = arena_copy(&server->arena, path, (size_t)size);
    return size < 0 && errno == EAGAIN;
}

static void watch(TraceServer *server, int descriptor)
{
    LIST_PUSH(&server->arena, &server->polls, (struct pollfd){descriptor, POLLIN});
}

/* A process connects before its own lifeline or its parent's closes. So the listener is polled
 * last, and served before the lifelines. */
static bool serve_once(TraceServer *server)
{
    size_t peers = server->peers.count, living = server->living.count;
    size_t backlog = 0;
    for (size_t i = 0; i < peers; i++)
        backlog += trace_reader_backlog(server->peers.items[i].reader);
    server->polls.count = 0;
    for (size_t i = 0; i < peers; i++)
        watch(server, backlog < MOST_BACKLOG ? server->peers.items[i].socket : -1);
    for (size_t i = 0; i < living; i++)
        watch(server, server->living.items[i]->lifeline);
    watch(server, server->listener);
    if (poll(server->polls.items, server->polls.count, backlog ? 0 : POLL_MILLISECONDS) < 0)
        return errno == EINTR || error_system(server->error, "", "wait for the tracer");
    const struct pollfd *polls = server->polls.items;
    for (size_t i = peers; i-- > 0;)
        if ((polls[i].revents && !read_peer(server, &server->peers.items[i])) ||
            !work_on_peer(server, &server->peers.items[i]))
            return false;
    show_progress(server);
    if (polls[peers + living].revents && !accept_peers(server))
        return false;
    for (size_t i = living; i-- > 0;)
        if (polls[peers + i].revents && !read_lifeline(server, server->living.items[i]) &&
            polls[peers + i].revents & POLLHUP)
            cut_lifeline(server, i);
    return true;
}

static void reap_program(TraceServer *server, int flags)
{
    server->ended = process_reap(server->program, flags, &server->status);
}

/* Once a stream has closed, its process's number may be another's. */
static void signal_peer(const Peer *peer, int number)
{
    struct pollfd hang_up = {peer->socket};
    if (peer->process->id > 0 && poll(&hang_up, 1, 0) == 0)
        kill(peer->process->id, number);
}

static void pass_on(const TraceServer *server, int number)
{
    if (!server->ended)
        kill(server->program, number);
    for (size_t i = 0; i < server->peers.count; i++)
        if (server->peers.items[i].process->id != server->program)
            signal_peer(&server->peers.items[i], number);
}

/* A process that ends by itself can tidy up, and its tracer sends what it still holds. */
static bool let_processes_end(TraceServer *server)
{
    Interruption interruption = signals_received();
    if (!interruption.from_terminal)
        pass_on(server, interruption.signal);
    double deadline = clock_seconds() + GRACE_SECONDS;
    while ((!server->ended || server->living.count > 0) && !signals_received().urgent &&
           clock_seconds() < deadline) {
        if (!serve_once(server))
            return false;
        if (!server->ended)
            reap_program(server, WNOHANG);
    }
    return true;
}

/* It changes whenever one of the processes runs. */
static uint64_t sum_cpu_time(const TraceServer *server)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < server->living.count; i++) {
        clockid_t clock;
        struct timespec time;
        if (clock_getcpuclockid(server->living.items[i]->id, &clock) == 0 &&
            clock_gettime(clock, &time) == 0)
            sum += (uint64_t)time.tv_sec + (uint64_t)time.tv_nsec;
    }
    return sum;
}

static bool let_others_finish(TraceServer *server)
{
    Linger linger = linger_start();
    do {
        if (!serve_once(server))
            return false;
    } while (server->living.count > 0 && linger_goes_on(&linger, sum_cpu_time(server)));
    return true;
}

/* Kills what still runs. What a stream already holds can still be read. */
static void stop_processes(TraceServer *server)
{
    while (server->living.count > 0) {
        server->living.items[0]->was_stopped = read_lifeline(server, server->living.items[0]);
        cut_lifeline(server, 0);
    }
    for (size_t i = 0; i < server->peers.count; i++) {
        signal_peer(&server->peers.items[i], SIGKILL);
        shutdown(server->peers.items[i].socket, SHUT_RD);
    }
    if (!server->ended) {
        kill(server->program, SIGKILL);
        reap_program(server, 0);
    }
}

static bool serve(TraceServer *server)
{
    bool ok = true;
    while (ok && !server->ended && !signals_received().signal) {
        ok = serve_once(server);
        reap_program(server, WNOHANG);
    }
    ok = ok && let_others_finish(server);
    if (ok && signals_received().signal)
        ok = let_processes_end(server);
    shutdown(server->listener, SHUT_RD);
    ok = ok && accept_peers(server);
    stop_processes(server);
    ok = ok && (!signals_received().urgent || error_set(server->error, "interrupted"));
    while (ok && server->peers.count > 0)
        ok = (trace_reader_backlog(server->peers.items->reader) > 0 ||
              read_peer(server, server->peers.items)) &&
             work_on_peer(server, server->peers.items);
    while (server->peers.count > 0)
        drop_peer(server, server->peers.items);
    return ok;
}

/* The first line of Valgrind's log that says something, less the "==PID==" before it. */
static const char *first_complaint(TraceServer *server)
{
    enum { LOG_LIMIT = 4096 };
    char *log = ARENA_NEW(&server->arena, char, LOG_LIMIT + 1), *rest;
    if (pread(server->log, log, LOG_LIMIT, 0) < 0)
        return NULL;
    for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        line += strspn(line, "=-0123456789 ");
        if (*line)
            return line;
    }
    return NULL;
}

static bool check_end(TraceServer *server, const char *name)
{
    if (server->unsupported && server->status == 128 + SIGILL) {
        error_at(server->error, name, 0, "uses %s, which Valgrind cannot run", server->unsupported);
        return error_hint(server->error, "build it with -march=x86-64-v3 or lower");
    }
    const TracedProcess *own = server->processes.count > 0 ? server->processes.items[0] : NULL;
    if ((own && (own->complete || own->untraced)) || server->status == 128 + SIGKILL ||
        signals_received().signal)
        return true;
    const char *complaint = first_complaint(server);
    if (complaint && strstr(complaint, "--max-threads"))
        return error_at(server->error, name, 0,
                        "starts more threads at once than Valgrind can run");
    return error_at(server->error, name, 0, "Valgrind stopped early, with status %d%s%s",
                    server->status, complaint ? ": " : "", complaint ? complaint : "");
}

/* After an interruption, we ended the processes ourselves. */
static void review(const TraceServer *server)
{
    Arena *arena = server->result_arena;
    for (size_t i = 0; i < server->processes.count; i++)
        incidents_of_process(arena, server->warnings, server->processes.items[i],
                             i > 0 && !signals_received().signal);
    incidents_of_threads(arena, server->warnings, &server->usage);
    emulation_review(arena, server->warnings, server->profile);
}

bool trace_server_run(Arena *arena, const MeasureRequest *request, const Cpu *cpu, Profile *profile,
                      RunEnd *end, Warnings *warnings, Error *error)
{
    TraceServer server = {.result_arena = arena,
                          .warnings = warnings,
                          .cpu = cpu,
                          .focus = request->function,
                          .profile = profile,
                          .writer = request->trace,
                          .start = clock_seconds(),
                          .next_progress = request->shows_progress ? FIRST_PROGRESS : INFINITY,
                          .error = error};
    if (server.writer && server.focus)
        trace_writer_put(server.writer, RECORD_FOCUS, 0, server.focus, strlen(server.focus));
    server.received = ARENA_NEW(&server.arena, char, READ_SIZE);
    signals_hold();
    const char *socket = start_listening(&server);
    bool ok = socket &&
              valgrind_start(&server.arena, request, socket, server.log, &server.program, error) &&
              serve(&server) && check_end(&server, request->arguments[0]);
    if (ok)
        review(&server);
    close(server.listener);
    close(server.log);
    arena_free(&server.arena);
    end->interruption = signals_release();
    end->status = end->interruption ? 128 + end->interruption : server.status;
    return ok;
}
