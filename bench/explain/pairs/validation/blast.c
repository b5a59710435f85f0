/* Counts the game entities within reach of an explosion. */
struct vec3 {
    float x, y, z;
};

struct entity {
    char name[32];
    float transform[16];
    struct vec3 position, velocity;
    int inventory[30];
    int health, team, animation, frame;
};

#ifndef AFTER
int count_hit(const struct entity *begin, const struct entity *end, const struct vec3 *centre,
              float radius)
{
    int hit = 0;
    for (const struct entity *e = begin; e != end; e++) {
        float dx = e->position.x - centre->x; /* STALL back_end */
        float dy = e->position.y - centre->y; /* STALL back_end */
        float dz = e->position.z - centre->z;
        hit += dx * dx + dy * dy + dz * dz < radius * radius;
    }
    return hit;
}
#else
int count_hit(const struct vec3 *begin, const struct vec3 *end, const struct vec3 *centre,
              float radius)
{
    int hit = 0;
    for (const struct vec3 *p = begin; p != end; p++) {
        float dx = p->x - centre->x;
        float dy = p->y - centre->y;
        float dz = p->z - centre->z;
        hit += dx * dx + dy * dy + dz * dz < radius * radius;
    }
    return hit;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 480000 };
static struct entity entities[N];
static struct vec3 positions[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        positions[i] = (struct vec3){(float)draw(1000), (float)draw(1000), (float)draw(50)};
        entities[i].position = positions[i];
    }
}
double run(void)
{
    struct vec3 centre = {400, 600, 10};
#ifndef AFTER
    return count_hit(entities, entities + N, &centre, 120);
#else
    return count_hit(positions, positions + N, &centre, 120);
#endif
}
#endif
