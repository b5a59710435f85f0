/* The environment of a steady run. */
#pragma once

#include "profile/request.h"

/* The settings that it has of ours and of the request, each NAME=VALUE, in `arena`. */
StringList steady_variables(Arena *arena, const MeasureRequest *request);
/* All of it, ending with NULL. `tracer` is the folder of that. */
char **steady_environment(Arena *arena, const MeasureRequest *request, const char *tracer);
