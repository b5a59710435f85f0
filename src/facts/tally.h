/* Finds the commonest of a long series of values in a little room. A value that is in over a third
 * of them is found, and its share is never overstated. */
#pragma once

#include <stdint.h>

enum { TALLY_SIZE = 3 };

/* Zeroed is empty. */
typedef struct {
    struct {
        uint64_t value;
        float count, lead;
    } places[TALLY_SIZE];
    float total;
} Tally;

typedef struct {
    uint64_t value;
    double share; /* 0 for an empty tally */
} Commonest;

void tally_add(Tally *tally, uint64_t value, float weight);
Commonest tally_commonest(const Tally *tally);
