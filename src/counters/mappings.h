/* Which file's code lay at an address of a process, at any time in a native run. */
#pragma once

#include "counters/ring.h"
#include "profile/profile.h"

typedef struct {
    uint64_t object, offset;
} CodeLocation;

/* A mapping, or the fork that began the process, which covers all addresses. */
typedef struct {
    uint64_t time, start, size, offset;
    uint64_t object;
    uint32_t parent; /* 0 for a mapping */
} MappingEvent;

typedef LIST(MappingEvent) MappingHistory;

/* Zeroed is empty, once it has these two. */
typedef struct {
    Arena *arena;
    Profile *profile;
    LIST(MappingHistory) histories;
    Map history_indexes;
} Mappings;

/* Takes a record of a mapping or a fork. These may come in any order. */
void mappings_note(Mappings *mappings, const RingRecord *record);
/* Fails if no mapping is known. */
bool mappings_find(Mappings *mappings, uint32_t process, uint64_t time, uint64_t address,
                   CodeLocation *location);
