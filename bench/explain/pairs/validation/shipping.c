/* Adds up the postage of parcels, each priced by its carrier's own rule. */
#include <stddef.h>

struct parcel {
    int carrier, grams, kilometres;
};

#ifndef AFTER
static long by_post(const struct parcel *p)
{
    return 350 + 2L * p->grams;
}

static long by_courier(const struct parcel *p)
{
    return 900 + 3L * p->grams + 4L * p->kilometres;
}

static long by_freight(const struct parcel *p)
{
    return 2500 + 7L * p->kilometres;
}

static long by_locker(const struct parcel *p)
{
    return 199L + p->grams + p->kilometres;
}

static long (*const quote[])(const struct parcel *) = {by_post, by_courier, by_freight, by_locker};

long postage(const struct parcel *parcels, size_t count)
{
    long cents = 0;
    for (size_t i = 0; i < count; i++) {
        const struct parcel *p = &parcels[i];
        cents += quote[p->carrier](p); /* STALL bad_speculation */
    }
    return cents;
}
#else
static const struct tariff {
    long base, per_gram, per_kilometre;
} tariffs[] = {{350, 2, 0}, {900, 3, 4}, {2500, 0, 7}, {199, 1, 1}};

long postage(const struct parcel *parcels, size_t count)
{
    long cents = 0;
    for (size_t i = 0; i < count; i++) {
        const struct parcel *p = &parcels[i];
        const struct tariff *t = &tariffs[p->carrier];
        cents += t->base + t->per_gram * p->grams + t->per_kilometre * p->kilometres;
    }
    return cents;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 600000 };
static struct parcel parcels[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        parcels[i] = (struct parcel){(int)draw(4), (int)draw(5000), (int)draw(800)};
}
double run(void)
{
    return (double)postage(parcels, N);
}
#endif
