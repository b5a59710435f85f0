/* Mappings are never removed: an address belongs to the latest one before that time that covers it,
 * in its process or else in the parent at the time of the fork. */
#include "counters/mappings.h"

static MappingHistory *history_of(Mappings *mappings, uint32_t process)
{
    size_t fresh = mappings->histories.count;
    size_t index =
        *map_slot(mappings->arena, &mappings->history_indexes, &process, sizeof process, fresh);
    if (index == fresh)
        LIST_PUSH(mappings->arena, &mappings->histories, (MappingHistory){0});
    return &mappings->histories.items[index];
}

void mappings_note(Mappings *mappings, const RingRecord *record)
{
    MappingEvent change = {record->time, .size = UINT64_MAX, .parent = record->parent};
    if (record->type == PERF_RECORD_MMAP) {
        /* Code in no file is "//anon", or has a name in brackets. */
        bool has_file = record->path[0] == '/' && record->path[1] != '/';
        change = (MappingEvent){record->time, record->address, record->size, record->offset,
                                profile_object(mappings->profile, has_file ? record->path : "")};
    } else if (record->parent == record->process) {
        return;
    }
    MappingHistory *history = history_of(mappings, record->process);
    LIST_PUSH(mappings->arena, history, change);
}

bool mappings_find(Mappings *mappings, uint32_t process, uint64_t time, uint64_t address,
                   CodeLocation *location)
{
    const MappingHistory *history = history_of(mappings, process);
    const MappingEvent *latest = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const MappingEvent *change = &history->items[i];
        if (change->time < time && address - change->start < change->size &&
            (!latest || change->time >= latest->time))
            latest = change;
    }
    if (!latest)
        return false;
    if (latest->parent)
        return mappings_find(mappings, latest->parent, latest->time, address, location);
    *location = (CodeLocation){latest->object, address - latest->start + latest->offset};
    return true;
}
