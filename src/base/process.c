#include "base/process.h"

#include "base/clock.h"
#include "base/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The running groups. The terminal's signals do not reach them, so we pass our end on. */
enum { MOST_GROUPS = 1024 };
static atomic_int own_groups[MOST_GROUPS], *groups = own_groups;
static char signal_message[2048];

static struct {
    pid_t process;
    int lifeline;
    void (*cleanup)(const void *context);
} guard;

static void end_groups(const void *list)
{
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        int group = ((const atomic_int *)list)[i];
        if (group > 0)
            kill(-group, SIGKILL);
    }
}

/* A signal that comes while a group is starting waits until that group is on the list. */
static atomic_int starting, ending;

static void end_if_asked(void)
{
    if (!ending || starting > 0)
        return;
    end_groups(groups);
    if (guard.process > 0 && write(guard.lifeline, "", 1) == 1)
        waitpid(guard.process, NULL, 0);
    (void)!write(STDERR_FILENO, signal_message, strnlen(signal_message, sizeof signal_message));
    raise(ending);
}

static void pass_on(int signal_number)
{
    ending = signal_number;
    end_if_asked();
}

static void watch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction old, ours = {.sa_handler = pass_on, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(endings[i], &ours, NULL);
    }
}

static void replace_group(int old, int new)
{
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        int expected = old;
        if (atomic_compare_exchange_strong(&groups[i], &expected, new))
            return;
    }
}

typedef struct {
    pid_t items[512];
    size_t count;
} Children;

/* The guard, and what a shell started before it became us, such as the reader of our output. */
static Children spared;

static Children list_children(void)
{
    Children children = {0};
    char text[4096] = {0}, *rest = text;
    int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return children;
    (void)!read(file, text, sizeof text - 1);
    close(file);
    for (long child; children.count < COUNT_OF(children.items) &&
                     (child = strtol(rest, &rest, 10)) > 0 && *rest == ' ';)
        children.items[children.count++] = (pid_t)child;
    return children;
}

bool process_start_cleaner(void (*cleanup)(const void *context), const void *context,
                           pid_t *cleaner, int *lifeline, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_system(error, "", "make a socket");
    *cleaner = fork();
    if (*cleaner == 0) {
        setsid();
        close(ends[1]);
        char none;
        while (read(ends[0], &none, 1) < 0 && errno == EINTR)
            continue;
        cleanup(context);
        _exit(0);
    }
    *lifeline = ends[1];
    close(ends[0]);
    return *cleaner > 0 || error_system(error, "", "start a process");
}

static void end_groups_first(const void *context)
{
    end_groups(groups);
    guard.cleanup(context);
}

/* The guard is a janitor that shares the list of groups. Our end closes its lifeline, or a signal
 * sends a byte down it. */
bool process_guard(void (*cleanup)(const void *context), const void *context, Error *error)
{
    void *shared =
        mmap(NULL, sizeof own_groups, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_system(error, "", "share memory");
    groups = shared;
    guard.cleanup = cleanup;
    if (!process_start_cleaner(end_groups_first, context, &guard.process, &guard.lifeline, error))
        return false;
    spared = list_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return true;
}

static bool is_spared(pid_t child)
{
    for (size_t i = 0; i < spared.count; i++)
        if (spared.items[i] == child)
            return true;
    return false;
}

/* Each that ends hands its own children to us. */
static void end_unspared(void)
{
    for (bool found = true; found;) {
        Children children = list_children();
        found = false;
        for (size_t i = 0; i < children.count; i++) {
            int status;
            if (!is_spared(children.items[i]) && kill(children.items[i], SIGKILL) == 0)
                found = process_reap(children.items[i], 0, &status);
        }
    }
}

void process_end_orphans(void)
{
    if (spared.count > 0)
        end_unspared();
}

void process_end_children(void)
{
    spared.count = 0;
    end_unspared();
}

void process_set_signal_message(const char *text)
{
    snprintf(signal_message, sizeof signal_message, "%s", text);
}

char **process_environment(Arena *arena, const char *const *settings)
{
    LIST(char *) merged = {0};
    for (const char *const *setting = settings; setting && *setting; setting++)
        LIST_PUSH(arena, &merged, arena_string(arena, *setting));
    size_t ours = merged.count;
    for (char **inherited = environ; *inherited; inherited++) {
        size_t name = strcspn(*inherited, "=") + 1, i = 0;
        while (i < ours && strncmp(merged.items[i], *inherited, name) != 0)
            i++;
        if (i == ours)
            LIST_PUSH(arena, &merged, *inherited);
    }
    LIST_PUSH(arena, &merged, NULL);
    return merged.items;
}

static int process_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

bool process_reap(pid_t child, int flags, int *status)
{
    int wait_status = 0;
    pid_t reaped;
    while ((reaped = waitpid(child, &wait_status, flags)) < 0 && errno == EINTR)
        continue;
    *status = process_status(wait_status);
    return reaped != 0;
}

static void redirect(posix_spawn_file_actions_t *actions, int stream, const char *path, int flags)
{
    posix_spawn_file_actions_addopen(actions, stream, path ? path : "/dev/null", flags, 0666);
}

/* Returns 0 or an errno value. */
static int start(const Command *command, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, STDIN_FILENO, command->input, O_RDONLY);
    redirect(&actions, STDOUT_FILENO, command->output, O_WRONLY | O_CREAT | O_APPEND);
    redirect(&actions, STDERR_FILENO, command->errors, O_WRONLY | O_CREAT | O_APPEND);
    if (command->folder)
        posix_spawn_file_actions_addchdir_np(&actions, command->folder);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    Arena arena = {0};
    int failure = posix_spawnp(child, command->arguments[0], &actions, &attributes,
                               (char *const *)command->arguments,
                               process_environment(&arena, command->environment));
    arena_free(&arena);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool is_larger(const char *path, off_t size)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_size > size;
}

bool process_output_exceeded(const Command *command)
{
    off_t limit = command->output_limit;
    return limit > 0 && (is_larger(command->output, limit) || is_larger(command->errors, limit));
}

/* Returns whether `child` ended in time. It is not reaped, so its group's number stays ours.
 * Without `end`, which Linux has offered since 5.3, each pause is waited out. */
static bool wait_for_end(pid_t child, const Command *command)
{
    double seconds = command->seconds, deadline = clock_seconds() + seconds;
    struct pollfd end = {seconds > 0 ? (int)syscall(SYS_pidfd_open, child, 0) : -1, POLLIN};
    bool ended = false;
    for (double pause = 2e-4; !ended; pause = fmin(pause * 1.25, 0.02)) {
        siginfo_t info = {0};
        int flags = WEXITED | WNOWAIT | (seconds > 0 ? WNOHANG : 0);
        ended = waitid(P_PID, (id_t)child, &info, flags) == 0 ? info.si_pid != 0 : errno != EINTR;
        if (ended || (seconds > 0 && clock_seconds() > deadline) ||
            process_output_exceeded(command))
            break;
        ppoll(&end, 1, &(struct timespec){.tv_nsec = (long)((end.fd < 0 ? pause : 0.02) * 1e9)},
              NULL);
    }
    if (end.fd >= 0)
        close(end.fd);
    return ended;
}

bool process_start(const Command *command, pid_t *child, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_signals);
    starting++;
    int failure = ending ? EINTR : start(command, child);
    if (failure == 0)
        replace_group(0, *child);
    starting--;
    end_if_asked();
    errno = failure;
    if (failure != 0)
        error_system(error, command->arguments[0], "run");
    return failure == 0;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

ProcessResult process_finish(pid_t child, bool timed_out)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL); /* which may have joined another group */
    replace_group(child, 0);
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    return (ProcessResult){process_status(status), timed_out,
                           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)};
}

bool process_run(const Command *command, ProcessResult *outcome, Error *error)
{
    pid_t child;
    if (!process_start(command, &child, error))
        return false;
    *outcome = process_finish(child, !wait_for_end(child, command));
    return true;
}

const char *process_find(Arena *arena, const char *name)
{
    const char *folders = getenv("PATH");
    while (folders) {
        int length = (int)strcspn(folders, ":");
        const char *path =
            arena_format(arena, "%.*s%s/%s", length, folders, length ? "" : ".", name);
        if (access(path, X_OK) == 0 && !file_is_folder(path))
            return path;
        folders = folders[length] ? folders + length + 1 : NULL;
    }
    return NULL;
}
