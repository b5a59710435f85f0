/* The layouts are those of perf_event_open(2). Records are whole words, and may wrap around. */
#include "counters/ring.h"

#include <string.h>

static void read_pair(uint64_t word, uint32_t *first, uint32_t *second)
{
    uint32_t halves[2];
    memcpy(halves, &word, sizeof halves);
    *first = halves[0];
    *second = halves[1];
}

static bool read_sample(const uint64_t *words, size_t count, bool in_program, RingRecord *record)
{
    enum { FIXED = 4 };
    if (count < FIXED)
        return false;
    record->address = in_program ? words[0] : 0;
    read_pair(words[1], &record->process, &record->thread);
    record->time = words[2];
    record->id = words[3];
    record->rest = words + FIXED;
    record->rest_count = count - FIXED;
    if (record->rest_count * sizeof *words <= sizeof record->group)
        memcpy(&record->group, record->rest, record->rest_count * sizeof *words);
    return true;
}

/* The path is followed by the thread, the time and the event's id. */
static bool read_mapping(const uint64_t *words, size_t count, RingRecord *record)
{
    enum { BEFORE = 4, AFTER = 3 };
    if (count <= BEFORE + AFTER)
        return false;
    read_pair(words[0], &record->process, &record->thread);
    record->address = words[1];
    record->size = words[2];
    record->offset = words[3];
    record->path = (const char *)(words + BEFORE);
    record->time = words[count - 2];
    return memchr(record->path, '\0', (count - BEFORE - AFTER) * sizeof *words) != NULL;
}

static bool read_task(const uint64_t *words, size_t count, RingRecord *record)
{
    if (count < 3)
        return false;
    uint32_t parent_thread;
    read_pair(words[0], &record->process, &record->parent);
    read_pair(words[1], &record->thread, &parent_thread);
    record->time = words[2];
    return true;
}

static bool read_body(struct perf_event_header header, const uint64_t *words, size_t count,
                      RingRecord *record)
{
    *record = (RingRecord){header.type};
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        return read_sample(words, count,
                           (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER,
                           record);
    case PERF_RECORD_MMAP:
        return read_mapping(words, count, record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return read_task(words, count, record);
    case PERF_RECORD_LOST:
        record->lost = count > 1 ? words[1] : 0;
        return true;
    default:
        return header.type == PERF_RECORD_THROTTLE;
    }
}

bool ring_read(struct perf_event_mmap_page *page, RecordSpace *space, RingRecord *record)
{
    const uint64_t *data = (const uint64_t *)page + page->data_offset / sizeof *data;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    uint64_t capacity = page->data_size / sizeof *data;
    while (page->data_tail < head) {
        uint64_t tail = page->data_tail, first = tail / sizeof *data;
        struct perf_event_header header;
        memcpy(&header, &data[first % capacity], sizeof header);
        size_t count = header.size / sizeof *data;
        bool is_sound = count > 0 && header.size % sizeof *data == 0 && header.size <= head - tail;
        for (size_t i = 1; is_sound && i < count; i++)
            space->words[i - 1] = data[(first + i) % capacity];
        __atomic_store_n(&page->data_tail, is_sound ? tail + header.size : head, __ATOMIC_RELEASE);
        if (!is_sound)
            *record = (RingRecord){PERF_RECORD_LOST, .lost = 1};
        if (!is_sound || read_body(header, space->words, count - 1, record))
            return true;
    }
    return false;
}

bool ring_is_empty(const struct perf_event_mmap_page *page)
{
    return page->data_tail == __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
}
