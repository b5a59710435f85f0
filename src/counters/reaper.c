/* The reaper is the program's parent, and the subreaper of all below it. Over the link it sends the
 * program's id, then a byte when that has ended, and then its report. It cleans up as soon as our
 * end of the link closes, which a kill -9 does too. */
#include "counters/reaper.h"

#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static ssize_t receive(int socket, void *bytes, size_t size, int flags)
{
    ssize_t got;
    while ((got = recv(socket, bytes, size, flags)) < 0 && errno == EINTR)
        continue;
    return got;
}

/* The gate closes on exec. If that fails, errno goes back through it. */
static _Noreturn void become_program(const char *const *arguments, int gate)
{
    int cause;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (receive(gate, &cause, 1, 0) == 1) {
        execvp(arguments[0], (char *const *)arguments);
        cause = errno;
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

/* Reaps all that has ended, and tells whether any child still runs. */
static bool reap_children(pid_t *program, ReaperReport *report)
{
    siginfo_t child;
    while (child.si_pid = 0, waitid(P_ALL, 0, &child, WEXITED | WNOHANG) == 0) {
        if (child.si_pid == 0)
            return true;
        if (child.si_pid == *program) {
            report->status = child.si_status + (child.si_code == CLD_EXITED ? 0 : 128);
            *program = 0;
        }
    }
    return false;
}

/* A signal that the program sends to its parent is meant for us, and is passed on. */
static void wait_for_hang_up(int link, pid_t owner, pid_t *program, ReaperReport *report)
{
    sigset_t all;
    sigfillset(&all);
    struct pollfd polls[] = {{link, POLLIN}, {signalfd(-1, &all, 0), POLLIN}};
    for (bool has_told = false; !polls[0].revents;) {
        reap_children(program, report);
        if (!*program && !has_told)
            has_told = send(link, "", 1, MSG_NOSIGNAL) == 1;
        struct signalfd_siginfo note;
        if (poll(polls, 2, polls[1].fd < 0 ? 1 : -1) > 0 && polls[1].revents &&
            read(polls[1].fd, &note, sizeof note) > 0 && note.ssi_signo != SIGCHLD &&
            getppid() == owner)
            kill(owner, (int)note.ssi_signo);
    }
}

static ReaperReport wind_up(pid_t program, ReaperReport report)
{
    reap_children(&program, &report);
    if (program && kill(program, SIGKILL) == 0)
        process_reap(program, 0, &report.status);
    report.left_processes = reap_children(&program, &report);
    process_end_children();
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    report.user_seconds = (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec * 1e-6;
    report.system_seconds = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec * 1e-6;
    return report;
}

/* It leaves our process group and changes its name, so that a kill by group or by name spares it.
 * It holds no other descriptor, since a pipe would then stay open. */
static _Noreturn void become_reaper(const char *const *arguments, int link, int gate)
{
    pid_t owner = getppid();
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t program = fork();
    if (program == 0) {
        sigprocmask(SIG_SETMASK, &mask, NULL);
        become_program(arguments, gate);
    }
    pid_t answer = program < 0 ? -errno : program;
    setpgid(0, 0);
    prctl(PR_SET_NAME, "reaper");
    link = dup2(link, 0);
    closefrom(1);
    send(link, &answer, sizeof answer, MSG_NOSIGNAL);
    if (program > 0) {
        ReaperReport report = {0};
        wait_for_hang_up(link, owner, &program, &report);
        report = wind_up(program, report);
        send(link, &report, sizeof report, MSG_NOSIGNAL);
    }
    _exit(0);
}

bool reaper_start(const char *const *arguments, Reaper *reaper, Error *error)
{
    int link[2] = {-1, -1}, gate[2] = {-1, -1};
    bool ok = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) == 0 &&
              socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate) == 0;
    *reaper = (Reaper){ok ? fork() : -1, .link = link[0], .gate = gate[0]};
    if (reaper->id == 0) {
        close(link[0]);
        close(gate[0]);
        become_reaper(arguments, link[1], gate[1]);
    }
    reaper->program = reaper->id < 0 ? -errno : -ECHILD;
    close(link[1]);
    close(gate[1]);
    if (reaper->id > 0)
        receive(reaper->link, &reaper->program, sizeof reaper->program, 0);
    if (reaper->program > 0)
        return true;
    errno = -reaper->program;
    error_system(error, arguments[0], "run");
    reaper_finish(reaper);
    return false;
}

bool reaper_release(Reaper *reaper)
{
    int cause = 0;
    send(reaper->gate, "", 1, MSG_NOSIGNAL);
    receive(reaper->gate, &cause, sizeof cause, 0);
    errno = cause;
    return cause == 0;
}

bool reaper_program_has_ended(Reaper *reaper)
{
    char note;
    reaper->has_ended = reaper->has_ended || receive(reaper->link, &note, 1, MSG_DONTWAIT) >= 0;
    return reaper->has_ended;
}

/* If the reaper was killed, so was the program. */
ReaperReport reaper_finish(Reaper *reaper)
{
    ReaperReport report = {128 + SIGKILL}, message;
    shutdown(reaper->link, SHUT_WR);
    for (ssize_t size; (size = receive(reaper->link, &message, sizeof message, 0)) > 0;)
        if (size == sizeof message)
            report = message;
    close(reaper->link);
    close(reaper->gate);
    int status;
    if (reaper->id > 0)
        process_reap(reaper->id, 0, &status);
    return report;
}
