/* Each traced process connects to one socket for its lifeline, and then for a stream when it
 * starts, forks or execs. One thread serves them all. The socket and Valgrind's log have no names
 * on disk, and closing a lifeline kills its process, so nothing is left behind however we end. */
#include "simulate/trace_server.h"

#include "base/process.h"
#include "base/progress.h"
#include "profile/linger.h"
#include "profile/signals.h"
#include "profile/system_time.h"
#include "simulate/emulation.h"
#include "simulate/incidents.h"
#include "simulate/valgrind.h"

#include <errno.h>
#include <limits.h>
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

enum { POLL_MILLISECONDS = 10, READ_SIZE = 1 << 17 };

typedef struct {
    int socket;
    TracedProcess *process;
    Replay *replay;
} Peer;

typedef struct {
    Arena arena, *result_arena;
    Warnings *warnings;
    const Cpu *cpu;
    const char *focus;
    Profile *profile;
    Error *error;
    int listener, log;
    LIST(Peer) peers;
    LIST(TracedProcess *) processes, living; /* the first is the program's own */
    LIST(struct pollfd) polls;
    char *received; /* READ_SIZE bytes */
    pid_t program;
    bool ended;
    int status;
    const char *unsupported; /* by the program's own process */
    StreamUsage usage;
} Trace;

/* Returns the socket's name. Binding to no name makes the kernel choose an abstract one. */
static const char *start_listening(Trace *trace)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    trace->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    trace->log = memfd_create("valgrind-log", MFD_CLOEXEC);
    if (trace->listener < 0 || trace->log < 0 ||
        bind(trace->listener, generic, sizeof address.sun_family) != 0 ||
        listen(trace->listener, SOMAXCONN) != 0 ||
        getsockname(trace->listener, generic, &size) != 0) {
        error_system(trace->error, "", "listen for the tracer");
        return NULL;
    }
    return arena_string(&trace->arena, address.sun_path + 1);
}

static void add_connection(Trace *trace, int socket, pid_t id)
{
    Arena *arena = &trace->arena;
    for (size_t i = 0; i < trace->living.count; i++)
        if (trace->living.items[i]->id == id) {
            Replay *replay = replay_create(trace->cpu, trace->focus, trace->profile);
            LIST_PUSH(arena, &trace->peers, (Peer){socket, trace->living.items[i], replay});
            return;
        }
    TracedProcess *process = ARENA_NEW(arena, TracedProcess, 1);
    *process = (TracedProcess){id, socket};
    LIST_PUSH(arena, &trace->processes, process);
    LIST_PUSH(arena, &trace->living, process);
}

/* Anyone can reach an abstract socket, so only our own user's processes are let in. */
static bool accept_peers(Trace *trace)
{
    for (int socket; (socket = accept4(trace->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct ucred peer;
        socklen_t size = sizeof peer;
        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
            add_connection(trace, socket, peer.pid);
        else
            close(socket);
    }
    return errno == EAGAIN || error_system(trace->error, "", "follow another process");
}

/* Moves the last peer into this one's place. */
static void drop_peer(Trace *trace, Peer *peer)
{
    ReplayEnd end = replay_finish(peer->replay);
    TracedProcess *process = peer->process;
    if (!process->complete && end.program)
        process->program = end.program;
    process->complete |= end.complete;
    process->signal = end.signal ? end.signal : process->signal;
    if (end.unsupported && process->id == trace->program)
        trace->unsupported = end.unsupported;
    usage_add(&trace->usage, &end.usage);
    incidents_of_stream(trace->result_arena, trace->warnings, &end);
    close(peer->socket);
    *peer = trace->peers.items[--trace->peers.count];
}

static bool read_peer(Trace *trace, Peer *peer)
{
    ssize_t size = read(peer->socket, trace->received, READ_SIZE);
    if (size <= 0) {
        if (size == 0 || errno != EINTR)
            drop_peer(trace, peer);
        return true;
    }
    if (!replay_feed(peer->replay, trace->received, (size_t)size, trace->error))
        return false;
    /* If this fails the process is gone, which the next read shows. */
    uint8_t answer;
    if (replay_take_answer(peer->replay, &answer))
        send(peer->socket, &answer, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    return true;
}

/* Moves the last living process into this one's place. */
static void cut_lifeline(Trace *trace, size_t index)
{
    TracedProcess *process = trace->living.items[index];
    close(process->lifeline);
    trace->living.items[index] = trace->living.items[--trace->living.count];
}

/* Returns whether the process still lives. */
static bool read_lifeline(Trace *trace, TracedProcess *process)
{
    char path[PATH_MAX];
    ssize_t size;
    while ((size = recv(process->lifeline, path, sizeof path, MSG_DONTWAIT)) > 0)
        if (!process->untraced)
            process->untraced = arena_copy(&trace->arena, path, (size_t)size);
    return size < 0 && errno == EAGAIN;
}

static void watch(Trace *trace, int descriptor)
{
    LIST_PUSH(&trace->arena, &trace->polls, (struct pollfd){descriptor, POLLIN});
}

/* A process connects before its own lifeline or its parent's closes. So the listener is polled
 * last, and served before the lifelines. */
static bool serve_once(Trace *trace)
{
    size_t peers = trace->peers.count, living = trace->living.count;
    trace->polls.count = 0;
    for (size_t i = 0; i < peers; i++)
        watch(trace, trace->peers.items[i].socket);
    for (size_t i = 0; i < living; i++)
        watch(trace, trace->living.items[i]->lifeline);
    watch(trace, trace->listener);
    if (poll(trace->polls.items, trace->polls.count, POLL_MILLISECONDS) < 0)
        return errno == EINTR || error_system(trace->error, "", "wait for the tracer");
    const struct pollfd *polls = trace->polls.items;
    for (size_t i = peers; i-- > 0;)
        if (polls[i].revents && !read_peer(trace, &trace->peers.items[i]))
            return false;
    if (polls[peers + living].revents && !accept_peers(trace))
        return false;
    for (size_t i = living; i-- > 0;)
        if (polls[peers + i].revents && !read_lifeline(trace, trace->living.items[i]) &&
            polls[peers + i].revents & POLLHUP)
            cut_lifeline(trace, i);
    return true;
}

static void reap_program(Trace *trace, int flags)
{
    trace->ended = process_reap(trace->program, flags, &trace->status);
}

/* Once a stream has closed, its process's number may be another's. */
static void signal_peer(const Peer *peer, int number)
{
    struct pollfd hang_up = {peer->socket};
    if (peer->process->id > 0 && poll(&hang_up, 1, 0) == 0)
        kill(peer->process->id, number);
}

static void pass_on(const Trace *trace, int number)
{
    if (!trace->ended)
        kill(trace->program, number);
    for (size_t i = 0; i < trace->peers.count; i++)
        if (trace->peers.items[i].process->id != trace->program)
            signal_peer(&trace->peers.items[i], number);
}

/* A process that ends by itself can tidy up, and its tracer sends what it still holds. */
static bool let_processes_end(Trace *trace)
{
    Interruption interruption = interruption_so_far();
    if (!interruption.from_terminal)
        pass_on(trace, interruption.signal);
    double deadline = clock_seconds() + GRACE_SECONDS;
    while ((!trace->ended || trace->living.count > 0) && !interruption_so_far().urgent &&
           clock_seconds() < deadline) {
        if (!serve_once(trace))
            return false;
        if (!trace->ended)
            reap_program(trace, WNOHANG);
    }
    return true;
}

/* It changes whenever one of the processes runs. */
static uint64_t sum_cpu_time(const Trace *trace)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < trace->living.count; i++) {
        clockid_t clock;
        struct timespec time;
        if (clock_getcpuclockid(trace->living.items[i]->id, &clock) == 0 &&
            clock_gettime(clock, &time) == 0)
            sum += (uint64_t)time.tv_sec + (uint64_t)time.tv_nsec;
    }
    return sum;
}

static bool let_others_finish(Trace *trace)
{
    Linger linger = linger_start();
    do {
        if (!serve_once(trace))
            return false;
    } while (trace->living.count > 0 && linger_goes_on(&linger, sum_cpu_time(trace)));
    return true;
}

/* Kills what still runs. What a stream already holds can still be read. */
static void stop_processes(Trace *trace)
{
    while (trace->living.count > 0) {
        trace->living.items[0]->was_stopped = read_lifeline(trace, trace->living.items[0]);
        cut_lifeline(trace, 0);
    }
    for (size_t i = 0; i < trace->peers.count; i++) {
        signal_peer(&trace->peers.items[i], SIGKILL);
        shutdown(trace->peers.items[i].socket, SHUT_RD);
    }
    if (!trace->ended) {
        kill(trace->program, SIGKILL);
        reap_program(trace, 0);
    }
}

static bool serve(Trace *trace)
{
    bool ok = true;
    while (ok && !trace->ended && !interruption_so_far().signal) {
        ok = serve_once(trace);
        reap_program(trace, WNOHANG);
    }
    ok = ok && let_others_finish(trace);
    if (ok && interruption_so_far().signal)
        ok = let_processes_end(trace);
    shutdown(trace->listener, SHUT_RD);
    ok = ok && accept_peers(trace);
    stop_processes(trace);
    ok = ok && (!interruption_so_far().urgent || error_set(trace->error, "interrupted"));
    while (ok && trace->peers.count > 0)
        ok = read_peer(trace, trace->peers.items);
    while (trace->peers.count > 0)
        drop_peer(trace, trace->peers.items);
    return ok;
}

/* The first line of Valgrind's log that says something, less the "==PID==" before it. */
static const char *first_complaint(Trace *trace)
{
    enum { LOG_LIMIT = 4096 };
    char *log = ARENA_NEW(&trace->arena, char, LOG_LIMIT + 1), *rest;
    if (pread(trace->log, log, LOG_LIMIT, 0) < 0)
        return NULL;
    for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        line += strspn(line, "=-0123456789 ");
        if (*line)
            return line;
    }
    return NULL;
}

static bool check_end(Trace *trace, const char *name)
{
    if (trace->unsupported && trace->status == 128 + SIGILL) {
        error_at(trace->error, name, 0, "uses %s, which Valgrind cannot run", trace->unsupported);
        return error_hint(trace->error, "build it with -march=x86-64-v3 or lower");
    }
    const TracedProcess *own = trace->processes.count > 0 ? trace->processes.items[0] : NULL;
    if ((own && (own->complete || own->untraced)) || trace->status == 128 + SIGKILL ||
        interruption_so_far().signal)
        return true;
    const char *complaint = first_complaint(trace);
    if (complaint && strstr(complaint, "--max-threads"))
        return error_at(trace->error, name, 0, "starts more threads at once than Valgrind can run");
    return error_at(trace->error, name, 0, "Valgrind stopped early, with status %d%s%s",
                    trace->status, complaint ? ": " : "", complaint ? complaint : "");
}

/* After an interruption, the processes' ends are our own doing. */
static void review(const Trace *trace, RunEnd *end)
{
    Arena *arena = trace->result_arena;
    for (size_t i = 0; i < trace->processes.count; i++)
        incidents_of_process(arena, trace->warnings, trace->processes.items[i],
                             i > 0 && !interruption_so_far().signal);
    incidents_of_threads(arena, trace->warnings, &trace->usage);
    emulation_review(arena, trace->warnings, trace->profile);
    end->system_seconds = (double)trace->usage.call_nanoseconds * 1e-9 +
                          system_time_of_faults(trace->usage.page_faults);
}

bool trace_program(Arena *arena, const MeasureRequest *request, const Cpu *cpu, Profile *profile,
                   RunEnd *end, Warnings *warnings, Error *error)
{
    Trace trace = {.result_arena = arena,
                   .warnings = warnings,
                   .cpu = cpu,
                   .focus = request->function,
                   .profile = profile,
                   .error = error};
    trace.received = ARENA_NEW(&trace.arena, char, READ_SIZE);
    interruption_watch();
    const char *socket = start_listening(&trace);
    bool ok = socket &&
              launch_traced(&trace.arena, request, socket, trace.log, &trace.program, error) &&
              serve(&trace) && check_end(&trace, request->arguments[0]);
    if (ok)
        review(&trace, end);
    close(trace.listener);
    close(trace.log);
    arena_free(&trace.arena);
    end->interruption = interruption_release();
    end->status = end->interruption ? 128 + end->interruption : trace.status;
    return ok;
}
