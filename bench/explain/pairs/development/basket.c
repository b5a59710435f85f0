/* The value of a basket, whose prices are looked up or kept with it. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
int64_t value(const uint32_t *items, const int64_t *prices, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += prices[items[i]]; /* STALL back_end */
    return sum;
}
#else
int64_t value(const int64_t *item_prices, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += item_prices[i];
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20, KINDS = 1 << 22 };
static uint32_t items[N];
static int64_t prices[KINDS], own[N];
void prepare(void)
{
    for (int i = 0; i < KINDS; i++)
        prices[i] = i % 100;
    for (int i = 0; i < N; i++)
        own[i] = prices[items[i] = draw(KINDS)];
}
double run(void)
{
#ifndef AFTER
    return (double)value(items, prices, N);
#else
    return (double)value(own, N);
#endif
}
#endif
