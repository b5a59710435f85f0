/* An instruction counts for its Retiring slots, which follow how often it runs. */
#include "features/fact_features.h"

#include <math.h>

void fact_sums_add(FactSums *sums, const PlacedInstruction *instruction,
                   const PredictedInstruction *facts, const LikelyCost *replayed, double scale)
{
    uint64_t set = instruction->properties.set;
    const double rates[TRAIT_COUNT] = {
        [TRAIT_MISPREDICTS] = facts->mispredicts,
        [TRAIT_L1_MISSES] = facts->misses[0],
        [TRAIT_L2_MISSES] = facts->misses[1],
        [TRAIT_TAKEN] =
            facts->taken + (op_branches(instruction->op) && !(set >> PROPERTY_BRANCH & 1)),
        [TRAIT_TRIPS] = facts->trips > 0 ? logf(facts->trips) : 0,
        [TRAIT_FLOAT] = set >> PROPERTY_FLOAT & 1,
        [TRAIT_BYTE_ACCESS] = set >> PROPERTY_BYTE_ACCESS & 1,
        [TRAIT_FARTHER] = set >> PROPERTY_FARTHER & 1,
        [TRAIT_CALL] = set >> PROPERTY_CALL & 1,
        [TRAIT_INDIRECT] = set >> PROPERTY_INDIRECT & 1,
    };
    sums->instructions += facts->runs;
    if (replayed)
        likely_cost_add(&sums->replayed, replayed, scale * facts->slots[SHARE_RETIRING]);
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        sums->sums[trait] +=
            scale * (trait < (Trait)SHARE_COUNT ? facts->slots[trait]
                                                : facts->slots[SHARE_RETIRING] * rates[trait]);
}

static double slots_of(const FactSums *sums)
{
    double slots = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        slots += sums->sums[share];
    return slots;
}

/* Most rates are small, and the square root spreads them out. */
float *fact_sums_traits(float *out, const FactSums *sums)
{
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        *out++ = (float)(trait < (Trait)SHARE_COUNT
                             ? sums->sums[trait] / slots_of(sums)
                             : sqrt(sums->sums[trait] / sums->sums[TRAIT_RETIRING]));
    return out;
}

const char *trait_name(Trait trait)
{
#define X(name) #name,
    static const char *const names[] = {TRAIT_KINDS(X)};
#undef X
    return names[trait];
}

float *fact_sums_describe(float *out, const FactSums *sums, const FactSums *whole)
{
    out = fact_sums_traits(out, sums);
    *out++ = (float)sqrt(slots_of(sums) / slots_of(whole));
    *out++ = (float)log(sums->instructions);
    return likely_cost_describe(out, &sums->replayed);
}

const char *fact_feature_name(Arena *arena, size_t index)
{
    if (index >= TRAIT_COUNT + 2)
        return likely_feature_name(arena, index - TRAIT_COUNT - 2);
    return index < TRAIT_COUNT ? trait_name((Trait)index) : index == TRAIT_COUNT ? "PART" : "RUNS";
}
