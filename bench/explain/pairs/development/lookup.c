/* Finds a key in a sorted array. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
size_t find(const int *keys, size_t count, int key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (keys[middle] == key)
            return middle;
        if (keys[middle] < key) /* STALL bad_speculation */
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
#else
size_t find(const int *keys, size_t count, int key)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += (size_t)(keys[low + count / 2 - 1] < key) * (count / 2);
    return low + (keys[low] < key);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 50000, QUERIES = 100000 };
static int keys[N], queries[QUERIES];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        keys[i] = 7 * i;
    for (int i = 0; i < QUERIES; i++)
        queries[i] = (int)draw(7 * N);
}
double run(void)
{
    size_t sum = 0;
    for (int i = 0; i < QUERIES; i++)
        sum += find(keys, N, queries[i]);
    return (double)sum;
}
#endif
