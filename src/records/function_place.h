/* What tells one function of a run from another, for the parts of a result that list their own. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <jansson.h>

typedef struct {
    const char *name, *file, *object; /* the last two may be "" */
    int line;
} FunctionPlace;

typedef LIST(FunctionPlace) FunctionPlaces;

/* As map_slot. A function with a source file is the same one in every object that holds it. */
size_t *function_place_slot(Arena *arena, Map *map, FunctionPlace place, size_t fresh);
FunctionPlace function_place_copy(Arena *arena, FunctionPlace place);

json_t *function_places_to_json(const FunctionPlaces *places);
/* False unless `array` is such JSON. */
bool function_places_from_json(Arena *arena, json_t *array, FunctionPlaces *places);
