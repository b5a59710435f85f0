/* Adds up power readings, which come sorted by meter, for each meter. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct reading {
    uint32_t meter;
    float watt_hours;
};

#ifndef AFTER
void bill_usage(const struct reading *readings, size_t count, double *usage, size_t meters)
{
    memset(usage, 0, meters * sizeof *usage);
    for (size_t i = 0; i < count; i++) {
        const struct reading *r = &readings[i];
        usage[r->meter] += r->watt_hours; /* STALL back_end */
    }
}
#else
void bill_usage(const struct reading *readings, size_t count, double *usage, size_t meters)
{
    memset(usage, 0, meters * sizeof *usage);
    for (size_t i = 0; i < count;) {
        uint32_t meter = readings[i].meter;
        double sum = 0;
        for (; i < count && readings[i].meter == meter; i++)
            sum += readings[i].watt_hours;
        usage[meter] += sum;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { METERS = 500, EACH = 2880, N = METERS * EACH };
static struct reading readings[N];
static double usage[METERS];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++)
        readings[i] = (struct reading){i / EACH, (float)draw(500)};
}
double run(void)
{
    bill_usage(readings, N, usage, METERS);
    return usage[3] + usage[METERS - 1];
}
#endif
