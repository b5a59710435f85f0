/* A project's .perfcast folder, which holds its own model and its saved measurement. Both are only
 * data, and are read with distrust. */
#pragma once

#include "forecast/model.h"

#define PROJECT_DIR_NAME ".perfcast"
#define PROJECT_DIR_MODEL "forecast.model"
#define PROJECT_DIR_MEASUREMENT "measurement.json"
#define PROJECT_DIR_UNFIT "unfit-measurement.json"

/* The nearest one at or above `path`, up to the top of its git repository; or NULL. "-" stands for
 * the current folder. */
const char *project_dir_find(Arena *arena, const char *path);
/* That for `path`; or else where it belongs, at the top of the repository or in `path` itself. */
const char *project_dir_choose(Arena *arena, const char *path);

/* The path of its model, or NULL if `project_dir` is NULL or has none. */
const char *project_dir_model(Arena *arena, const char *project_dir);
