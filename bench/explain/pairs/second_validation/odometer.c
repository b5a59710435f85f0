/* Adds up a trip's distance and fuel, and logs the distance of each leg. */

struct trip {
    double distance, fuel;
};

#ifndef AFTER
void drive(struct trip *trip, const double *speed, double *legs, int steps, double dt)
{
    for (int i = 0; i < steps; i++) {
        legs[i] = speed[i] * dt;
        trip->distance += legs[i];    /* STALL back_end */
        trip->fuel += legs[i] * 0.07; /* STALL back_end */
    }
}
#else
void drive(struct trip *trip, const double *speed, double *legs, int steps, double dt)
{
    double distance = trip->distance, fuel = trip->fuel;
    for (int i = 0; i < steps; i++) {
        double leg = speed[i] * dt;
        legs[i] = leg;
        distance += leg;
        fuel += leg * 0.07;
    }
    trip->distance = distance;
    trip->fuel = fuel;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 20000 };
static double speed[N], legs[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        speed[i] = draw(130);
}
double run(void)
{
    struct trip trip = {0, 0};
    for (int day = 0; day < 100; day++)
        drive(&trip, speed, legs, N, 0.01);
    return trip.distance + trip.fuel;
}
#endif
