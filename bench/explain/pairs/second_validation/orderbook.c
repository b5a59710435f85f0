/* Prices a sweep through all the resting orders of a book. */
#include <stddef.h>
#include <stdint.h>

struct order {
    struct order *next;
    uint64_t id;
    uint32_t price, shares;
};

#ifndef AFTER
double sweep_price(const struct order *best)
{
    uint64_t cost = 0, shares = 0;
    while (best != NULL) {
        cost += (uint64_t)best->price * best->shares; /* STALL back_end */
        shares += best->shares;
        best = best->next; /* STALL back_end */
    }
    return shares ? (double)cost / (double)shares : 0;
}
#else
double sweep_price(const struct order *orders, size_t count)
{
    uint64_t cost = 0, shares = 0;
    for (size_t i = 0; i < count; i++) {
        cost += (uint64_t)orders[i].price * orders[i].shares;
        shares += orders[i].shares;
    }
    return shares ? (double)cost / (double)shares : 0;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 400000 };
static struct order orders[N];
static uint32_t place[N];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint32_t j = draw(i + 1);
        place[i] = place[j];
        place[j] = i;
    }
    for (int i = 0; i < N; i++)
        orders[place[i]] = (struct order){i + 1 < N ? &orders[place[i + 1]] : NULL, i,
                                          100 + draw(50), 1 + draw(900)};
}
double run(void)
{
#ifndef AFTER
    return sweep_price(&orders[place[0]]);
#else
    return sweep_price(orders, N);
#endif
}
#endif
