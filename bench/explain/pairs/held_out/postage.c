/* Totals the postage of a day's parcels, which goes by weight band. */
struct parcel {
    int grams, zone;
};

#ifndef AFTER
long total_postage(const struct parcel *parcels, int count, const int *zone_factor)
{
    long cents = 0;
    for (int i = 0; i < count; i++) {
        int grams = parcels[i].grams, base;
        if (grams <= 500) /* STALL bad_speculation */
            base = 395;
        else if (grams <= 1000) /* STALL bad_speculation */
            base = 520;
        else if (grams <= 2000) /* STALL bad_speculation */
            base = 745;
        else if (grams <= 3000)
            base = 990;
        else
            base = 1450;
        cents += (long)base * zone_factor[parcels[i].zone];
    }
    return cents;
}
#else
long total_postage(const struct parcel *parcels, int count, const int *zone_factor)
{
    static const int bases[] = {395, 520, 745, 990, 1450};
    long cents = 0;
    for (int i = 0; i < count; i++) {
        int grams = parcels[i].grams;
        int band = (grams > 500) + (grams > 1000) + (grams > 2000) + (grams > 3000);
        cents += (long)bases[band] * zone_factor[parcels[i].zone];
    }
    return cents;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1200000 };
static struct parcel parcels[N];
static const int factors[] = {1, 2, 3, 5};
void prepare(void)
{
    for (int i = 0; i < N; i++)
        parcels[i] = (struct parcel){1 + (int)draw(800U << draw(4)), (int)draw(4)};
}
double run(void)
{
    return (double)total_postage(parcels, N, factors);
}
#endif
