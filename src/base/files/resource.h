/* The files that ship with the program: its models and its tracer. They sit in lib/perfcast,
 * beside the executable in a build folder, and beside its bin folder once installed. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The path of the shipped file or folder `name`, or NULL if it is missing. */
const char *resource_find(Arena *arena, const char *name, Error *error);

/* For the library, whose program may be anywhere: from now on they are in the folder perfcast
 * beside `library`, wherever its links lead. Call it before any thread can call resource_find. */
void resource_set_library(const char *library);
