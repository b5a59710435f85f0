/* Adds each reading to the total of its weather station. The readings come grouped by station. */
#include <stddef.h>

struct readings {
    size_t count;
    const int *station;
    const double *millimetres;
};

#ifndef AFTER
void add_rainfall(const struct readings *log, double *totals)
{
    for (size_t i = 0; i < log->count; i++) {
        int station = log->station[i];
        double fallen = log->millimetres[i];
        totals[station] += fallen; /* STALL back_end */
    }
}
#else
void add_rainfall(const struct readings *log, double *totals)
{
    for (size_t i = 0; i < log->count;) {
        int station = log->station[i];
        double total = totals[station];
        for (; i < log->count && log->station[i] == station; i++)
            total += log->millimetres[i];
        totals[station] = total;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { STATIONS = 50, HOURS = 744, N = STATIONS * HOURS };
static int station[N];
static double millimetres[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        station[i] = i / HOURS;
        millimetres[i] = 0.1 * draw(30);
    }
}
double run(void)
{
    double totals[STATIONS] = {0};
    struct readings log = {N, station, millimetres};
    for (int month = 0; month < 60; month++)
        add_rainfall(&log, totals);
    return totals[0] + totals[STATIONS - 1];
}
#endif
