/* Latencies come from chasing pointers in a random order, and bandwidths from sweeps. */
#include "base/clock.h"
#include "base/files/file.h"
#include "base/random.h"
#include "calibrate/readings.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__

/* A chase stays within a group for a while, which the second TLB covers. Yet it is in more pages at
 * once than any prefetcher follows. Some still fetch a missed line's neighbours, which a sparse
 * chase leaves out. */
enum {
    GROUP_LINES = 32 << 10,
    SPARSE_STRIDE = 11,
    PAGES = 8 << 10,
    PAGE_LINES = 64,
    CHASED = 100 * 1000,
    SPACE_BYTES = 256 << 20
};

typedef struct LinkedLine {
    _Alignas(LINE_SIZE) struct LinkedLine *next;
    uint64_t word;
} LinkedLine;

static const char *read_setting(Arena *arena, const char *path)
{
    Bytes text;
    return file_read(arena, path, 1 << 12, &text, &(Error){0}) ? text.bytes : "";
}

static void read_settings(Readings *readings)
{
    Arena arena = {0};
    CacheGeometry *caches[] = {&readings->l1, &readings->instruction_cache, &readings->l2,
                               &readings->l3};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *folder =
            arena_format(&arena, "/sys/devices/system/cpu/cpu%d/cache/index%zu", sched_getcpu(), i);
        caches[i]->sets =
            (uint32_t)atoi(read_setting(&arena, arena_format(&arena, "%s/number_of_sets", folder)));
        caches[i]->ways = (uint32_t)atoi(
            read_setting(&arena, arena_format(&arena, "%s/ways_of_associativity", folder)));
    }
    readings->unasked_huge_pages =
        strstr(read_setting(&arena, "/sys/kernel/mm/transparent_hugepage/enabled"), "[always]");
    arena_free(&arena);
}

/* Links `count` lines in a ring, and returns one of them. With a `stride` of a page and a line,
 * each is in a page of its own. */
static LinkedLine *link_lines(LinkedLine *space, size_t count, size_t stride)
{
    Random random = {1};
    size_t *order = heap_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    size_t group = stride > PAGE_LINES ? count : GROUP_LINES / stride;
    for (size_t first = 0; first < count; first += group)
        random_shuffle(&random, order + first, earlier(group, count - first));
    for (size_t i = 0; i < count; i++)
        space[order[i] * stride].next = &space[order[(i + 1) % count] * stride];
    LinkedLine *start = &space[order[0] * stride];
    free(order);
    return start;
}

static LinkedLine *follow(LinkedLine *line, size_t steps)
{
    for (size_t i = 0; i < steps; i++)
        line = ((volatile LinkedLine *)line)->next;
    return line;
}

static LinkedLine *time_chase(Readings *readings, int reading, LinkedLine *line)
{
    double start = clock_seconds();
    line = follow(line, CHASED);
    readings_note(readings, reading, (clock_seconds() - start) / CHASED);
    return line;
}

static void chase(Readings *readings, int reading, LinkedLine *space, size_t count, size_t stride)
{
    time_chase(readings, reading, follow(link_lines(space, count, stride), 2 * count));
}

static void sweep(Readings *readings, int reading, volatile LinkedLine *space, size_t count,
                  bool writes)
{
    size_t rounds = 2 + CHASED / count;
    double start = 0;
    for (size_t round = 0; round < rounds; round++) {
        start = round == 1 ? clock_seconds() : start;
#pragma GCC unroll 4
        for (size_t i = 0; writes && i < count; i++)
            space[i].word = i;
#pragma GCC unroll 4
        for (size_t i = 0; !writes && i < count; i++)
            (void)space[i].word;
    }
    readings_note(readings, reading, (clock_seconds() - start) / (double)((rounds - 1) * count));
}

/* The two misses overlap only while the reorder buffer holds all that lies between them. The loop
 * jumps into a row of no-ops, to leave some of them out. */
static void time_miss_pairs(Readings *readings, LinkedLine *first, LinkedLine *second)
{
    enum { PAIRS = 2000, MOST = WINDOW_STEPS * WINDOW_STEP };
    for (long step = 0; step < WINDOW_STEPS; step++) {
        long left = PAIRS, skipped = MOST - (step + 1) * WINDOW_STEP;
        double start = clock_seconds();
        __asm__ volatile("lea 2f(%%rip), %%rax; lea 3f(%%rip), %%rdx; add %3, %%rax; add %3, %%rdx;"
                         "1: mov (%0), %0; jmp *%%rax; 2: .rept %c4; nop; .endr;"
                         "mov (%1), %1; jmp *%%rdx; 3: .rept %c4; nop; .endr; dec %2; jnz 1b"
                         : "+r"(first), "+r"(second), "+r"(left)
                         : "r"(skipped), "i"(MOST)
                         : "rax", "rdx", "cc", "memory");
        readings_note(readings, MISS_PAIR + (int)step, (clock_seconds() - start) / PAIRS);
    }
}

typedef struct {
    _Alignas(2 * LINE_SIZE) atomic_long turn; /* odd while it is the partner's; negative to stop */
} PingPong;

static void *answer(void *context)
{
    PingPong *game = context;
    for (long turn; (turn = atomic_load(&game->turn)) >= 0;)
        if (turn % 2)
            atomic_compare_exchange_strong(&game->turn, &turn, turn + 1);
    return NULL;
}

/* The partner takes the CPU whose number is farthest from ours within eight, which is seldom our
 * sibling. It gives up if the partner does not get to run. */
static void time_transfers(Readings *readings, const cpu_set_t *allowed)
{
    enum { TURNS = 20 * 1000, MOST_SPINS = 200 * 1000 * 1000 };
    int own = sched_getcpu(), other = -1;
    for (int cpu = own & ~7; cpu < (own | 7) + 1; cpu++)
        other = cpu != own && CPU_ISSET(cpu, allowed) &&
                        (other < 0 || abs(cpu - own) > abs(other - own))
                    ? cpu
                    : other;
    if (other < 0)
        return;
    cpu_set_t place = {0};
    CPU_SET(other, &place);
    PingPong game = {0};
    pthread_t partner;
    pthread_attr_t settings;
    pthread_attr_init(&settings);
    pthread_attr_setaffinity_np(&settings, sizeof place, &place);
    if (pthread_create(&partner, &settings, answer, &game) == 0) {
        double start = 0;
        long spins = 0;
        for (long turn = 0; turn < 2 * TURNS && spins < MOST_SPINS; turn += 2) {
            start = turn == TURNS ? clock_seconds() : start;
            atomic_store_explicit(&game.turn, turn + 1, memory_order_release);
            while (atomic_load(&game.turn) == turn + 1 && ++spins < MOST_SPINS)
                continue;
        }
        if (spins < MOST_SPINS)
            readings_note(readings, LINE_TRANSFER, (clock_seconds() - start) / TURNS);
        atomic_store(&game.turn, -1);
        pthread_join(partner, NULL);
    }
    pthread_attr_destroy(&settings);
}

static void probe_caches(Readings *readings, LinkedLine *space)
{
    size_t all = SPACE_BYTES / LINE_SIZE;
    size_t l2 = (size_t)readings->l2.sets * readings->l2.ways,
           l3 = (size_t)readings->l3.sets * readings->l3.ways;
    if (l2 > 0 && 4 * l2 <= all) {
        chase(readings, CHASE_L2, space, earlier(l2 / 2, 48 * PAGE_LINES), 1);
        for (int i = 0; i < L3_SIZES && 2 * l2 << i <= earlier(l3, all / 4); i++)
            chase(readings, CHASE_L3 + i, space, 2 * l2 << i, 1);
        size_t counts[] = {l2 / 2, 3 * l2, all};
        for (int i = 0; i < 3; i++) {
            sweep(readings, STREAM_L2 + i, space, counts[i], false);
            sweep(readings, DIRTY_L2 + i, space, counts[i], true);
        }
    }
    chase(readings, CHASE_PACKED, space, PAGES, 1);
    chase(readings, CHASE_PAGES, space, PAGES, PAGE_LINES + 1);
    time_chase(readings, CHASE_DRAM_DENSE, link_lines(space, all / 2, 1));
    size_t count = all / 2 / SPARSE_STRIDE;
    LinkedLine *first = link_lines(space, count, SPARSE_STRIDE),
               *second = link_lines(space + all / 2, count, SPARSE_STRIDE);
    for (size_t i = 0; i < count * SPARSE_STRIDE; i += SPARSE_STRIDE) {
        __builtin_ia32_clflush(&space[i]);
        __builtin_ia32_clflush(&space[all / 2 + i]);
    }
    time_miss_pairs(readings, time_chase(readings, CHASE_DRAM, first), second);
}

/* The space has small pages, as the tables assume. */
void probe_memory(Readings *readings, const cpu_set_t *allowed)
{
    read_settings(readings);
    time_transfers(readings, allowed);
    LinkedLine *space =
        mmap(NULL, SPACE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (space == MAP_FAILED)
        return;
    madvise(space, SPACE_BYTES, MADV_NOHUGEPAGE);
    memset(space, 0, SPACE_BYTES);
    probe_caches(readings, space);
    munmap(space, SPACE_BYTES);
}

#endif
