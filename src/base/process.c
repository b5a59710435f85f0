#include "base/process.h"

#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The running groups. The terminal's signals do not reach them, so we pass our end on. */
static atomic_int groups[1024];

static void end_groups(int signal_number)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        int group = groups[i];
        if (group > 0)
            kill(-group, SIGKILL);
    }
    raise(signal_number);
}

static void watch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction old, ours = {.sa_handler = end_groups, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(endings[i], &ours, NULL);
    }
}

static void replace_group(int old, int new)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        int expected = old;
        if (atomic_compare_exchange_strong(&groups[i], &expected, new))
            return;
    }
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

/* Returns whether `child` ended in time. It is not reaped, so its group's number stays ours. */
static bool wait_for_end(pid_t child, double seconds)
{
    double deadline = clock_seconds() + seconds;
    for (long pause = 200000;; pause += pause < 20000000 ? pause / 4 : 0) {
        siginfo_t info = {0};
        int flags = WEXITED | WNOWAIT | (seconds > 0 ? WNOHANG : 0);
        if (waitid(P_PID, (id_t)child, &info, flags) == 0 ? info.si_pid != 0 : errno != EINTR)
            return true;
        if (seconds > 0 && clock_seconds() > deadline)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
}

bool process_start(const Command *command, pid_t *child, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_signals);
    errno = start(command, child);
    if (errno != 0)
        return error_system(error, command->arguments[0], "run");
    replace_group(0, *child);
    return true;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

Outcome process_finish(pid_t child, bool timed_out)
{
    kill(-child, SIGKILL);
    replace_group(child, 0);
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    return (Outcome){process_status(status), timed_out,
                     seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)};
}

bool process_run(const Command *command, Outcome *outcome, Error *error)
{
    pid_t child;
    if (!process_start(command, &child, error))
        return false;
    *outcome = process_finish(child, !wait_for_end(child, command->seconds));
    return true;
}
