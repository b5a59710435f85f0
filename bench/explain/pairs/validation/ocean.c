/* Advances the sea level of a shallow-water model by one time step. */
enum { NX = 1024, NY = 1024 };

float level[NX][NY], next_level[NX][NY], flow_x[NX][NY], flow_y[NX][NY];

#ifndef AFTER
void advance(float dt, float depth)
{
    for (int j = 1; j < NY - 1; j++) {
        for (int i = 1; i < NX - 1; i++) {
            float du = flow_x[i + 1][j] - flow_x[i][j];              /* STALL back_end */
            float dv = flow_y[i][j + 1] - flow_y[i][j];              /* STALL back_end */
            next_level[i][j] = level[i][j] - dt * depth * (du + dv); /* STALL back_end */
        }
    }
}
#else
void advance(float dt, float depth)
{
    for (int i = 1; i < NX - 1; i++) {
        for (int j = 1; j < NY - 1; j++) {
            float du = flow_x[i + 1][j] - flow_x[i][j];
            float dv = flow_y[i][j + 1] - flow_y[i][j];
            next_level[i][j] = level[i][j] - dt * depth * (du + dv);
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

void prepare(void)
{
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++) {
            level[i][j] = (float)draw(100);
            flow_x[i][j] = (float)draw(10);
            flow_y[i][j] = (float)draw(10);
        }
}
double run(void)
{
    advance(0.01F, 40);
    return next_level[1][1] + next_level[500][321] + next_level[NX - 2][NY - 2];
}
#endif
