/* Counts the documents that hold both of two search terms. */
#include <stddef.h>
#include <stdint.h>

struct posting_list {
    const uint32_t *documents;
    size_t length;
};

#ifndef AFTER
size_t count_shared(const struct posting_list *a, const struct posting_list *b)
{
    size_t i = 0, j = 0, shared = 0;
    while (i < a->length && j < b->length) {
        if (a->documents[i] < b->documents[j]) { /* STALL bad_speculation */
            i++;
        } else if (a->documents[i] > b->documents[j]) { /* STALL bad_speculation */
            j++;
        } else {
            shared++;
            i++;
            j++;
        }
    }
    return shared;
}
#else
size_t count_shared(const struct posting_list *a, const struct posting_list *b)
{
    size_t i = 0, j = 0, shared = 0;
    while (i < a->length && j < b->length) {
        uint32_t left = a->documents[i], right = b->documents[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 700000 };
static uint32_t first[N], second[N];
void prepare(void)
{
    for (int i = 1; i < N; i++) {
        first[i] = first[i - 1] + 1 + draw(4);
        second[i] = second[i - 1] + 1 + draw(4);
    }
}
double run(void)
{
    struct posting_list a = {first, N}, b = {second, N};
    return (double)count_shared(&a, &b);
}
#endif
