/* Keeps three functions busy for 100 ms of CPU time each: in the main thread, in another thread and
 * in a child process. The first runs twice. The others wait before they start, so that even a
 * loaded machine has had time to follow them. */
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#define BUSY(name, microseconds)                                                                   \
    __attribute__((noipa)) static void *name(void *unused)                                         \
    {                                                                                              \
        usleep(microseconds);                                                                      \
        for (double end = thread_seconds() + 0.1; thread_seconds() < end;)                         \
            for (int i = 0; i < 1000000; i++)                                                      \
                __asm__ volatile("");                                                              \
        return unused;                                                                             \
    }

BUSY(in_main, 0)
BUSY(in_thread, 500000)
BUSY(in_child, 500000)

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    in_main(NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(in_child(NULL) != NULL);
    in_main(NULL);
    wait(NULL);
    return 3;
}
