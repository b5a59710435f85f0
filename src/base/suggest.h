/* Suggestions for a misspelled name. */
#pragma once

#include "base/arena.h"

/* The few of `names` that are nearest to `wanted`, with commas between. `names` is not empty. */
const char *suggest_names(Arena *arena, const StringList *names, const char *wanted);
