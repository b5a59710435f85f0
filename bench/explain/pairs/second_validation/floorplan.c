/* Adds up the areas of a floor plan's shapes. */
#include <stddef.h>

enum kind { RECTANGLE, TRIANGLE, ELLIPSE, KINDS };
struct shape {
    enum kind kind;
    float width, height;
};

#ifndef AFTER
static float rectangle_area(const struct shape *s)
{
    return s->width * s->height;
}

static float triangle_area(const struct shape *s)
{
    return 0.5F * s->width * s->height;
}

static float ellipse_area(const struct shape *s)
{
    return 0.785398F * s->width * s->height;
}

static float (*const area_of[KINDS])(const struct shape *) = {rectangle_area, triangle_area,
                                                              ellipse_area};

double floor_area(const struct shape *shapes, size_t count)
{
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += area_of[shapes[i].kind](&shapes[i]); /* STALL bad_speculation */
    return area;
}
#else
double floor_area(const struct shape *shapes, size_t count)
{
    static const float fill[KINDS] = {1, 0.5F, 0.785398F};
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += fill[shapes[i].kind] * shapes[i].width * shapes[i].height;
    return area;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 700000 };
static struct shape shapes[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        shapes[i].kind = (enum kind)draw(KINDS);
        shapes[i].width = (float)draw(20);
        shapes[i].height = (float)draw(20);
    }
}
double run(void)
{
    return floor_area(shapes, N);
}
#endif
