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

/* Notes which version of each function the run had, saves it, and says where. An unfit run goes
 * beside a fit one, and not in its place. */
bool home_save_measurement(Arena *arena, const char *home, const Result *run, Error *error);

/* The saved measurement, in `arena`; or NULL. What is wrong with it is only a warning. */
typedef struct SavedRun SavedRun;
const SavedRun *home_open_run(Arena *arena, const char *home, StringList *warnings);
/* What `run` says of the function with this SourceFunction.hash; or NULL. `file` is from
 * file_resolve. Either may be NULL. */
const Measured *home_measured(const SavedRun *run, const char *file, uint64_t hash);
/* Puts it beside each forecast whose function has not changed since. */
void home_add_measurement(Arena *arena, const char *home, Result *forecast, StringList *warnings);
