/* Writes into a ring buffer. */
#include <stddef.h>
#include <stdint.h>

struct ring {
    int32_t *slots;
    size_t capacity, head;
};

#ifndef AFTER
void push_all(struct ring *ring, const int32_t *items, size_t count)
{
    size_t head = ring->head;
    for (size_t i = 0; i < count; i++) {
        ring->slots[head] = items[i];
        head = (head + 1) % ring->capacity; /* STALL back_end */
    }
    ring->head = head;
}
#else
void push_all(struct ring *ring, const int32_t *items, size_t count)
{
    size_t head = ring->head;
    for (size_t i = 0; i < count; i++) {
        ring->slots[head] = items[i];
        if (__builtin_expect_with_probability(++head == ring->capacity, 0, 0.999))
            head = 0;
    }
    ring->head = head;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20 };
static int32_t items[N], slots[3000];
static struct ring ring = {slots, 3000, 0};
void prepare(void)
{
    for (int i = 0; i < N; i++)
        items[i] = i;
}
double run(void)
{
    push_all(&ring, items, N);
    return slots[5];
}
#endif
