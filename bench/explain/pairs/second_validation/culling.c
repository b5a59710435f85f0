/* Counts the sprites that are inside the viewport. */

struct sprite {
    float x, y;
};
struct viewport {
    float left, top, right, bottom;
};

#ifndef AFTER
int count_visible(const struct sprite *sprites, int count, const struct viewport *view)
{
    int visible = 0;
    for (int i = 0; i < count; i++) {
        const struct sprite *s = &sprites[i];
        if (s->x < view->left || s->x > view->right) /* STALL bad_speculation */
            continue;
        if (s->y < view->top || s->y > view->bottom) /* STALL bad_speculation */
            continue;
        visible++;
    }
    return visible;
}
#else
int count_visible(const struct sprite *sprites, int count, const struct viewport *view)
{
    int visible = 0;
    for (int i = 0; i < count; i++) {
        const struct sprite *s = &sprites[i];
        visible += (s->x >= view->left) & (s->x <= view->right) & (s->y >= view->top) &
                   (s->y <= view->bottom);
    }
    return visible;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 800000 };
static struct sprite sprites[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        sprites[i].x = (float)draw(1000);
        sprites[i].y = (float)draw(1000);
    }
}
double run(void)
{
    struct viewport view = {200, 200, 800, 800};
    return count_visible(sprites, N, &view);
}
#endif
