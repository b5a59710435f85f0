/* Prices a European option by stepping back through a binomial tree. */
struct market {
    double up, down, growth;
};

#ifndef AFTER
double roll_back(double *value, int steps, struct market m)
{
    double up_weight = m.growth - m.down, down_weight = m.up - m.growth;
    for (int step = steps; step > 0; step--) {
        for (int node = 0; node < step; node++) {
            double weighted = up_weight * value[node + 1] + down_weight * value[node];
            value[node] = weighted / (m.up - m.down) / m.growth; /* STALL back_end */
        }
    }
    return value[0];
}
#else
double roll_back(double *value, int steps, struct market m)
{
    double scale = 1 / ((m.up - m.down) * m.growth);
    double up_weight = (m.growth - m.down) * scale, down_weight = (m.up - m.growth) * scale;
    for (int step = steps; step > 0; step--)
        for (int node = 0; node < step; node++)
            value[node] = up_weight * value[node + 1] + down_weight * value[node];
    return value[0];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { STEPS = 2500 };
static double value[STEPS + 1];
void prepare(void)
{
}
double run(void)
{
    for (int node = 0; node <= STEPS; node++)
        value[node] = 1 + (node > STEPS / 2 ? node - STEPS / 2.0 : 0);
    return roll_back(value, STEPS, (struct market){1.004, 0.996, 1.00002});
}
#endif
