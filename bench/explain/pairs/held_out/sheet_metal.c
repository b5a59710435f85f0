/* Totals the area of the cut-outs in a batch of sheet metal parts. */
struct cutout;

struct outline {
    double (*area)(const struct cutout *);
    double fill;
};

struct cutout {
    const struct outline *outline;
    float width, height;
};

#ifndef AFTER
double scrap_mass(const struct cutout *cutouts, int count, double density)
{
    double area = 0;
    for (int i = 0; i < count; i++) {
        const struct cutout *c = &cutouts[i];
        area += c->outline->area(c); /* STALL bad_speculation */
    }
    return area * density;
}
#else
double scrap_mass(const struct cutout *cutouts, int count, double density)
{
    double area = 0;
    for (int i = 0; i < count; i++) {
        const struct cutout *c = &cutouts[i];
        area += c->outline->fill * c->width * c->height;
    }
    return area * density;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 800000 };
static struct cutout cutouts[N];
static double rectangle(const struct cutout *c)
{
    return c->width * c->height;
}
static double triangle(const struct cutout *c)
{
    return 0.5 * c->width * c->height;
}
static double ellipse(const struct cutout *c)
{
    return 0.785398 * c->width * c->height;
}
static const struct outline outlines[] = {{rectangle, 1}, {triangle, 0.5}, {ellipse, 0.785398}};
void prepare(void)
{
    for (int i = 0; i < N; i++)
        cutouts[i] =
            (struct cutout){&outlines[draw(3)], (float)(1 + draw(90)), (float)(1 + draw(90))};
}
double run(void)
{
    return scrap_mass(cutouts, N, 0.0078);
}
#endif
