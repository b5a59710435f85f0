/* Values the orders that rest in an order book. Free slots of its pool have no quantity. */
#include <stddef.h>
#include <stdint.h>

struct order {
    struct order *next, *previous;
    int64_t price;
    int32_t quantity, filled;
};

struct book {
    struct order *oldest, *pool;
    size_t slots;
};

#ifndef AFTER
int64_t open_value(const struct book *book)
{
    int64_t value = 0;
    const struct order *o = book->oldest;
    while (o) {
        int32_t open = o->quantity - o->filled; /* STALL back_end */
        value += open * o->price;
        o = o->next; /* STALL back_end */
    }
    return value;
}
#else
int64_t open_value(const struct book *book)
{
    int64_t value = 0;
    for (size_t i = 0; i < book->slots; i++) {
        const struct order *o = &book->pool[i];
        int32_t open = o->quantity - o->filled;
        value += open * o->price;
    }
    return value;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 250000 };
static struct order pool[N];
static struct book book = {pool, pool, N};
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        pool[i].price = 9000 + draw(2000);
        pool[i].quantity = 100 + (int)draw(900);
        pool[i].filled = (int)draw(100);
        if (i) {
            struct order *before = &pool[draw(i)];
            pool[i].next = before->next;
            pool[i].previous = before;
            if (before->next)
                before->next->previous = &pool[i];
            before->next = &pool[i];
        }
    }
}
double run(void)
{
    return (double)open_value(&book);
}
#endif
