/* Converts mixed temperature readings to kelvin, each by the rule of its unit. */
#include <stddef.h>

struct reading {
    int unit;
    float value;
};

#ifndef AFTER
static float from_celsius(float t)
{
    return t + 273.15F;
}
static float from_fahrenheit(float t)
{
    return (t + 459.67F) * (5.0F / 9);
}
static float from_rankine(float t)
{
    return t * (5.0F / 9);
}
static float from_reaumur(float t)
{
    return t * 1.25F + 273.15F;
}

void to_kelvin(const struct reading *readings, size_t count, float *kelvin)
{
    static float (*const converters[])(float) = {from_celsius, from_fahrenheit, from_rankine,
                                                 from_reaumur};
    for (size_t i = 0; i < count; i++) {
        const struct reading *r = &readings[i];
        kelvin[i] = converters[r->unit](r->value); /* STALL bad_speculation */
    }
}
#else
void to_kelvin(const struct reading *readings, size_t count, float *kelvin)
{
    static const float scale[] = {1, 5.0F / 9, 5.0F / 9, 1.25F};
    static const float shift[] = {273.15F, 459.67F * 5 / 9, 0, 273.15F};
    for (size_t i = 0; i < count; i++) {
        const struct reading *r = &readings[i];
        kelvin[i] = r->value * scale[r->unit] + shift[r->unit];
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000000 };
static struct reading readings[N];
static float kelvin[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        readings[i] = (struct reading){(int)draw(4), (float)draw(400)};
}
double run(void)
{
    to_kelvin(readings, N, kelvin);
    double sum = 0;
    for (int i = 0; i < N; i += 2003)
        sum += kelvin[i];
    return sum;
}
#endif
