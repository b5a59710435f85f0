/* Finds the centre of mass of a heat map that is stored as one flat array. */
#include <stddef.h>
#include <stdint.h>

struct centre {
    double x, y;
};

#ifndef AFTER
struct centre centre_of_heat(const uint8_t *heat, size_t width, size_t height)
{
    uint64_t mass = 0, across = 0, down = 0;
    for (size_t cell = 0; cell < width * height; cell++) {
        size_t row = cell / width, column = cell % width; /* STALL back_end */
        mass += heat[cell];
        across += column * heat[cell];
        down += row * heat[cell];
    }
    return (struct centre){(double)across / (double)mass, (double)down / (double)mass};
}
#else
struct centre centre_of_heat(const uint8_t *heat, size_t width, size_t height)
{
    uint64_t mass = 0, across = 0, down = 0;
    for (size_t row = 0; row < height; row++) {
        const uint8_t *line = heat + row * width;
        uint64_t in_row = 0;
        for (size_t column = 0; column < width; column++) {
            in_row += line[column];
            across += column * line[column];
        }
        mass += in_row;
        down += row * in_row;
    }
    return (struct centre){(double)across / (double)mass, (double)down / (double)mass};
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { W = 2100, H = 1500 };
static uint8_t heat[W * H];
void prepare(void)
{
    for (int i = 0; i < W * H; i++)
        heat[i] = (uint8_t)draw(256);
}
double run(void)
{
    struct centre c = centre_of_heat(heat, W, H);
    return c.x + c.y;
}
#endif
