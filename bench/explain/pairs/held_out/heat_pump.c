/* Splits a heat pump's metered energy between heating and cooling. */
struct sample {
    float outside, kilowatts;
};

struct usage {
    double heating, cooling;
};

#ifndef AFTER
struct usage split_usage(const struct sample *log, int count, float setpoint, double hours)
{
    struct usage u = {0, 0};
    for (int i = 0; i < count; i++) {
        double energy = log[i].kilowatts * hours;
        if (log[i].outside < setpoint) /* STALL bad_speculation */
            u.heating += energy;
        else
            u.cooling += energy;
    }
    return u;
}
#else
struct usage split_usage(const struct sample *log, int count, float setpoint, double hours)
{
    struct usage u = {0, 0};
    for (int i = 0; i < count; i++) {
        double energy = log[i].kilowatts * hours;
        int cold = log[i].outside < setpoint;
        double heating = energy * cold;
        u.heating += heating;
        u.cooling += energy - heating;
    }
    return u;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static struct sample samples[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        samples[i] = (struct sample){(float)draw(40), 0.1F * (float)draw(50)};
}
double run(void)
{
    struct usage u = split_usage(samples, N, 19, 0.25);
    return u.heating + 2 * u.cooling;
}
#endif
