/* Values a portfolio under each market scenario, from a table with one row an instrument. */
#include <stddef.h>

struct price_table {
    size_t instruments, scenarios;
    double *prices;
};

#ifndef AFTER
void revalue(const struct price_table *table, const double *holdings, double *values)
{
    for (size_t s = 0; s < table->scenarios; s++) {
        double value = 0;
        for (size_t i = 0; i < table->instruments; i++)
            value += holdings[i] * table->prices[i * table->scenarios + s]; /* STALL back_end */
        values[s] = value;
    }
}
#else
void revalue(const struct price_table *table, const double *holdings, double *values)
{
    for (size_t s = 0; s < table->scenarios; s++)
        values[s] = 0;
    for (size_t i = 0; i < table->instruments; i++) {
        const double *row = table->prices + i * table->scenarios;
        double held = holdings[i];
        for (size_t s = 0; s < table->scenarios; s++)
            values[s] += held * row[s];
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { INSTRUMENTS = 3000, SCENARIOS = 1536 };
static double prices[INSTRUMENTS * SCENARIOS], holdings[INSTRUMENTS], values[SCENARIOS];
void prepare(void)
{
    for (int i = 0; i < INSTRUMENTS * SCENARIOS; i++)
        prices[i] = 50 + draw(1000) * 0.1;
    for (int i = 0; i < INSTRUMENTS; i++)
        holdings[i] = draw(200);
}
double run(void)
{
    struct price_table table = {INSTRUMENTS, SCENARIOS, prices};
    revalue(&table, holdings, values);
    return values[0] + values[777] + values[SCENARIOS - 1];
}
#endif
