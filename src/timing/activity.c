/* The ratio of CPU time to wall time falls under load, so it cannot tell a CPU-bound program from
 * one that waits or has several threads. But a thread that waits for a CPU still counts as running
 * in /proc, so the states of the program's threads are sampled. */
#include "timing/activity.h"

#include "base/clock.h"
#include "base/files/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum { LARGEST_TEXT = 1 << 20 };
static const double least_busy = 0.85, most_busy = 1.1; /* CPU time over wall time */
static const double most_threads = 1.5;                 /* runnable threads, on average */
static const double start_up_seconds = 0.002; /* that even a CPU-bound program seems to wait */
static const double least_pause = 0.0005, most_pause = 0.01, pause_share = 0.02;

static char *read_task(Arena *arena, const char *tasks, const char *task, const char *name)
{
    Bytes text = {arena_string(arena, "")};
    file_read(arena, arena_format(arena, "%s/%s/%s", tasks, task, name), LARGEST_TEXT, &text,
              &(Error){0});
    return text.bytes;
}

/* Counts the runnable threads of `process` and of its descendants. */
static int count_running(Arena *arena, long process)
{
    const char *tasks = arena_format(arena, "/proc/%ld/task", process);
    StringList names = {0};
    folder_list(arena, tasks, &names, &(Error){0});
    int count = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *state = strrchr(read_task(arena, tasks, names.items[i], "stat"), ')');
        count += state && strncmp(state, ") R", 3) == 0;
        char *rest = read_task(arena, tasks, names.items[i], "children");
        for (long child; (child = strtol(rest, &rest, 10)) > 0;)
            count += count_running(arena, child);
    }
    return count;
}

static bool has_ended(pid_t child)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOWAIT | WNOHANG) != 0 || state.si_pid;
}

/* A sample may fall between a child's exit and its parent's waking, so a count of 0 is retried. */
bool activity_run(const Command *command, Lap *lap, Error *error)
{
    double start = clock_seconds(), now = start, asleep = 0, threads = 0;
    pid_t child;
    if (!process_start(command, &child, error))
        return false;
    Arena scratch = {0};
    bool ended = false;
    while (!ended && now - start < command->seconds && !process_output_exceeded(command)) {
        double pause = fmin(fmax(pause_share * (now - start), least_pause), most_pause);
        nanosleep(&(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL);
        arena_reset(&scratch);
        int running = count_running(&scratch, child);
        running = running ? running : count_running(&scratch, child);
        ended = has_ended(child);
        double interval = clock_seconds() - now;
        asleep += running == 0 && !ended ? interval : 0;
        threads += running * interval;
        now += interval;
    }
    arena_free(&scratch);
    lap->outcome = process_finish(child, !ended);
    double wall = now - start, cpu = lap->outcome.cpu_seconds;
    lap->is_cpu_bound = cpu < most_busy * wall && threads < most_threads * (wall - asleep) &&
                        cpu > least_busy * (cpu + asleep - start_up_seconds);
    return true;
}
