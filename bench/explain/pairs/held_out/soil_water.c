/* Advances the water held in each cell of a catchment by one day. */
enum { ROWS = 1200, COLUMNS = 1024 };

struct catchment {
    double water[ROWS][COLUMNS];
    double rain[ROWS][COLUMNS];
    double retention, evaporation;
};

#ifndef AFTER
void advance_day(struct catchment *c, int rows, int columns)
{
    double keep = c->retention, loss = c->evaporation;
    for (int east = 0; east < columns; east++) {
        for (int north = 0; north < rows; north++) {
            double inflow = c->rain[north][east] - loss;                   /* STALL back_end */
            c->water[north][east] = keep * c->water[north][east] + inflow; /* STALL back_end */
        }
    }
}
#else
void advance_day(struct catchment *c, int rows, int columns)
{
    double keep = c->retention, loss = c->evaporation;
    for (int north = 0; north < rows; north++) {
        for (int east = 0; east < columns; east++) {
            double inflow = c->rain[north][east] - loss;
            c->water[north][east] = keep * c->water[north][east] + inflow;
        }
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

static struct catchment basin;
void prepare(void)
{
    basin.retention = 0.9;
    basin.evaporation = 1.5;
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++) {
            basin.water[r][c] = draw(200);
            basin.rain[r][c] = draw(30);
        }
}
double run(void)
{
    advance_day(&basin, ROWS, COLUMNS);
    return basin.water[5][9] + basin.water[ROWS - 1][COLUMNS - 1];
}
#endif
