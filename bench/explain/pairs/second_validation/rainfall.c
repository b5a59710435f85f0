/* Finds each weather station's wettest day and its total rain. */

enum { DAYS = 3650, STATIONS = 2048 };
struct summary {
    int total, wettest;
};
short rain[DAYS][STATIONS];
struct summary summaries[STATIONS];

#ifndef AFTER
void summarize_rain(void)
{
    for (int s = 0; s < STATIONS; s++) {
        int total = 0, wettest = 0;
        for (int d = 0; d < DAYS; d++) {
            int tenths = rain[d][s]; /* STALL back_end */
            total += tenths;
            if (tenths > wettest)
                wettest = tenths;
        }
        summaries[s].total = total;
        summaries[s].wettest = wettest;
    }
}
#else
void summarize_rain(void)
{
    for (int s = 0; s < STATIONS; s++)
        summaries[s] = (struct summary){0, 0};
    for (int d = 0; d < DAYS; d++)
        for (int s = 0; s < STATIONS; s++) {
            int tenths = rain[d][s];
            summaries[s].total += tenths;
            summaries[s].wettest = tenths > summaries[s].wettest ? tenths : summaries[s].wettest;
        }
}
#endif

#ifdef DRIVER
#include "pair.h"

void prepare(void)
{
    for (int d = 0; d < DAYS; d++)
        for (int s = 0; s < STATIONS; s++)
            rain[d][s] = (short)draw(900);
}
double run(void)
{
    summarize_rain();
    return summaries[7].total + summaries[2000].wettest;
}
#endif
