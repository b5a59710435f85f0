/* A project's .perfcast folder, which holds its own model and its saved measurement. Both are only
 * data, and are read with distrust. */
#pragma once

#include "forecast/model.h"

#define HOME_NAME ".perfcast"
#define HOME_MODEL "forecast.model"
#define HOME_MEASUREMENT "measurement.json"
#define HOME_UNFIT "unfit-measurement.json"

/* The nearest one at or above `path`, up to the top of its git repository; or NULL. "-" stands for
 * the current folder. */
const char *home_find(Arena *arena, const char *path);
/* That for `path`; or else where it belongs, at the top of the repository or in `path` itself. */
const char *home_choose(Arena *arena, const char *path);

/* The path of its model, or NULL if `home` is NULL or has none. */
const char *home_model(Arena *arena, const char *home);
