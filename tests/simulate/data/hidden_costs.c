/* Pairs of functions with the same instructions, whose cost differs by their data or by what the
 * kernel does for them. The first argument names a group. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xmmintrin.h>

#define APART __attribute__((noipa)) static

#define PRODUCTS(name)                                                                             \
    APART void name(double value)                                                                  \
    {                                                                                              \
        for (int i = 0; i < 3000000; i++)                                                          \
            __asm__ volatile("mulsd %1, %0" : "+x"(value) : "x"(1.0));                             \
    }
PRODUCTS(normal)
PRODUCTS(denormal)

#define QUOTIENTS(name)                                                                            \
    APART void name(uint64_t high, uint64_t low)                                                   \
    {                                                                                              \
        for (int i = 0; i < 10000; i++)                                                            \
            __asm__ volatile("mov %0, %%rdx; mov %1, %%rax; div %2"                                \
                             :                                                                     \
                             : "r"(high), "r"(low), "r"(3UL)                                       \
                             : "rax", "rdx");                                                      \
    }
QUOTIENTS(short_quotient)
QUOTIENTS(long_quotient)
QUOTIENTS(wide_dividend)

static void products(void) { normal(1), denormal(1e-310); }
static void divisions(void) { short_quotient(0, 5), long_quotient(0, ~0UL), wide_dividend(1, 0); }

static void flushed(void)
{
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    denormal(1e-310);
}

enum { PAGE = 4096, PAGES = 2048, HUGE_PAGE = 2 << 20 };

#define TOUCHES(name)                                                                              \
    APART void name(volatile char *pages)                                                          \
    {                                                                                              \
        for (int i = 0; i < PAGES; i++)                                                            \
            pages[i * PAGE] = 1;                                                                   \
    }
TOUCHES(first_touch)
TOUCHES(second_touch)
TOUCHES(after_emptying)
TOUCHES(huge_touch)

static char *map_pages(void)
{
    char *pages = mmap(NULL, PAGES * PAGE + HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages + -(uintptr_t)pages % HUGE_PAGE;
}

#define WRITES(name)                                                                               \
    APART void name(const char *path, const char *bytes, int count, int size)                      \
    {                                                                                              \
        for (int file = creat(path, 0600); count > 0 && write(file, bytes, size) == size;)         \
            count--;                                                                               \
    }
WRITES(small_writes)
WRITES(large_writes)
WRITES(discarded_writes)

static void kernel(void)
{
    char *pages = map_pages(), *huge = map_pages();
    first_touch(pages), second_touch(pages);
    small_writes("small", pages, 1000, 1);
    large_writes("large", pages, 10, 100 << 10);
    discarded_writes("/dev/null", pages, 10, 100 << 10);
    madvise(pages, PAGES * PAGE, MADV_DONTNEED);
    after_emptying(pages);
    madvise(huge, PAGES * PAGE, MADV_HUGEPAGE);
    huge_touch(huge);
}

static _Alignas(128) long counters[32];
static pthread_barrier_t gate;

APART void *count_up(void *counter)
{
    pthread_barrier_wait(&gate);
    for (int i = 0; i < 5000000; i++)
        ++*(volatile long *)counter;
    return NULL;
}

static void count_in_threads(int distance)
{
    pthread_t other;
    pthread_barrier_init(&gate, NULL, 2);
    pthread_create(&other, NULL, count_up, counters + distance);
    count_up(counters);
    pthread_join(other, NULL);
}

static void one_line(void) { count_in_threads(1); }
static void two_lines(void) { count_in_threads(16); }

int main(int count, char **arguments)
{
#define OFFER(name) if (count > 1 && strcmp(arguments[1], #name) == 0) return name(), 0;
    OFFER(products) OFFER(divisions) OFFER(flushed) OFFER(kernel) OFFER(one_line) OFFER(two_lines)
    return 2;
}
