/* Adds up orders. */
#include <stddef.h>
#include <stdint.h>

struct order {
    struct order *next;
    long amount;
};

#ifndef AFTER
long total(const struct order *order)
{
    long sum = 0;
    for (; order; order = order->next) /* STALL back_end */
        sum += order->amount;
    return sum;
}
#else
long total(const struct order *orders, size_t count)
{
    long sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += orders[i].amount;
    return sum;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 19 };
static struct order orders[N], *first;
void prepare(void)
{
    for (size_t i = 0, at = 0; i < N; i++, at = (at * 5 + 12345) % N) {
        orders[at] = (struct order){first, (long)i};
        first = &orders[at];
    }
}
double run(void)
{
#ifndef AFTER
    return (double)total(first);
#else
    return (double)total(orders, N);
#endif
}
#endif
