/* Finds the country of each address from sorted address ranges. */
#include <stddef.h>
#include <stdint.h>

struct ranges {
    int count;
    const uint32_t *first;
    const uint16_t *country;
};

#ifndef AFTER
void locate(const struct ranges *db, const uint32_t *addresses, int count, uint16_t *countries)
{
    for (int i = 0; i < count; i++) {
        int low = 0, high = db->count - 1;
        while (low <= high) {
            int middle = low + (high - low) / 2;
            if (db->first[middle] <= addresses[i]) /* STALL bad_speculation */
                low = middle + 1;
            else
                high = middle - 1;
        }
        countries[i] = db->country[high];
    }
}
#else
void locate(const struct ranges *db, const uint32_t *addresses, int count, uint16_t *countries)
{
    for (int i = 0; i < count; i++) {
        size_t base = 0;
        for (size_t left = (size_t)db->count; left > 1; left -= left / 2) {
            size_t middle = base + left / 2;
            base = db->first[middle] <= addresses[i] ? middle : base;
        }
        countries[i] = db->country[base];
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { RANGES = 4000, N = 150000 };
static uint32_t first[RANGES], addresses[N];
static uint16_t country[RANGES], countries[N];
void prepare(void)
{
    for (int i = 1; i < RANGES; i++) {
        first[i] = first[i - 1] + 1 + draw(1000000);
        country[i] = (uint16_t)draw(250);
    }
    for (int i = 0; i < N; i++)
        addresses[i] = draw(first[RANGES - 1]);
}
double run(void)
{
    struct ranges db = {RANGES, first, country};
    locate(&db, addresses, N, countries);
    return countries[3] + 256.0 * countries[N - 1];
}
#endif
