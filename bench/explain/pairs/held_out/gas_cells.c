/* Finds the pressure in each cell of a gas simulation from its moles and temperature. */
struct gas {
    double molar_mass, cell_volume, compressibility, pascals_per_unit;
};

#ifndef AFTER
void pressures(struct gas g, const double *mass, const double *kelvin, int cells, double *out)
{
    for (int i = 0; i < cells; i++) {
        double moles = mass[i] / g.molar_mass; /* STALL back_end */
        double joules = g.compressibility * moles * 8.314 * kelvin[i];
        double pascals = joules / g.cell_volume; /* STALL back_end */
        out[i] = pascals / g.pascals_per_unit;   /* STALL back_end */
    }
}
#else
void pressures(struct gas g, const double *mass, const double *kelvin, int cells, double *out)
{
    double factor = g.compressibility * 8.314 / (g.molar_mass * g.cell_volume * g.pascals_per_unit);
    for (int i = 0; i < cells; i++)
        out[i] = factor * mass[i] * kelvin[i];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 20000, STEPS = 100 };
static double mass[N], kelvin[N], out[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        mass[i] = 1 + 0.001 * draw(500);
        kelvin[i] = 250 + draw(100);
    }
}
double run(void)
{
    for (int s = 0; s < STEPS; s++)
        pressures((struct gas){0.029, 0.9, 0.98, 101325}, mass, kelvin, N, out);
    return out[0] + out[N - 1];
}
#endif
