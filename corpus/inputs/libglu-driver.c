/* `CONTOURS CORNERS RADIUS` has GLU cut overlapping star-shaped polygons into triangles. */
#include <GL/glu.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static long vertices;

static double unit(void)
{
    static long seed = 1;
    seed = seed * 16807 % 2147483647;
    return (double)seed / 2147483647;
}

static void count_vertex(void *vertex)
{
    vertices += vertex != NULL;
}

static void combine(double place[3], void *near[4], float weights[4], void **vertex)
{
    *vertex = near[0];
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int contours = atoi(argv[1]), corners = atoi(argv[2]);
    GLUtesselator *cutter = gluNewTess();
    gluTessCallback(cutter, GLU_TESS_VERTEX, (_GLUfuncptr)count_vertex);
    gluTessCallback(cutter, GLU_TESS_COMBINE, (_GLUfuncptr)combine);
    gluTessBeginPolygon(cutter, NULL);
    for (int i = 0; i < contours; i++) {
        double x = unit(), y = unit();
        gluTessBeginContour(cutter);
        for (int j = 0; j < corners; j++) {
            double radius = atof(argv[3]) * (1 + unit()), angle = 2 * M_PI * j / corners;
            double place[3] = {x + radius * cos(angle), y + radius * sin(angle), 0};
            gluTessVertex(cutter, place, &vertices);
        }
        gluTessEndContour(cutter);
    }
    gluTessEndPolygon(cutter);
    printf("%ld\n", vertices);
    return vertices == 0;
}
