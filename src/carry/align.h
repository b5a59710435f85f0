/* Which stretches of two sequences of symbols are alike. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    uint32_t symbol;
    uint8_t worth; /* of a match, so that rare symbols count for more */
    uint8_t sort;  /* unless it is 0, a symbol of the same sort may replace it cheaply */
} AlignItem;

typedef struct {
    uint32_t first, end;
} AlignSpan;

typedef struct {
    uint32_t at[2];
} AlignPair;

typedef LIST(AlignPair) AlignPairs;

typedef struct {
    Arena *arena; /* for `pairs` */
    const AlignItem *items[2];
    AlignPairs pairs;
} Aligner;

/* The most that the product of two spans' lengths may be for align_best. */
enum { ALIGN_MOST_CELLS = 1 << 22 };

/* Finds the stretches of both spans that are most alike, and narrows the spans to them. Appends
 * their pairs if the score reaches `least`, and returns it. */
int align_best(Aligner *aligner, AlignSpan spans[2], int least);
/* Appends the pairs of all alike stretches that come in the same order in both spans. */
void align_in_order(Aligner *aligner, AlignSpan first, AlignSpan second);

/* Of the `length` symbols from `items` on. */
uint64_t align_hash(const AlignItem *items, uint32_t length);
