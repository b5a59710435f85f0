/* Totals sales by day from receipts that come in order of time. */
#include <stddef.h>

struct receipt {
    int day;
    float amount;
};

#ifndef AFTER
void total_by_day(const struct receipt *receipts, size_t count, double tax, double *totals)
{
    for (size_t i = 0; i < count; i++) {
        double gross = receipts[i].amount * (1 + tax);
        totals[receipts[i].day] += gross; /* STALL back_end */
    }
}
#else
void total_by_day(const struct receipt *receipts, size_t count, double tax, double *totals)
{
    for (size_t i = 0; i < count;) {
        int day = receipts[i].day;
        double net = 0;
        for (; i < count && receipts[i].day == day; i++)
            net += receipts[i].amount;
        totals[day] += net * (1 + tax);
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 2000000, DAYS = 2000 };
static struct receipt receipts[N];
static double totals[DAYS];
void prepare(void)
{
    int day = 0;
    for (int i = 0; i < N; i++) {
        day += draw(5000) == 0;
        receipts[i] = (struct receipt){day, 0.01F * (float)draw(9000)};
    }
}
double run(void)
{
    total_by_day(receipts, N, 0.2, totals);
    return totals[1] + totals[100];
}
#endif
