/* Reads the records that the kernel writes to a perf event's ring buffer. */
#pragma once

#include "counters/events.h"

#include <linux/perf_event.h>

/* What the events must ask for. Those that do not sample need `sample_id_all` too. */
#define RING_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)
#define RING_READ_FORMAT                                                                           \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* What read() gives for that format, and a sample with PERF_SAMPLE_READ. */
typedef struct {
    uint64_t count, enabled, running; /* the times are in nanoseconds */
    uint64_t values[MAX_COUNTERS];
} GroupReading;

typedef struct {
    uint32_t type; /* PERF_RECORD_SAMPLE, MMAP, FORK, EXIT, LOST or THROTTLE */
    uint32_t process, thread, parent;
    uint64_t time;
    uint64_t id;           /* of a sample's event, or of the one that it was inherited from */
    uint64_t lost;         /* how many records */
    uint64_t address;      /* of a sample, or 0 if that was in the kernel; the start of a mapping */
    uint64_t size, offset; /* of a mapping */
    const char *path;      /* of a mapping; it holds until the next record is read */
    GroupReading group;    /* of a sample; its count is 0 if it has none */
    const uint64_t *rest;  /* of a sample, the words after its id; they hold as `path` does */
    size_t rest_count;
} RingRecord;

typedef struct {
    uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
} RecordSpace;

/* Takes the next record of those types from the ring that `page` heads, or returns false. */
bool ring_read(struct perf_event_mmap_page *page, RecordSpace *space, RingRecord *record);
bool ring_is_empty(const struct perf_event_mmap_page *page);
