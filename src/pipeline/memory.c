/* What happens after a miss. A line enters a cache as soon as it is requested, marked with the
 * cycle at which it arrives, so a later access to it waits for just the rest of that time. Misses
 * overlap as far as the pools of buffers allow, and the same pools limit bandwidth. */
#include "pipeline/memory.h"

enum {
    PAGE_LINE_BITS = PAGE_BITS - LINE_BITS,
    PAGE_ENTRIES_PER_LINE = 8,
    STREAM_REACH = 4, /* in lines: a miss further than this from a stream starts another */
};

/* The first line of the page tables, which no program's address can reach. */
static const uint64_t PAGE_TABLE_LINE = UINT64_C(1) << 48;

void memory_init(Memory *memory, Arena *arena, const MemoryTable *table)
{
    assert(table->fill_buffers <= MAX_POOL && table->l2_misses <= MAX_POOL);
    assert(table->page_walkers <= MAX_POOL && table->streams <= MAX_STREAMS);
    assert(table->l1.latency <= table->l2.latency && table->l2.latency <= table->l3.latency);
    assert(table->l3.latency <= table->dram.latency);
    *memory = (Memory){
        .table = *table,
        .l1 = cache_create(arena, table->l1.geometry),
        .l2 = cache_create(arena, table->l2.geometry),
        .l3 = cache_create(arena, table->l3.geometry),
        .tlb = cache_create(arena, table->tlb),
        .huge_tlb = cache_create(arena, table->huge_tlb),
        .second_tlb = cache_create(arena, table->second_tlb),
        .fill_buffers.count = table->fill_buffers,
        .l2_misses.count = table->l2_misses,
        .page_walkers.count = table->page_walkers,
    };
}

/* L2 and L3 are indexed by physical address, and the system scatters pages over memory. */
static uint64_t physical_line(const Memory *memory, uint64_t line)
{
    unsigned bits = huge_pages_hold(memory->huge_pages, line << LINE_BITS)
                        ? HUGE_PAGE_BITS - LINE_BITS
                        : PAGE_LINE_BITS;
    uint64_t frame = (line >> bits) * UINT64_C(0x9e3779b97f4a7c15);
    frame = (frame ^ frame >> 32) * UINT64_C(0xbf58476d1ce4e5b9) >> 24;
    return frame << bits | line % (1 << bits);
}

static ContestedLine *contested_place(Memory *memory, uint64_t line)
{
    return &memory->contested[(line ^ line >> 10) % CONTESTED_LINES];
}

void memory_share_lines(Memory *memory, const SharedLine *lines, size_t count)
{
    if (memory->shares_lines)
        memset(memory->contested, 0, sizeof memory->contested);
    memory->shares_lines = count > 0;
    for (const SharedLine *use = lines; use < lines + count; use++) {
        SharedLine *known = &contested_place(memory, use->line)->use;
        bool is_written = use->is_written || (known->line == use->line && known->is_written);
        if (!known->line || use->interval < known->interval)
            *known = *use;
        if (known->line == use->line)
            known->is_written = is_written;
    }
}

uint64_t memory_claim_line(Memory *memory, uint64_t address, uint64_t cycle, bool is_store)
{
    ContestedLine *line = contested_place(memory, address >> LINE_BITS);
    if (line->use.line != address >> LINE_BITS || !(is_store || line->use.is_written))
        return cycle;
    if (cycle >= line->lost) {
        line->arrival = cycle + memory->table.line_transfer;
        line->lost = line->arrival + later(line->use.interval, memory->table.line_hold);
    }
    return later(cycle, line->arrival);
}

uint64_t memory_notice_write(Memory *memory, uint64_t address, uint64_t cycle)
{
    ContestedLine *line = contested_place(memory, address >> LINE_BITS);
    if (line->use.line != address >> LINE_BITS || !line->use.is_written || cycle < line->next_write)
        return 0;
    uint64_t back = cycle + memory->table.line_transfer;
    line->next_write = back + later(line->use.interval, memory->table.line_transfer);
    return back;
}

/* A buffer is held long enough that the whole pool cannot pass the level's bandwidth. */
static void hold_for_line(BufferPool *pool, const CacheLevel *level, uint64_t start,
                          uint64_t arrival)
{
    pool_hold(pool, start, later(arrival, start + level->cycles_per_line * pool->count));
}

/* Returns the line's entry in L2, which holds until the next request. */
static CacheEntry *request_line(Memory *memory, uint64_t line, uint64_t cycle, bool *missed)
{
    uint64_t key = physical_line(memory, line);
    CacheEntry *entry;
    *missed = !cache_touch(&memory->l2, key, &entry);
    if (*missed) {
        bool in_l3 = cache_use(&memory->l3, key, cycle);
        const CacheLevel *level = in_l3 ? &memory->table.l3 : &memory->table.dram;
        uint64_t start = pool_start(&memory->l2_misses, cycle);
        hold_for_line(&memory->l2_misses, level, start, start + level->latency);
        entry->arrival = (uint32_t)(start + level->latency);
        entry->source = in_l3 ? SOURCE_L3 : SOURCE_DRAM;
    }
    return entry;
}

static uint64_t read_l2(Memory *memory, uint64_t line, uint64_t cycle)
{
    bool missed;
    return cache_arrival(request_line(memory, line, cycle, &missed),
                         cycle + memory->table.l2.latency);
}

static bool same_page(uint64_t line, uint64_t other)
{
    return (line ^ other) >> PAGE_LINE_BITS == 0;
}

/* The stream that `line` continues. If there is none, it starts one and returns NULL. */
static PrefetchStream *find_stream(Memory *memory, uint64_t line)
{
    uint64_t oldest = UINT64_MAX;
    for (uint32_t i = 0; i < memory->table.streams; i++) {
        PrefetchStream *stream = &memory->streams[i];
        if (line - stream->line + STREAM_REACH <= 2 * STREAM_REACH) {
            stream->last_use = ++memory->stream_uses;
            return stream;
        }
        oldest = earlier(oldest, stream->last_use * MAX_STREAMS + i);
    }
    memory->streams[oldest % MAX_STREAMS] = (PrefetchStream){line, ++memory->stream_uses};
    return NULL;
}

/* From the second step in one direction, each miss requests a few more lines into L2. Where the
 * page's end stops them, the next page is at least looked up early. */
static void follow_stream(Memory *memory, uint64_t line, uint64_t cycle)
{
    PrefetchStream *stream = find_stream(memory, line);
    if (!stream || stream->line == line)
        return;
    int32_t step = (int32_t)(line - stream->line);
    int32_t direction = step > 0 ? 1 : -1;
    if (direction != stream->direction) {
        if (!stream->ahead)
            *stream = (PrefetchStream){line, stream->last_use, direction};
        return;
    }
    stream->line = line;
    stream->ahead = stream->ahead > step * direction ? stream->ahead - step * direction : 0;
    const MemoryTable *table = &memory->table;
    for (uint32_t i = 0; i < table->stream_degree; i++) {
        if (stream->ahead == (int32_t)table->stream_distance)
            break;
        uint64_t target = line + (int64_t)(stream->ahead + 1) * direction;
        if (!same_page(target, target - direction)) {
            memory_translate(memory, target << LINE_BITS, cycle);
            if (!table->prefetch_crosses_pages)
                break;
        }
        stream->ahead++;
        read_l2(memory, target, cycle);
    }
}

uint64_t memory_fill(Memory *memory, CacheEntry *entry, uint64_t line, uint64_t cycle)
{
    uint64_t start = pool_start(&memory->fill_buffers, cycle);
    bool missed;
    memory->fills++;
    CacheEntry *in_l2 = request_line(memory, line, start, &missed);
    uint64_t arrival = cache_arrival(in_l2, start + memory->table.l2.latency);
    hold_for_line(&memory->fill_buffers, &memory->table.l2, start, arrival);
    entry->arrival = (uint32_t)arrival;
    entry->source = later(in_l2->source, SOURCE_L2);
    in_l2->source = SOURCE_NONE;
    if (missed && memory->table.pairs_lines)
        read_l2(memory, line ^ 1, start);
    follow_stream(memory, line, start);
    return start;
}

static void hold_for_write_back(BufferPool *pool, const CacheLevel *level, uint64_t cycle)
{
    uint64_t start = pool_start(pool, cycle);
    pool_hold(pool, start, start + level->write_back * pool->count);
}

/* In a steady state each dirty line is written back to the level that it came from, so that is
 * charged at once. */
void memory_write_back(Memory *memory, CacheEntry *entry, uint64_t cycle)
{
    const MemoryTable *table = &memory->table;
    hold_for_write_back(&memory->fill_buffers, &table->l2, cycle);
    if (entry->source != SOURCE_L2)
        hold_for_write_back(&memory->l2_misses,
                            entry->source == SOURCE_L3 ? &table->l3 : &table->dram, cycle);
    entry->source = SOURCE_NONE;
}

uint64_t memory_fetch_code(Memory *memory, uint64_t line, uint64_t cycle)
{
    return read_l2(memory, line, cycle);
}

uint64_t memory_prefetch(Memory *memory, uint64_t address, uint64_t cycle)
{
    cycle = memory_translate(memory, address, cycle);
    CacheEntry *entry;
    if (!cache_touch(&memory->l1, address >> LINE_BITS, &entry))
        cycle = memory_fill(memory, entry, address >> LINE_BITS, cycle);
    return cycle + 1;
}

void memory_follow_stride(Memory *memory, uint64_t address, int64_t stride, uint64_t cycle)
{
    int64_t limit = memory->table.stride_limit;
    if (stride > limit || stride < -limit)
        return;
    if (stride > -LINE_SIZE && stride < LINE_SIZE)
        stride = stride > 0 ? LINE_SIZE : -LINE_SIZE;
    for (uint32_t i = 1; i <= memory->table.stride_distance; i++) {
        uint64_t target = address + stride * i;
        uint64_t start = cycle;
        if ((target ^ address) >> PAGE_BITS) {
            if (!memory->table.prefetch_crosses_pages)
                return;
            start = memory_translate(memory, target, cycle);
        }
        CacheEntry *entry;
        uint64_t line = target >> LINE_BITS;
        if (!cache_touch(&memory->l1, line, &entry)) {
            memory_fill(memory, entry, line, start);
            memory->prefetched[line % PREFETCHED_LINES] = line;
        }
    }
}

static uint64_t page_table_line(uint64_t page)
{
    return PAGE_TABLE_LINE + page / PAGE_ENTRIES_PER_LINE;
}

/* Gives a page within a huge one that page's number, which no small page has. */
static bool number_huge_page(const Memory *memory, uint64_t *page)
{
    const uint64_t first_number = UINT64_C(1) << 36;
    if (!huge_pages_hold(memory->huge_pages, *page << PAGE_BITS))
        return false;
    *page = first_number + (*page >> (HUGE_PAGE_BITS - PAGE_BITS));
    return true;
}

/* Renumbers it so, and returns whether the L1 TLB for huge pages holds it. */
static bool find_huge_page(Memory *memory, uint64_t *page)
{
    return number_huge_page(memory, page) && cache_use(&memory->huge_tlb, *page, 0);
}

uint64_t memory_find_page(Memory *memory, uint64_t page, uint64_t cycle)
{
    if (find_huge_page(memory, &page))
        return cycle;
    cycle += memory->table.second_tlb_latency;
    CacheEntry *entry;
    if (cache_touch(&memory->second_tlb, page, &entry))
        return cache_arrival(entry, cycle);
    uint64_t start = pool_start(&memory->page_walkers, cycle);
    uint64_t found = read_l2(memory, page_table_line(page), start + memory->table.page_walk);
    pool_hold(&memory->page_walkers, start, found);
    entry->arrival = (uint32_t)found;
    return found;
}

static unsigned locate_page(const Memory *memory, uint64_t page)
{
    if (cache_find(&memory->tlb, page) ||
        (number_huge_page(memory, &page) && cache_find(&memory->huge_tlb, page)))
        return 0;
    if (cache_find(&memory->second_tlb, page))
        return HIT_AFTER_TLB_MISS;
    bool is_near = cache_find(&memory->l2, physical_line(memory, page_table_line(page)));
    return HIT_AFTER_PAGE_WALK | (is_near ? HIT_AFTER_TLB_MISS : 0);
}

static unsigned locate_line(Memory *memory, uint64_t line)
{
    const CacheEntry *entry = cache_find(&memory->l1, line);
    uint64_t *prefetched = &memory->prefetched[line % PREFETCHED_LINES];
    if (entry && *prefetched != line)
        return HIT_L1;
    if (entry) {
        *prefetched = 0;
        return later(entry->source, HIT_L2) | HIT_PREFETCHED;
    }
    uint64_t key = physical_line(memory, line);
    if ((entry = cache_find(&memory->l2, key)))
        return entry->source ? entry->source | HIT_PREFETCHED : HIT_L2;
    return cache_find(&memory->l3, key) ? HIT_L3 : HIT_DRAM;
}

unsigned memory_locate(Memory *memory, uint64_t address)
{
    return locate_page(memory, address >> PAGE_BITS) | locate_line(memory, address >> LINE_BITS);
}

static uint64_t translate_forced(Memory *memory, unsigned hit, uint64_t cycle)
{
    const MemoryTable *table = &memory->table;
    cycle += hit & HIT_AFTER_TLB_MISS ? table->second_tlb_latency : 0;
    if (!(hit & HIT_AFTER_PAGE_WALK))
        return cycle;
    uint64_t start = pool_start(&memory->page_walkers, cycle);
    uint64_t found = start + table->page_walk + table->l2.latency;
    if (!(hit & HIT_AFTER_TLB_MISS)) {
        uint64_t asked = pool_start(&memory->l2_misses, start + table->page_walk);
        found = asked + table->l3.latency;
        hold_for_line(&memory->l2_misses, &table->l3, asked, found);
    }
    pool_hold(&memory->page_walkers, start, found);
    return found;
}

static uint64_t fill_forced(Memory *memory, unsigned hit, uint64_t cycle)
{
    const MemoryTable *table = &memory->table;
    uint64_t start = pool_start(&memory->fill_buffers, cycle), arrival = start + table->l2.latency;
    if ((hit & HIT_LEVEL_MASK) > HIT_L2) {
        const CacheLevel *level = (hit & HIT_LEVEL_MASK) == HIT_L3 ? &table->l3 : &table->dram;
        uint64_t lead = hit & HIT_PREFETCHED ? earlier(level->latency, start) : 0;
        uint64_t asked = pool_start(&memory->l2_misses, start - lead);
        hold_for_line(&memory->l2_misses, level, asked, asked + level->latency);
        arrival = later(arrival, asked + level->latency);
    } else if (hit & HIT_PREFETCHED) {
        arrival = start + table->l1.latency;
    }
    hold_for_line(&memory->fill_buffers, &table->l2, start, arrival);
    return arrival;
}

/* L1 only remembers which lines are on their way. */
uint64_t memory_access_forced(Memory *memory, uint64_t address, unsigned hit, uint64_t cycle,
                              bool is_store)
{
    enum { LONG_AGO = 1 << 24 };
    static_assert((int)HIT_L2 == (int)SOURCE_L2 && (int)HIT_DRAM == (int)SOURCE_DRAM,
                  "HitLevel and LineSource must agree");
    CacheEntry *entry;
    if (!cache_touch(&memory->l1, address >> LINE_BITS, &entry))
        entry->arrival = (uint32_t)(cycle - LONG_AGO);
    cycle = translate_forced(memory, hit, cycle);
    if (hit & HIT_LEVEL_MASK) {
        entry->arrival = (uint32_t)fill_forced(memory, hit, cycle);
        entry->source = hit & HIT_LEVEL_MASK;
    }
    if (is_store && entry->source)
        memory_write_back(memory, entry, cycle);
    return cache_arrival(entry, cycle + memory->table.l1.latency);
}

void memory_warm_line(Memory *memory, uint64_t line, uint64_t now)
{
    uint64_t key = physical_line(memory, line);
    if (cache_use(&memory->l2, key, now))
        return;
    cache_use(&memory->l3, key, now);
    if (memory->table.pairs_lines && !cache_use(&memory->l2, key ^ 1, now))
        cache_use(&memory->l3, key ^ 1, now);
}

void memory_warm_page(Memory *memory, uint64_t page, uint64_t now)
{
    if (!find_huge_page(memory, &page) && !cache_use(&memory->second_tlb, page, now))
        memory_warm_line(memory, page_table_line(page), now);
}
