/* The area of mixed shapes. */
#include <stddef.h>
#include <stdint.h>

struct shape {
    int kind;
    float width, height;
};

#ifndef AFTER
static float box(const struct shape *s)
{
    return s->width * s->height;
}
static float triangle(const struct shape *s)
{
    return 0.5F * s->width * s->height;
}
static float ellipse(const struct shape *s)
{
    return 0.785F * s->width * s->height;
}
static float (*const areas[])(const struct shape *) = {box, triangle, ellipse};

double area(const struct shape *shapes, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += areas[shapes[i].kind](&shapes[i]); /* STALL bad_speculation */
    return sum;
}
#else
double area(const struct shape *shapes, size_t count)
{
    static const float factors[] = {1, 0.5F, 0.785F};
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += factors[shapes[i].kind] * shapes[i].width * shapes[i].height;
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 500000 };
static struct shape shapes[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        shapes[i] = (struct shape){(int)draw(3), 2, 3};
}
double run(void)
{
    return area(shapes, N);
}
#endif
