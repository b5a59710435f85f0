/* Adds up the energy held in the springs of a rope. */
#include <stddef.h>
#include <stdint.h>

struct point {
    double x, y, z;
};
struct spring {
    uint32_t a, b;
};
struct rope {
    const struct point *points;
    const struct spring *springs;
    size_t spring_count;
};

#ifndef AFTER
double stretch_energy(const struct rope *rope)
{
    double energy = 0;
    for (size_t s = 0; s < rope->spring_count; s++) {
        struct point p = rope->points[rope->springs[s].a];     /* STALL back_end */
        struct point q = rope->points[rope->springs[s].b];     /* STALL back_end */
        double dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z; /* STALL back_end */
        energy += dx * dx + dy * dy + dz * dz;
    }
    return energy / 2;
}
#else
/* The points are numbered along the rope, so that a spring joins a point to the next. */
double stretch_energy(const struct point *points, size_t spring_count)
{
    double energy = 0;
    for (size_t s = 0; s < spring_count; s++) {
        struct point p = points[s], q = points[s + 1];
        double dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
        energy += dx * dx + dy * dy + dz * dz;
    }
    return energy / 2;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static struct point scattered[N], ordered[N];
static struct spring springs[N];
static uint32_t place[N];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint32_t j = draw(i + 1);
        place[i] = place[j];
        place[j] = i;
    }
    for (int i = 0; i < N; i++) {
        scattered[place[i]] = ordered[i] = (struct point){i, draw(3), draw(3)};
        springs[i] = (struct spring){place[i], place[(i + 1) % N]};
    }
}
double run(void)
{
#ifndef AFTER
    struct rope rope = {scattered, springs, N - 1};
    return stretch_energy(&rope);
#else
    return stretch_energy(ordered, N - 1);
#endif
}
#endif
