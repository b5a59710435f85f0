/* Ticks down the cooldown of every unit in a game. */

struct unit {
    float transform[16], velocity[3];
    char name[32];
    int inventory[24];
    int cooldown;
    int health, team;
};
struct world {
    struct unit *units;
    int *cooldowns;
    int unit_count;
};

#ifndef AFTER
int tick_cooldowns(struct world *world, int elapsed)
{
    int ready = 0;
    struct unit *end = world->units + world->unit_count;
    for (struct unit *u = world->units; u != end; u++) {
        int left = u->cooldown - elapsed; /* STALL back_end */
        u->cooldown = left > 0 ? left : 0;
        ready += left <= 0;
    }
    return ready;
}
#else
int tick_cooldowns(struct world *world, int elapsed)
{
    int ready = 0;
    int *end = world->cooldowns + world->unit_count;
    for (int *c = world->cooldowns; c != end; c++) {
        int left = *c - elapsed;
        *c = left > 0 ? left : 0;
        ready += left <= 0;
    }
    return ready;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 450000 };
static struct unit units[N];
static int cooldowns[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        units[i].cooldown = cooldowns[i] = (int)draw(5000);
}
double run(void)
{
    struct world world = {units, cooldowns, N};
    return tick_cooldowns(&world, 16);
}
#endif
