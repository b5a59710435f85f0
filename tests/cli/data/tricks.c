/* Fixes that cost instructions, and whose benefit a replay may not see. */
#include <stddef.h>
#include <stdint.h>

void prefetched_rows(int *restrict sums, const int (*rows)[16], const int *picks, int count)
{
    for (int i = 0; i < count; i++) {
#ifdef AFTER
        __builtin_prefetch(rows[picks[i + 32]]);
#endif
        for (int k = 0; k < 16; k++)
            sums[k] += rows[picks[i]][k];
    }
}

long prefetched_batches(const long *table, const int *picks, int count)
{
    long sum = 0;
    for (int first = 0; first < count; first += 32) {
#ifdef AFTER
        for (int i = first; i < first + 32; i++)
            __builtin_prefetch(&table[picks[i]]);
#endif
        for (int i = first; i < first + 32; i++)
            sum += table[picks[i]] / 7;
    }
    return sum;
}

void partitioned(int *counts, const uint32_t *keys, size_t count, uint32_t *spare, size_t *starts)
{
#ifdef AFTER
    for (size_t i = 0; i < count; i++)
        spare[starts[keys[i] >> 16 & 255]++] = keys[i];
    keys = spare;
#endif
    for (size_t i = 0; i < count; i++)
        counts[keys[i]]++;
}

long counted(const int *limits, int limit_count, const int *values, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
#ifdef AFTER
        for (int k = 0; k < limit_count; k++)
            sum += limits[k] < values[i];
#else
        for (int k = 0; k < limit_count && limits[k] < values[i]; k++)
            sum++;
#endif
    }
    return sum;
}

void grouped(double *totals, const int *keys, const double *values, size_t count)
{
#ifdef AFTER
    for (size_t i = 0; i < count;) {
        int key = keys[i];
        double total = totals[key];
        for (; i < count && keys[i] == key; i++)
            total += values[i];
        totals[key] = total;
    }
#else
    for (size_t i = 0; i < count; i++)
        totals[keys[i]] += values[i];
#endif
}

size_t merged(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count)
{
    size_t i = 0, j = 0, both = 0;
    while (i < a_count && j < b_count) {
        uint32_t x = a[i], y = b[j];
#ifdef AFTER
        both += x == y;
        i += x <= y;
        j += y <= x;
#else
        if (x < y)
            i++;
        else if (y < x)
            j++;
        else
            both++, i++, j++;
#endif
    }
    return both;
}

uint64_t packed(const uint32_t *flags, const uint64_t *bits, const uint32_t *keys, size_t count)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i++)
#ifdef AFTER
        hits += bits[keys[i] / 64] >> (keys[i] % 64) & 1;
#else
        hits += flags[keys[i]];
#endif
    return hits;
}
