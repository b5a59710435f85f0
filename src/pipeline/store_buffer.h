/* The stores in flight. A page's worth of four-byte cells leads a load to the youngest store that
 * it overlaps. Loads never wait for a store that they do not overlap. */
#pragma once

#include "pipeline/cpu.h"

enum { CELL_BITS = 2, CELL_COUNT = 1 << (PAGE_BITS - CELL_BITS) };

typedef struct {
    uint64_t address;
    uint64_t data;      /* when its data is known */
    uint64_t addressed; /* when its address is */
    uint64_t ready;     /* when both are */
    uint64_t committed; /* when it has been written to the cache */
    uint8_t size, pc_hash;
    bool is_vector;
    uint32_t fills;    /* L1's count of them when it asked for its line */
    uint32_t previous; /* the number of the store before it in its first cell */
} Store;

/* Zeroed is empty, once it has a capacity. Stores are numbered from 1, and the numbers wrap. */
typedef struct {
    uint32_t newest, capacity;
    uint32_t checked; /* the last one whose line was looked for again */
    bool pairs;       /* two stores to one line can be written together */
    Store stores[MAX_BUFFER];
    uint32_t cells[CELL_COUNT];
} StoreBuffer;

static inline Store *store_buffer_at(StoreBuffer *buffer, uint32_t number)
{
    return &buffer->stores[number % MAX_BUFFER];
}

/* When the next store can have an entry. */
static inline uint64_t store_buffer_vacancy(StoreBuffer *buffer)
{
    return store_buffer_at(buffer, buffer->newest + 1 - buffer->capacity)->committed;
}

/* When every store so far has been written. */
static inline uint64_t store_buffer_drained(StoreBuffer *buffer)
{
    return store_buffer_at(buffer, buffer->newest)->committed;
}

/* Stores are written in order, one or a pair in a cycle, so `store.committed` may be put off. */
static inline void store_buffer_add(StoreBuffer *buffer, Store store)
{
    const Store *last = store_buffer_at(buffer, buffer->newest);
    bool joins = buffer->pairs & ((last->address ^ store.address) < LINE_SIZE) &
                 (store_buffer_at(buffer, buffer->newest - 1)->committed < last->committed);
    store.committed = later(store.committed, last->committed + !joins);
    uint64_t cell = store.address >> CELL_BITS;
    store.previous = buffer->cells[cell % CELL_COUNT];
    *store_buffer_at(buffer, ++buffer->newest) = store;
    for (; cell << CELL_BITS < store.address + store.size && cell << CELL_BITS; cell++)
        buffer->cells[cell % CELL_COUNT] = buffer->newest;
}

/* The youngest store in the buffer that overlaps the load, or NULL. If a younger one seems to, by
 * its place in another page, `*aliased_until` is raised to when that is written. */
static inline const Store *store_buffer_find(StoreBuffer *buffer, uint64_t address, uint32_t size,
                                             uint64_t *aliased_until)
{
    uint32_t age = UINT32_MAX;
    uint64_t last = (address + size - 1) >> CELL_BITS;
    for (uint64_t cell = address >> CELL_BITS; cell <= last; cell++)
        age = earlier(age, buffer->newest - buffer->cells[cell % CELL_COUNT]);
    while (age < buffer->capacity) {
        const Store *store = store_buffer_at(buffer, buffer->newest - age);
        if (store->address < address + size && address < store->address + store->size)
            return store;
        if ((address - store->address + size - 1) % (1 << PAGE_BITS) < store->size + size - 1)
            *aliased_until = later(*aliased_until, store->committed);
        uint32_t older = buffer->newest - store->previous;
        if (older <= age)
            break;
        age = older;
    }
    return NULL;
}
