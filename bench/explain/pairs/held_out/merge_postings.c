/* Counts the documents that two sorted posting lists of a search index share. */
#include <stddef.h>
#include <stdint.h>

struct postings {
    const uint32_t *documents;
    size_t length;
};

#ifndef AFTER
size_t shared_documents(struct postings a, struct postings b)
{
    size_t i = 0, j = 0, shared = 0;
    while (i < a.length && j < b.length) {
        uint32_t left = a.documents[i], right = b.documents[j];
        if (left < right) { /* STALL bad_speculation */
            i++;
        } else if (right < left) { /* STALL bad_speculation */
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
size_t shared_documents(struct postings a, struct postings b)
{
    size_t i = 0, j = 0, shared = 0;
    while (i < a.length && j < b.length) {
        uint32_t left = a.documents[i], right = b.documents[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 900000 };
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
    return (double)shared_documents((struct postings){first, N}, (struct postings){second, N});
}
#endif
