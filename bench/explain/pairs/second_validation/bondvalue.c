/* Values streams of monthly cash flows at a flat rate. */

struct bond {
    const double *flows;
    int months;
    double discount;
};

#ifndef AFTER
double book_value(const struct bond *bonds, int count)
{
    double total = 0;
    for (int b = 0; b < count; b++) {
        double value = 0;
        for (int m = bonds[b].months - 1; m >= 0; m--)
            value = value * bonds[b].discount + bonds[b].flows[m]; /* STALL back_end */
        total += value;
    }
    return total;
}
#else
double book_value(const struct bond *bonds, int count)
{
    double total = 0;
    for (int b = 0; b < count; b++) {
        const double *f = bonds[b].flows;
        double d = bonds[b].discount, d2 = d * d, d4 = d2 * d2, value = 0;
        int m = bonds[b].months;
        for (; m >= 4; m -= 4)
            value = value * d4 + ((f[m - 1] * d + f[m - 2]) * d2 + (f[m - 3] * d + f[m - 4]));
        while (m-- > 0)
            value = value * d + f[m];
        total += value;
    }
    return total;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 10000, MONTHS = 480, SCHEDULES = 16 };
static double flows[SCHEDULES][MONTHS];
static struct bond bonds[N];
void prepare(void)
{
    for (int s = 0; s < SCHEDULES; s++)
        for (int m = 0; m < MONTHS; m++)
            flows[s][m] = draw(1000);
    for (int i = 0; i < N; i++)
        bonds[i] = (struct bond){flows[i % SCHEDULES], MONTHS, 0.99 + draw(90) * 1e-4};
}
double run(void)
{
    return book_value(bonds, N);
}
#endif
