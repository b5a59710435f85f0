/* Tells whether a camera frame differs from the last by more than a limit. */
#include <stdint.h>
#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 480 };

#ifndef AFTER
int has_motion(const uint8_t (*now)[WIDTH], const uint8_t (*last)[WIDTH], int limit)
{
    int change = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            change += abs(now[y][x] - last[y][x]); /* STALL retiring */
            if (change > limit)                    /* STALL retiring */
                return 1;
        }
    }
    return 0;
}
#else
int has_motion(const uint8_t (*now)[WIDTH], const uint8_t (*last)[WIDTH], int limit)
{
    int change = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            change += abs(now[y][x] - last[y][x]);
        if (change > limit)
            return 1;
    }
    return 0;
}
#endif

#ifdef DRIVER
#include "pair.h"

static uint8_t now[HEIGHT][WIDTH], last[HEIGHT][WIDTH];
void prepare(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            last[y][x] = (uint8_t)draw(250);
            now[y][x] = (uint8_t)(last[y][x] + draw(4));
        }
}
double run(void)
{
    int alarms = 0;
    for (int i = 0; i < 20; i++)
        alarms += has_motion(now, last, 400000 + 10000 * i);
    return alarms;
}
#endif
