/* A set-associative table that evicts the least recently used entry. It serves as every cache, TLB
 * and target buffer. Each set is kept in order of use, so the usual hit is one comparison. */
#pragma once

#include "base/arena.h"
#include "pipeline/cpu.h"

#include <assert.h>

enum { ARRIVAL_BITS = 30 };

/* The level that a line would be written back to. */
typedef enum { SOURCE_NONE, SOURCE_L2, SOURCE_L3, SOURCE_DRAM } LineSource;

typedef struct {
    uint32_t tag;
    uint32_t arrival : ARRIVAL_BITS; /* the low bits of the cycle at which its contents arrive */
    uint32_t source : 2;             /* a LineSource, until the write-back has been paid for */
} CacheEntry;

typedef struct {
    CacheEntry *entries;
    uint32_t set_mask, set_bits, ways;
} Cache;

static inline Cache cache_create(Arena *arena, CacheGeometry geometry)
{
    assert(geometry.ways && geometry.sets && !(geometry.sets & (geometry.sets - 1)));
    return (Cache){ARENA_NEW(arena, CacheEntry, (size_t)geometry.sets * geometry.ways),
                   geometry.sets - 1, __builtin_ctz(geometry.sets), geometry.ways};
}

/* Tells whether `key` was there. Either way it is now, in `*entry`, until its set is next used. */
static inline bool cache_touch(const Cache *cache, uint64_t key, CacheEntry **entry)
{
    CacheEntry *set = cache->entries + (key & cache->set_mask) * cache->ways;
    uint32_t tag = (uint32_t)(key >> cache->set_bits) + 1;
    *entry = set;
    CacheEntry moving = set[0];
    if (moving.tag == tag)
        return true;
    for (uint32_t way = 1, ways = cache->ways; way < ways; way++) {
        CacheEntry found = set[way];
        set[way] = moving;
        if (found.tag == tag) {
            set[0] = found;
            return true;
        }
        moving = found;
    }
    set[0] = (CacheEntry){tag};
    return false;
}

/* NULL if `key` is not there. It changes nothing. */
static inline const CacheEntry *cache_find(const Cache *cache, uint64_t key)
{
    const CacheEntry *set = cache->entries + (key & cache->set_mask) * cache->ways;
    for (uint32_t way = 0; way < cache->ways; way++)
        if (set[way].tag == (uint32_t)(key >> cache->set_bits) + 1)
            return &set[way];
    return NULL;
}

/* cache_touch, for contents that take no time to arrive. */
static inline bool cache_use(const Cache *cache, uint64_t key, uint64_t now)
{
    CacheEntry *entry;
    if (cache_touch(cache, key, &entry))
        return true;
    entry->arrival = (uint32_t)now;
    return false;
}

/* The first cycle from `cycle` on at which the entry can be used. */
static inline uint64_t cache_arrival(const CacheEntry *entry, uint64_t cycle)
{
    enum { LONGEST_WAIT = 1 << 16 }; /* a larger difference is a time in the past */
    uint32_t wait = (entry->arrival - (uint32_t)cycle) % (1U << ARRIVAL_BITS);
    return cycle + (wait < LONGEST_WAIT ? wait : 0);
}
