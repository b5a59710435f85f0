/* The outcome of a comparison. */
#include "whatif/emulator.h"

enum { SMALL = 16 };

/* A pointer from an array may be null, or the one that is sought. */
bool compared_is_unknown(const SyntheticInputs *synthetic, const CompareOperands *compared)
{
    WalkValue left = compared->left, right = compared->right;
    if ((left.flags | right.flags) & (VALUE_IS_UNKNOWN | VALUE_IS_BOOLEAN))
        return true;
    uint64_t origins = (left.region ? left.origins : 0) | (right.region ? right.origins : 0);
    return origins & synthetic->links ||
           (origins & synthetic->arrays && left.region != right.region);
}

int64_t compared_difference(const CompareOperands *compared)
{
    return value_signed(compared->left.bits - compared->right.bits, compared->size);
}

static bool follows(bool is_equal, bool is_below, bool is_less, bool is_negative,
                    unsigned condition)
{
    const bool holds[] = {[IF_BELOW / 2] = is_below,
                          [IF_EQUAL / 2] = is_equal,
                          [IF_BELOW_OR_EQUAL / 2] = is_below || is_equal,
                          [IF_SIGN / 2] = is_negative,
                          [IF_LESS / 2] = is_less,
                          [IF_LESS_OR_EQUAL / 2] = is_less || is_equal};
    return holds[condition / 2] != condition % 2;
}

bool difference_holds(int64_t difference, unsigned condition)
{
    return follows(difference == 0, difference < 0, difference < 0, difference < 0, condition);
}

bool compared_holds(const CompareOperands *compared, unsigned condition)
{
    uint64_t left = compared->left.bits, right = compared->right.bits;
    unsigned size = compared->size;
    int64_t difference = compared_difference(compared);
    return follows(difference == 0, value_cut(left, size) < value_cut(right, size),
                   value_signed(left, size) < value_signed(right, size), difference < 0, condition);
}

/* Floating-point values that come from no array change slowly, if at all. */
bool compared_randomize(const SyntheticInputs *synthetic, const CompareOperands *compared,
                        unsigned condition, double *rarer_odds)
{
    WalkValue left = compared->left, right = compared->right;
    unsigned kind = condition / 2 * 2;
    bool has_data = (left.origins | right.origins) & synthetic->arrays;
    bool is_small = !compared->is_float && has_data && left.bits < SMALL && right.bits < SMALL;
    bool is_same = has_data && left.bits == right.bits && left.origins == right.origins;
    *rarer_odds = 0;
    if (!compared_is_unknown(synthetic, compared) || compared->is_mask || is_small || is_same ||
        left.region || right.region || left.flags & VALUE_IS_BOOLEAN || kind == IF_OVERFLOW ||
        kind == IF_PARITY)
        return compared_holds(compared, condition);
    uint64_t coin = compared->is_float && !has_data
                        ? value_hash(left.origins | right.origins, synthetic->call)
                        : value_hash(left.bits + right.bits, left.bits ^ right.bits);
    coin = value_hash(coin, synthetic->seed);
    bool is_with_zero = right.bits == 0 && !value_is_unknown(right);
    *rarer_odds = kind != IF_EQUAL || is_with_zero ? 0.5 : 0.25;
    if (kind == IF_EQUAL)
        return difference_holds((int64_t)(coin >> 1 & (is_with_zero ? 1 : 3)), condition);
    return difference_holds((coin & 1) == (left.bits < right.bits) ? -1 : 1, condition);
}
