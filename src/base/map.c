/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/hash.h"

#include <string.h>

struct MapEntry {
    const char *key; /* NULL in a free entry */
    size_t size, value;
    uint64_t hash;
};

static MapEntry *probe(const Map *map, const void *key, size_t size, uint64_t hash)
{
    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        MapEntry *entry = &map->entries[i];
        if (!entry->key ||
            (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

static void grow(Arena *arena, Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = ARENA_NEW(arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (entry->key)
            *probe(map, entry->key, entry->size, entry->hash) = *entry;
    }
}

bool map_find(const Map *map, const void *key, size_t size, size_t *value)
{
    if (map->count == 0)
        return false;
    const MapEntry *entry = probe(map, key, size, hash_quickly(key, size));
    if (entry->key && value)
        *value = entry->value;
    return entry->key != NULL;
}

size_t *map_slot(Arena *arena, Map *map, const void *key, size_t size, size_t fresh)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint64_t hash = hash_quickly(key, size);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){arena_copy(arena, key, size), size, fresh, hash};
        map->count++;
    }
    return &entry->value;
}
