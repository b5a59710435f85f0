/* Counts down the cooldown timers of a game's units, and counts those that are ready. */
struct unit {
    float transform[16], velocity[3], health;
    int cooldown, team;
    char model[48];
    int inventory[14];
};

struct world {
    struct unit *units;
    int *cooldowns;
    int population;
};

#ifndef AFTER
int tick_cooldowns(struct world *w, int elapsed)
{
    int ready = 0, n = w->population;
    for (struct unit *u = w->units; u < w->units + n; u++) {
        int left = u->cooldown - elapsed; /* STALL back_end */
        ready += left <= 0;
        u->cooldown = left; /* STALL back_end */
    }
    return ready;
}
#else
int tick_cooldowns(struct world *w, int elapsed)
{
    int ready = 0, n = w->population;
    for (int *timer = w->cooldowns; timer < w->cooldowns + n; timer++) {
        int left = *timer - elapsed;
        ready += left <= 0;
        *timer = left;
    }
    return ready;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 700000 };
static struct unit units[N];
static int cooldowns[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        units[i].cooldown = cooldowns[i] = (int)draw(500);
}
double run(void)
{
    struct world w = {units, cooldowns, N};
    return tick_cooldowns(&w, 16);
}
#endif
