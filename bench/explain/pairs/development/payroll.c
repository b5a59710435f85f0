/* Adds up one field of many records. */
#include <stddef.h>
#include <stdint.h>

struct employee {
    char name[64], address[120];
    int32_t salary, grade;
};

#ifndef AFTER
int64_t payroll(const struct employee *staff, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += staff[i].salary; /* STALL back_end */
    return sum;
}
#else
int64_t payroll(const int32_t *salaries, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += salaries[i];
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 400000 };
static struct employee staff[N];
static int32_t salaries[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        staff[i].salary = salaries[i] = i;
}
double run(void)
{
#ifndef AFTER
    return (double)payroll(staff, N);
#else
    return (double)payroll(salaries, N);
#endif
}
#endif
