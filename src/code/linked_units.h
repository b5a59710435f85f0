/* A linked file, cut back into the object files that it was linked from. What is learned or said of
 * a compiled file then holds for a part of a program too. */
#pragma once

#include "binary/object.h"

typedef struct {
    CompileUnit origin;
    LIST(uint32_t) functions; /* of the linked file */
} LinkedUnit;

typedef LIST(LinkedUnit) LinkedUnits;

/* Those that have debug information and code, in `arena`. */
LinkedUnits linked_units_list(Arena *arena, const Object *linked);
/* The result has the unit's functions, types and variables, and calls the others by name. It lives
 * in `arena` while `linked` is open, and is not to be closed. */
const Object *linked_unit_open(Arena *arena, const Object *linked, const LinkedUnit *unit);
