/* Counts requests by country, from a sorted table of address ranges that starts at zero. */
#include <stddef.h>
#include <stdint.h>

struct range {
    uint32_t first, country;
};

#ifndef AFTER
static uint32_t country_of(const struct range *ranges, int count, uint32_t address)
{
    int low = 0, high = count - 1;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (ranges[middle].first == address)
            return ranges[middle].country;
        if (ranges[middle].first < address) /* STALL bad_speculation */
            low = middle + 1;
        else
            high = middle - 1;
    }
    return ranges[high].country;
}
#else
static uint32_t country_of(const struct range *ranges, int count, uint32_t address)
{
    int low = 0;
    while (count > 1) {
        int half = count / 2;
        low = ranges[low + half].first <= address ? low + half : low;
        count -= half;
    }
    return ranges[low].country;
}
#endif

void tally(const struct range *ranges, int count, const uint32_t *addresses, size_t requests,
           uint32_t *hits)
{
    for (size_t i = 0; i < requests; i++)
        hits[country_of(ranges, count, addresses[i])]++;
}

#ifdef DRIVER
#include "pair.h"

enum { RANGES = 3000, N = 200000 };
static struct range ranges[RANGES];
static uint32_t addresses[N];
void prepare(void)
{
    for (uint32_t i = 1; i < RANGES; i++)
        ranges[i] = (struct range){i * 1000000 + draw(900000), draw(200)};
    for (int i = 0; i < N; i++)
        addresses[i] = draw(3000000000U);
}
double run(void)
{
    uint32_t hits[200] = {0};
    tally(ranges, RANGES, addresses, N, hits);
    return hits[3] + 2.0 * hits[77] + 3.0 * hits[199];
}
#endif
