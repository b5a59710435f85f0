/* Finds the average price of filling a large order against the resting ones. */
#include <stddef.h>
#include <stdint.h>

struct order {
    struct order *next;
    uint64_t id;
    int32_t price, quantity;
};

#ifndef AFTER
double fill_price(const struct order *best, int64_t wanted)
{
    int64_t filled = 0, cost = 0;
    const struct order *order = best;
    while (order && filled < wanted) {
        filled += order->quantity; /* STALL back_end */
        cost += (int64_t)order->quantity * order->price;
        order = order->next; /* STALL back_end */
    }
    return filled ? (double)cost / (double)filled : 0;
}
#else
double fill_price(const struct order *orders, size_t count, int64_t wanted)
{
    int64_t filled = 0, cost = 0;
    for (size_t i = 0; i < count && filled < wanted; i++) {
        filled += orders[i].quantity;
        cost += (int64_t)orders[i].quantity * orders[i].price;
    }
    return filled ? (double)cost / (double)filled : 0;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 250000 };
static struct order pool[N], sorted[N];
static uint32_t slot[N];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint32_t other = draw(i + 1);
        slot[i] = slot[other];
        slot[other] = i;
    }
    for (int i = 0; i < N; i++) {
        sorted[i].next = i + 1 < N ? &pool[slot[i + 1]] : NULL;
        sorted[i].price = 10000 + i / 100;
        sorted[i].quantity = 1 + (int32_t)draw(100);
        pool[slot[i]] = sorted[i];
    }
}
double run(void)
{
#ifndef AFTER
    return fill_price(&pool[slot[0]], 12000000);
#else
    return fill_price(sorted, N, 12000000);
#endif
}
#endif
