/* The data caches, TLBs and prefetchers. An access names the cycle at which it starts, and gets
 * back the cycle at which its data can be used. Accesses come in program order, not in order of
 * time. The paths for a hit are inline; memory.c has the rest. */
#pragma once

#include "pipeline/cache.h"
#include "pipeline/huge_pages.h"
#include "pipeline/pool.h"

/* A run of L1 misses that moves through memory in one direction. */
typedef struct {
    uint64_t line, last_use;
    int32_t direction; /* 1, -1, or 0 while unknown */
    int32_t ahead;     /* how many lines past `line` have been requested */
} PrefetchStream;

/* What one load instruction did last. */
typedef struct {
    uint64_t address;
    int64_t stride;
} Stride;

/* A line that moves between this core and another. */
typedef struct {
    SharedLine use;
    uint64_t arrival, lost; /* when it last came here, and when it leaves again */
    uint64_t next_write;    /* when this core next finds that the other has written it */
} ContestedLine;

enum { CONTESTED_LINES = 1024, PREFETCHED_LINES = 256 };

typedef struct {
    MemoryTable table;
    Cache l1, l2, l3, tlb, huge_tlb, second_tlb;
    HugePages *huge_pages;
    bool shares_lines;
    uint32_t fills; /* of L1 so far; it wraps */
    BufferPool fill_buffers, l2_misses, page_walkers;
    PrefetchStream streams[MAX_STREAMS];
    uint64_t stream_uses;
    Stride strides[UINT8_MAX + 1];
    uint64_t prefetched[PREFETCHED_LINES]; /* into L1, and not yet found by memory_locate */
    ContestedLine contested[CONTESTED_LINES];
} Memory;

void memory_init(Memory *memory, Arena *arena, const MemoryTable *table);

void memory_share_lines(Memory *memory, const SharedLine *lines, size_t count);
/* The first cycle from `cycle` on in which no other core has the line. */
uint64_t memory_claim_line(Memory *memory, uint64_t address, uint64_t cycle, bool is_store);
/* If another core has written the line since it was last asked, when the line is back; or else 0.
 */
uint64_t memory_notice_write(Memory *memory, uint64_t address, uint64_t cycle);

/* After a miss in a first-level TLB: the cycle at which the translation is known. */
uint64_t memory_find_page(Memory *memory, uint64_t page, uint64_t cycle);
/* After a miss in L1, which made `entry`: returns the cycle in which it got a fill buffer. */
uint64_t memory_fill(Memory *memory, CacheEntry *entry, uint64_t line, uint64_t cycle);
/* After the first store to a line in L1: takes the bandwidth that its write-back will need. */
void memory_write_back(Memory *memory, CacheEntry *entry, uint64_t cycle);
/* After a miss in the instruction cache: the cycle at which the line can be used. */
uint64_t memory_fetch_code(Memory *memory, uint64_t line, uint64_t cycle);
/* A software prefetch. It is done once its page is known and it has a fill buffer. */
uint64_t memory_prefetch(Memory *memory, uint64_t address, uint64_t cycle);
/* Prefetches for a load that has reached a new line with the same stride as before. */
void memory_follow_stride(Memory *memory, uint64_t address, int64_t stride, uint64_t cycle);
/* The HitLevel that the next access to `address` will have. */
unsigned memory_locate(Memory *memory, uint64_t address);
/* An access whose data is where the HitLevel `hit` says, whatever the caches hold. */
uint64_t memory_access_forced(Memory *memory, uint64_t address, unsigned hit, uint64_t cycle,
                              bool is_store);
/* After a first-level miss, these update the levels behind it and take no time. */
void memory_warm_page(Memory *memory, uint64_t page, uint64_t now);
void memory_warm_line(Memory *memory, uint64_t line, uint64_t now);

static inline uint64_t memory_translate(Memory *memory, uint64_t address, uint64_t cycle)
{
    CacheEntry *entry;
    if (!cache_touch(&memory->tlb, address >> PAGE_BITS, &entry))
        entry->arrival = (uint32_t)memory_find_page(memory, address >> PAGE_BITS, cycle);
    return cache_arrival(entry, cycle);
}

__attribute__((always_inline)) static inline uint64_t memory_touch(Memory *memory, uint64_t address,
                                                                   uint64_t cycle, bool is_store)
{
    cycle = memory_translate(memory, address, cycle);
    CacheEntry *entry;
    if (!cache_touch(&memory->l1, address >> LINE_BITS, &entry))
        memory_fill(memory, entry, address >> LINE_BITS, cycle);
    if (is_store && entry->source)
        memory_write_back(memory, entry, cycle);
    return cache_arrival(entry, cycle + memory->table.l1.latency);
}

static inline bool crosses_line(uint64_t address, uint32_t size)
{
    return address % LINE_SIZE + size > LINE_SIZE;
}

static inline uint64_t memory_access(Memory *memory, uint64_t address, uint32_t size,
                                     uint64_t cycle, bool is_store)
{
    uint64_t ready = memory_touch(memory, address, cycle, is_store);
    if (crosses_line(address, size))
        ready = later(ready, memory_touch(memory, address + size - 1,
                                          cycle + memory->table.split_load_delay, is_store));
    return ready;
}

/* Shows a load to the stride prefetcher. `pc_hash` is a hash of the instruction's address. */
static inline void memory_watch_load(Memory *memory, uint8_t pc_hash, uint64_t address,
                                     uint64_t cycle)
{
    Stride last = memory->strides[pc_hash];
    int64_t stride = (int64_t)(address - last.address);
    memory->strides[pc_hash] = (Stride){address, stride};
    if ((stride == last.stride) & ((address ^ last.address) >= LINE_SIZE))
        memory_follow_stride(memory, address, stride, cycle);
}

static inline void memory_warm(Memory *memory, uint64_t address, uint64_t now)
{
    if (!cache_use(&memory->tlb, address >> PAGE_BITS, now))
        memory_warm_page(memory, address >> PAGE_BITS, now);
    if (!cache_use(&memory->l1, address >> LINE_BITS, now))
        memory_warm_line(memory, address >> LINE_BITS, now);
}
