/* Buffers that each serve one request at a time. Requests come in program order, not in order of
 * time, so each takes the buffer that came free last before it, or else the next to come free. A
 * chain of dependent misses thus reuses one buffer, and leaves the others to requests that start
 * sooner. */
#pragma once

#include "pipeline/cpu.h"

#include <string.h>

/* Zeroed is idle, once it has a count. */
typedef struct {
    uint64_t free_at[MAX_POOL]; /* ascending */
    uint32_t count;
} BufferPool;

/* The first cycle from `cycle` on in which a buffer is free. */
static inline uint64_t pool_start(const BufferPool *pool, uint64_t cycle)
{
    return later(cycle, pool->free_at[0]);
}

/* The last buffer that is free in `cycle`. There must be one. */
static inline uint32_t pool_last_free(const BufferPool *pool, uint64_t cycle)
{
    uint32_t first = 0;
    for (uint32_t count = pool->count; count > 1; count -= count / 2)
        first += pool->free_at[first + count / 2] <= cycle ? count / 2 : 0;
    return first;
}

/* Takes a buffer for [start, end). `start` comes from pool_start. */
static inline void pool_hold(BufferPool *pool, uint64_t start, uint64_t end)
{
    uint32_t from = pool_last_free(pool, start), to = pool_last_free(pool, end);
    memmove(&pool->free_at[from], &pool->free_at[from + 1], (to - from) * sizeof(uint64_t));
    pool->free_at[to] = end;
}
