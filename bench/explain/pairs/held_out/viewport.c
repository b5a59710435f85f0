/* Counts the map markers that lie inside the visible rectangle. */
#include <stddef.h>

struct marker {
    float longitude, latitude;
};

struct view {
    float west, east, south, north;
};

#ifndef AFTER
size_t count_visible(const struct marker *markers, size_t count, struct view v)
{
    size_t visible = 0;
    for (size_t i = 0; i < count; i++) {
        float x = markers[i].longitude, y = markers[i].latitude;
        if (x < v.west || x > v.east) /* STALL bad_speculation */
            continue;
        if (y < v.south || y > v.north) /* STALL bad_speculation */
            continue;
        visible++;
    }
    return visible;
}
#else
size_t count_visible(const struct marker *markers, size_t count, struct view v)
{
    size_t visible = 0;
    for (size_t i = 0; i < count; i++) {
        float x = markers[i].longitude, y = markers[i].latitude;
        visible += (x >= v.west) & (x <= v.east) & (y >= v.south) & (y <= v.north);
    }
    return visible;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000000 };
static struct marker markers[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        markers[i] = (struct marker){(float)draw(360) - 180, (float)draw(180) - 90};
}
double run(void)
{
    return (double)count_visible(markers, N, (struct view){-100, 110, -50, 55});
}
#endif
