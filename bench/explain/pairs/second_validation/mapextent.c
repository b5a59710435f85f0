/* Finds the box that holds all the places of a map. */
#include <stdint.h>

struct place {
    uint64_t id;
    char title[96];
    double lat, lon;
    char street[80], phone[24], hours[64];
};
struct position {
    double lat, lon;
};
struct box {
    double south, north, west, east;
};

#ifndef AFTER
struct box map_extent(const struct place *places, long count)
{
    struct box box = {90, -90, 180, -180};
    for (long i = 0; i < count; i++) {
        double lat = places[i].lat, lon = places[i].lon; /* STALL back_end */
        box.south = lat < box.south ? lat : box.south;
        box.north = lat > box.north ? lat : box.north;
        box.west = lon < box.west ? lon : box.west;
        box.east = lon > box.east ? lon : box.east;
    }
    return box;
}
#else
struct box map_extent(const struct position *places, long count)
{
    struct box box = {90, -90, 180, -180};
    for (long i = 0; i < count; i++) {
        double lat = places[i].lat, lon = places[i].lon;
        box.south = lat < box.south ? lat : box.south;
        box.north = lat > box.north ? lat : box.north;
        box.west = lon < box.west ? lon : box.west;
        box.east = lon > box.east ? lon : box.east;
    }
    return box;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 400000 };
static struct place places[N];
static struct position positions[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        places[i].lat = positions[i].lat = 40 + draw(100000) * 1e-4;
        places[i].lon = positions[i].lon = 5 + draw(100000) * 1e-4;
    }
}
double run(void)
{
#ifndef AFTER
    struct box box = map_extent(places, N);
#else
    struct box box = map_extent(positions, N);
#endif
    return box.south + box.north + box.west + box.east;
}
#endif
