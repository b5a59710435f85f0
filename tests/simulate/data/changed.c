/* Programs that Valgrind would change. The first argument names one. Most return 0 natively. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

static volatile double tiny = 1e-308, three = 3, sink;
static const char *self;

__attribute__((noipa)) static void *work(void *count)
{
    for (volatile long i = 0; i < (long)count; i++)
        continue;
    return NULL;
}

__attribute__((noipa)) static int descend(int depth)
{
    volatile char frame[4096] = {1};
    return depth ? descend(depth - 1) & frame[0] : 0;
}

static void limit_stack(long megabytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = megabytes << 20;
    setrlimit(RLIMIT_STACK, &limit);
}

static int deep(void) { return descend(5000); }
static int deep_after_exec(void) { return limit_stack(32), execl(self, self, "deep", NULL); }
static int too_deep(void) { return limit_stack(4), deep(); }

static int reserve(void)
{
    char *room = mmap(NULL, 256UL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED || mprotect(room, 4096, PROT_READ | PROT_WRITE) != 0)
        return 1;
    *(volatile char *)room = 1;
    return syscall(434 /* pidfd_open */, getpid(), 0) < 0;
}

static int fixed_map(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    return mmap((void *)(4UL << 30), 256UL << 30, PROT_NONE, flags, -1, 0) == MAP_FAILED;
}

static int big_break(void) { return sbrk(64 << 20) == (void *)-1; }
static int unknown_call(void) { return syscall(923), 0; }

static pthread_barrier_t gate;
static void *wait_at_gate(void *unused) { return pthread_barrier_wait(&gate), unused; }

static int many_threads(void)
{
    enum { COUNT = 600 };
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&gate, NULL, COUNT + 1);
    for (int i = 0; i < COUNT; i++)
        if (pthread_create(&(pthread_t){0}, &small, wait_at_gate, NULL) != 0)
            return 1;
    return wait_at_gate(NULL) != NULL;
}

static void *work_after_gate(void *count) { return work(wait_at_gate(count)); }

static int two_threads(void)
{
    pthread_t other;
    pthread_barrier_init(&gate, NULL, 2);
    pthread_create(&other, NULL, work_after_gate, (void *)600000);
    work_after_gate((void *)600000);
    return pthread_join(other, NULL);
}

/* What ordinary programs do, none of which Valgrind changes. */
static int ordinary(void)
{
    pthread_t helper;
    for (int i = 0; i < 2; i++) { /* one after the other */
        pthread_create(&helper, NULL, work, (void *)1000000);
        pthread_join(helper, NULL);
    }
    for (int i = 0; i < 200; i++)
        sink = malloc(100000) != NULL; /* past the room for brk */
    fesetround(FE_UPWARD);
    sink = three * three;
    fesetround(FE_TONEAREST);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    char text[32];
    snprintf(text, sizeof text, "%f", 1 / three);
    if (fork() == 0)
        raise(SIGPIPE), _exit(0);
    return wait(NULL) < 0;
}

static int rounding(void) { return fesetround(FE_UPWARD), sink = 1 / three, 0; }
static int flushing(void) { return _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON), sink = tiny / three, 0; }

static int trapping(void) { return feenableexcept(FE_DIVBYZERO), sink = 1 / (three - three), 0; }

/* As a library does that picks its code. */
static int choosing(void)
{
    unsigned leaf = 0;
    __asm__ volatile("cpuid" : "+a"(leaf) : : "rbx", "rcx", "rdx");
    for (int i = 0; i < 100000; i++)
        __asm__ volatile("vpxor %xmm1, %xmm0, %xmm0");
    return 0;
}

/* Goes on in a copy of its stack, as a goroutine does when that has to grow. */
__attribute__((noipa)) static int move_stack(int depth)
{
    static char room[1 << 16] __attribute__((aligned(16)));
    static char *volatile copy = room + sizeof room / 2;
    if (depth == 0) {
        char *top;
        __asm__ volatile("mov %%rsp, %0" : "=r"(top));
        memcpy(copy, top, 512);
        __asm__ volatile("mov %0, %%rsp" : : "m"(copy));
        return 0;
    }
    volatile int result = move_stack(depth - 1);
    if (depth == 5)
        _exit(result);
    return result;
}

static int moving(void) { return work((void *)1000), move_stack(5); }
static int no_match(void) { return 1; }

static int thirds(int count)
{
    for (volatile long double x = 1; count-- > 0;)
        x = x / 3 + 1;
    return 0;
}

static int long_double(void) { return thirds(5000); }
static int one_long_double(void) { return thirds(1); }

static int child_crashes(void)
{
    if (fork() == 0)
        abort();
    return wait(NULL) < 0;
}

static int child_is_killed(void)
{
    int ready[2];
    char byte;
    pid_t child = pipe(ready) == 0 ? fork() : 0;
    if (child == 0 && write(ready[1], "", 1) == 1)
        pause();
    return read(ready[0], &byte, 1) != 1 || kill(child, SIGKILL) != 0 || wait(NULL) < 0;
}

static int daemon_works(void) { return daemon(1, 1), execl(self, self, "leave_mark", NULL); }
static int leave_mark(void) { return work((void *)100000), creat("mark", 0600) < 0; }
static int daemon_sleeps(void) { return daemon(1, 1), pause(); }
static int privileged(void) { return execl("./privileged", self, "leave_mark", NULL); }

static void leave(int number) { _exit(number != SIGILL); }

static int caught_avx_512(void)
{
    signal(SIGILL, leave);
    __asm__ volatile("vpaddd %zmm0, %zmm1, %zmm2");
    return 0;
}

int main(int count, char **arguments)
{
    self = arguments[0];
#define OFFER(name) if (count > 1 && strcmp(arguments[1], #name) == 0) return name();
    OFFER(deep) OFFER(deep_after_exec) OFFER(too_deep) OFFER(reserve) OFFER(fixed_map)
    OFFER(big_break) OFFER(unknown_call) OFFER(many_threads) OFFER(two_threads) OFFER(ordinary)
    OFFER(rounding) OFFER(flushing) OFFER(long_double) OFFER(one_long_double) OFFER(child_crashes)
    OFFER(child_is_killed) OFFER(daemon_works) OFFER(leave_mark) OFFER(daemon_sleeps)
    OFFER(privileged) OFFER(caught_avx_512)
    OFFER(trapping) OFFER(choosing) OFFER(moving) OFFER(no_match)
    return 2;
}
