#include "records/function_place.h"

#include "records/json.h"

#include <string.h>

size_t *function_place_slot(Arena *arena, Map *map, FunctionPlace place, size_t fresh)
{
    Buffer key = {0};
    buffer_format(&key, "%d %zu %s%s", place.line, strlen(place.name), place.name,
                  *place.file ? place.file : place.object);
    size_t *slot = map_slot(arena, map, key.bytes, key.size, fresh);
    buffer_free(&key);
    return slot;
}

FunctionPlace function_place_copy(Arena *arena, FunctionPlace place)
{
    return (FunctionPlace){arena_string(arena, place.name), arena_string(arena, place.file),
                           arena_string(arena, place.object), place.line};
}

json_t *function_places_to_json(const FunctionPlaces *places)
{
    json_t *array = json_array();
    for (const FunctionPlace *place = places->items; place < places->items + places->count; place++)
        json_array_append_new(array, json_pack("{so so si so}", "name", json_text(place->name),
                                               "file", json_text(place->file), "line", place->line,
                                               "object", json_text(place->object)));
    return array;
}

bool function_places_from_json(Arena *arena, json_t *array, FunctionPlaces *places)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        FunctionPlace place;
        if (json_unpack(json_array_get(array, i), "{ss ss si ss}", "name", &place.name, "file",
                        &place.file, "line", &place.line, "object", &place.object) != 0 ||
            place.line < 0)
            return false;
        LIST_PUSH(arena, places, function_place_copy(arena, place));
    }
    return json_is_array(array);
}
