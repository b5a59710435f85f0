/* usage: causes RULE
 *
 * A slow function for each rule that reads a run, and with -DFIXED what its advice leads to. The
 * first finding is to be on the line that is marked. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef FIXED
#define FIXED 0
#endif
#define APART __attribute__((noipa))
#define KEEP(value) __asm__ volatile("" : "+r"(value))

static uint64_t seed = 88172645463325252;

static inline uint64_t draw(void)
{
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return seed;
}

enum { NOISE = 1 << 15 };
static uint8_t noise[NOISE];
static char text[4096];

APART static void make_noise(void)
{
    for (int i = 0; i < NOISE; i += 8)
        memcpy(noise + i, &(uint64_t){draw()}, 8);
    memset(text, 'a', sizeof text - 1);
}

APART static long touch(char *block, long k)
{
    return block[k & 15] = (char)k;
}

static long allocation_churn(void)
{
    long sum = 0;
    for (long i = 0; i < 100000; i++) {
        char own[40], *block = FIXED ? own : malloc(40); // finds allocation-churn
        sum += touch(block, i);
        if (!FIXED)
            free(block);
    }
    return sum;
}

static long slow_growth(void)
{
    char *all = NULL;
    for (size_t size = 16, room = 0; size < 60000; size++) {
        if (!FIXED || size > room)
            all = realloc(all, room = FIXED ? 2 * size : size); // finds slow-growth
        touch(all + size - 16, (long)size);
    }
    return all[99];
}

static long small_system_calls(void)
{
    FILE *out = fopen("/dev/null", "w");
    for (int i = 0; i < 30000; i++) {
        fwrite(text, 1, 20, out);
        if (!FIXED)
            fflush(out); // finds small-system-calls
    }
    return fclose(out);
}

static long page_faults(void)
{
    long sum = 0;
    char *block = NULL;
    for (int round = 0; round < 100; round++) {
        if (!FIXED || !block)
            block = malloc(40 << 20); // finds page-faults
        for (long i = 0; i < 1 << 18; i += 64)
            sum += touch(block + i, i);
        if (!FIXED)
            free(block);
    }
    return sum;
}

static long costly_call(void)
{
    long sum = 0;
    for (int round = 0; round < 10; round++)
        for (size_t i = 0; i < (FIXED ? sizeof text - 1 : strlen(text)); i++) // finds costly-call
            sum += touch((char *)noise, text[i]);
    return sum;
}

#if !FIXED
APART
#endif
static long mix(long a, long b) // finds call-overhead
{
    return a ^ b;
}

static long call_overhead(void)
{
    long sum = 0;
    for (long i = 0; i < 3000000; i++) {
        sum += mix(i, 5);
        KEEP(sum);
    }
    return sum;
}

struct entry {
    struct entry *next;
    long key, value;
};

APART static long look_up(const struct entry *entry, long key)
{
    if (FIXED)
        return entry[key].value;
    while (entry && entry->key != key) // finds linear-search
        entry = entry->next;
    return entry ? entry->value : 0;
}

static long linear_search(void)
{
    static struct entry entries[200];
    long sum = 0;
    for (long i = 0; i < 200; i++)
        entries[i] = (struct entry){i < 199 ? &entries[i + 1] : NULL, i, i};
    for (int i = 0; i < 20000; i++)
        sum += look_up(entries, noise[i] % 200);
    return sum;
}

APART static const char *line_end(const char *at, const char *end)
{
    if (FIXED)
        return memchr(at, 0, (size_t)(end - at));
    while (at < end && *at != 0 && *at != '\n') // finds not-vectorized
        at++;
    return at;
}

static long not_vectorized(void)
{
    long sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += line_end(text + 3800, text + sizeof text) - text;
    return sum;
}

struct reader {
    const uint8_t *at, *end;
    long column, total;
};

APART static void copy_marked(struct reader *reader, uint8_t *out)
{
    struct reader copy = *reader, *own = FIXED ? &copy : reader;
    while (own->at < own->end) {
        out[*own->at & 63] = 1, own->total += *own->at++, own->column++, out[64] = 2; // finds aliasing
    }
    *reader = *own;
}

static long aliasing(void)
{
    uint8_t out[65];
    struct reader reader = {0};
    for (int i = 0; i < 100; i++) {
        reader.at = noise, reader.end = noise + 9000;
        copy_marked(&reader, out);
    }
    return reader.total;
}

static long conditional_store(void)
{
    static uint8_t kept[NOISE + 1];
    long count = 0;
    for (int round = 0; round < 20; round++) {
        count = 0;
        for (int i = 0; i < NOISE; i++)
            if (FIXED)
                kept[count] = noise[i], count += noise[i] > 128;
            else if (noise[i] > 128) // finds conditional-store
                kept[count++] = noise[i];
        touch((char *)kept, count);
    }
    return count;
}

static long division(void)
{
    uint64_t buckets = 1021, sum = 0;
    KEEP(buckets);
    for (uint64_t i = 0; i < 500000; i++)
        sum += FIXED && buckets == 1021 ? i * i % 1021 : i * i % buckets; // finds division
    return (long)sum;
}

static long predictable_cmov(void)
{
    uint64_t hash = 0;
    for (int round = 0; round < 300; round++)
        for (int i = 0; i < 4000; i++) {
            uint64_t next = hash * 1000003 + 1;
            int letter = text[i];
            KEEP(next);
            if (FIXED && __builtin_expect(letter == 'b', 0))
                __asm__ volatile("" : "=r"(hash) : "0"(next));
            if (!FIXED)
                __asm__("cmp $98, %2; cmove %1, %0" : "+r"(hash) : "r"(next), "r"(letter) : "cc"); // finds predictable-cmov
        }
    return (long)hash;
}

static long failed_forwarding(void)
{
    static volatile union {
        uint32_t halves[2];
        uint64_t whole;
    } pair;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 500000; i++) {
        pair.halves[0] = (uint32_t)sum;
        sum += (FIXED ? pair.halves[0] : pair.whole) + 1; // finds failed-forwarding
    }
    return (long)sum;
}

static long false_dependency(void)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < 2000000; i++)
#if FIXED
        __asm__("xor %%eax, %%eax; popcnt %1, %%rax; add %%rax, %0" : "+r"(sum) : "r"(i) : "rax", "cc");
#else
        __asm__("popcnt %1, %%rax; add %%rax, %0" : "+r"(sum) : "r"(i) : "rax", "cc"); // finds false-dependency
#endif
    return (long)sum;
}

static long dirty_upper(void)
{
    static double from[500], to[500];
    for (int round = 0; round < 3000; round++) {
        __asm__ volatile("vpcmpeqd %%ymm7, %%ymm7, %%ymm7" ::: "xmm7", "memory"); // finds dirty-upper
        if (FIXED)
            __asm__ volatile("vzeroupper");
        for (int i = 0; i < 499; i++)
            __asm__("movsd %1, %%xmm0; mulsd %%xmm0, %%xmm0; addsd %%xmm0, %%xmm0; movsd %%xmm0, %0"
                    : "=m"(to[i]) : "m"(from[i]) : "xmm0");
    }
    return touch((char *)to, 0);
}

static long denormals(void)
{
    float level = 1, input = FIXED ? 1e-20F : 1e-42F;
    for (int i = 0; i < 500000; i++)
        level = level * 0.9F + input; // finds denormals
    return level > 0;
}

static long reduction_chain(void)
{
    static double values[1000];
    double sums[4] = {0};
    touch((char *)values, 0);
    for (int round = 0; round < 1000; round++)
        for (int i = 0; i < 1000; i += 4) {
            sums[0] += values[i], sums[FIXED] += values[i + 1], sums[2 * FIXED] += values[i + 2], sums[3 * FIXED] += values[i + 3]; // finds reduction-chain
        }
    return sums[0] + sums[1] + sums[2] + sums[3] > 0;
}

static long set_conflict(void)
{
    static int grid[64][FIXED ? 1040 : 1024];
    long sum = 0;
    touch((char *)grid, 0);
    for (int round = 0; round < 200; round++)
        for (int column = 0; column < 128; column++)
            for (int row = 0; row < 64; row++)
                sum += ++*(volatile int *)&grid[row][column]; // finds set-conflict
    return sum;
}

static long tlb_reach(void)
{
    enum { SIZE = 64 << 20 };
    char *table = aligned_alloc(2 << 20, SIZE);
    long sum = 0;
    madvise(table, SIZE, FIXED ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    KEEP(table);
    for (uint64_t i = 0; i < 3000000; i++)
        sum += table[(i * 40503 & 16383) * 4096 + (i * 40503 >> 8 & 63) * 64]; // finds tlb-reach
    return sum;
}

struct order {
    long price;
    char notes[240];
    long amount;
};

APART static long add_up(const struct order *orders, const long *values, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += FIXED ? values[i] : orders[i].price * orders[i].amount; // finds sparse-fields
    return sum;
}

static long sparse_fields(void)
{
    enum { COUNT = 6000 };
    struct order *orders = calloc(COUNT, sizeof *orders); /* the orders */
    long *values = calloc(COUNT, sizeof *values), sum = 0;
    for (int round = 0; round < 300; round++)
        sum += add_up(orders, values, COUNT);
    return sum;
}

static _Alignas(128) long counts[32];

static void *count_own(void *place)
{
    for (long i = 0; i < 1000000; i++)
        __atomic_fetch_add((long *)place, 1, __ATOMIC_RELAXED); // finds false-sharing
    return NULL;
}

static void *count_together(void *place)
{
    for (long i = 0; i < 1000000; i++)
        __atomic_fetch_add((long *)place, 2, __ATOMIC_RELAXED); // finds true-sharing
    return NULL;
}

static long run_pair(void *(*work)(void *), int distance)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, &counts[i * (FIXED ? 16 : distance)]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return counts[0];
}

static long false_sharing(void)
{
    return run_pair(count_own, 1);
}

static long true_sharing(void)
{
    return run_pair(count_together, 0);
}

static long interpreter_dispatch(void)
{
    static uint8_t code[65];
    long a = 1, b = 2, rounds = 20000;
    for (int i = 0; i < 64; i++)
        code[i] = noise[i] % 7;
    code[64] = 7;
    const uint8_t *next = code;
#if FIXED
    static const void *const labels[] = {&&c0, &&c1, &&c2, &&c3, &&c4, &&c5, &&c6, &&c7};
#define CASE(number) c##number
#define NEXT goto *labels[*next++]
    NEXT;
#else
#define CASE(number) case number
#define NEXT continue
    for (;;)
        switch (*next++) // finds interpreter-dispatch
#endif
    {
        CASE(0): a += b; NEXT;
        CASE(1): b ^= a; NEXT;
        CASE(2): a -= 3; NEXT;
        CASE(3): b += 7; NEXT;
        CASE(4): a ^= 9; NEXT;
        CASE(5): b -= a; NEXT;
        CASE(6): a += 11; NEXT;
        CASE(7): if (--rounds == 0) return a + b; next = code; NEXT;
    }
}

#define CAUSES(X)                                                                                  \
    X(allocation_churn) X(slow_growth) X(small_system_calls) X(page_faults) X(costly_call)         \
    X(call_overhead) X(linear_search) X(not_vectorized) X(aliasing) X(conditional_store)           \
    X(division) X(predictable_cmov) X(failed_forwarding) X(false_dependency) X(dirty_upper)        \
    X(denormals) X(reduction_chain) X(set_conflict) X(tlb_reach) X(sparse_fields)                  \
    X(false_sharing) X(true_sharing) X(interpreter_dispatch)

int main(int count, char **arguments)
{
    for (char *dash = arguments[count - 1]; (dash = strchr(dash, '-'));)
        *dash = '_';
    make_noise();
#define X(name)                                                                                    \
    if (strcmp(arguments[count - 1], #name) == 0) {                                                \
        long (*volatile run)(void) = name;                                                         \
        return run() == 0x123456789;                                                               \
    }
    CAUSES(X)
    return 2;
}
