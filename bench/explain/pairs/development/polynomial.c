/* Evaluates a polynomial. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
double evaluate(const double *coefficients, int count, double x)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += coefficients[i] * pow(x, i); /* STALL retiring */
    return sum;
}
#else
double evaluate(const double *coefficients, int count, double x)
{
    double sum = 0, power = 1;
    for (int i = 0; i < count; i++) {
        sum += coefficients[i] * power;
        power *= x;
    }
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

static double coefficients[64];
void prepare(void)
{
    for (int i = 0; i < 64; i++)
        coefficients[i] = draw(9);
}
double run(void)
{
    double sum = 0;
    for (int i = 0; i < 5000; i++)
        sum += evaluate(coefficients, 64, 0.5 + i / 1e4);
    return sum;
}
#endif
