/* Prices parcels by their weight band. */
#include <stddef.h>

#ifndef AFTER
static double band_price(unsigned grams)
{
    if (grams <= 500) /* STALL bad_speculation */
        return 2.95;
    if (grams <= 1000) /* STALL bad_speculation */
        return 4.20;
    if (grams <= 2000) /* STALL bad_speculation */
        return 6.10;
    if (grams <= 3500)
        return 8.75;
    return 12.50;
}

void price_parcels(const unsigned *grams, double *prices, size_t count, double surcharge)
{
    for (size_t i = 0; i < count; i++)
        prices[i] = band_price(grams[i]) + surcharge;
}
#else
static double band_price(unsigned grams)
{
    static const double prices[] = {2.95, 4.20, 6.10, 8.75, 12.50};
    return prices[(grams > 500) + (grams > 1000) + (grams > 2000) + (grams > 3500)];
}

void price_parcels(const unsigned *grams, double *prices, size_t count, double surcharge)
{
    for (size_t i = 0; i < count; i++)
        prices[i] = band_price(grams[i]) + surcharge;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 700000 };
static unsigned grams[N];
static double prices[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        grams[i] = draw(1000 << draw(4));
}
double run(void)
{
    price_parcels(grams, prices, N, 0.3);
    double sum = 0;
    for (int i = 0; i < 100; i++)
        sum += prices[i];
    return sum;
}
#endif
