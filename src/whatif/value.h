/* A number in a walk, with what is known of where it came from. */
#pragma once

#include "base/random.h"
#include "facts/data.h"

#include <stdbool.h>

enum {
    VALUE_IS_UNKNOWN = 1 << 0,  /* a stand-in for data, so it must not end a loop */
    VALUE_IS_NARROW = 1 << 1,   /* written as 32 bits or fewer */
    VALUE_IS_BOOLEAN = 1 << 2,  /* the outcome of a comparison of synthetic values */
    VALUE_IS_STEERED = 1 << 3,  /* chosen or moved by such an outcome */
    VALUE_IS_INDIRECT = 1 << 4, /* reached through a look-up */
    VALUE_INHERITED = VALUE_IS_UNKNOWN | VALUE_IS_STEERED | VALUE_IS_INDIRECT,
};

typedef struct {
    uint64_t bits;
    FieldSet origins; /* the inputs that it was computed from */
    uint16_t region;  /* that it points into; 0 for none */
    uint8_t flags;
} WalkValue;

static inline uint64_t value_hash(uint64_t a, uint64_t b)
{
    return random_next(&(Random){a * UINT64_C(0xff51afd7ed558ccd) + b});
}

static inline int64_t value_signed(uint64_t bits, unsigned size)
{
    unsigned spare = size == 0 || size >= 8 ? 0 : 64 - 8 * size;
    return (int64_t)(bits << spare) >> spare;
}

static inline uint64_t value_cut(uint64_t bits, unsigned size)
{
    return size == 0 || size >= 8 ? bits : bits & ((UINT64_C(1) << 8 * size) - 1);
}

static inline bool value_is_unknown(WalkValue value)
{
    return value.flags & VALUE_IS_UNKNOWN;
}
