/* Credits and debits, weighted apart. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
double balance(const float *amounts, size_t count)
{
    double credit = 0, debit = 0;
    for (size_t i = 0; i < count; i++)
        if (amounts[i] > 0) /* STALL bad_speculation */
            credit += amounts[i];
        else
            debit += amounts[i];
    return credit + 2 * debit;
}
#else
double balance(const float *amounts, size_t count)
{
    static const double weights[] = {2, 1};
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[amounts[i] > 0] * amounts[i];
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20 };
static float amounts[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        amounts[i] = (float)draw(200) - 100;
}
double run(void)
{
    return balance(amounts, N);
}
#endif
