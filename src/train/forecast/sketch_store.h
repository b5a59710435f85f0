/* The sketches of one file at one level, kept in the work folder. They can always be made again, so
 * a file that is stale or damaged is simply not used. */
#pragma once

#include "train/forecast/dataset.h"

/* Sets the examples' sketches, if `path` holds them under `key`. */
bool line_graphs_load(Arena *arena, const char *path, const char *key, const Examples *examples,
                      Level level);
bool line_graphs_save(const char *path, const char *key, const Examples *examples, Level level,
                      Error *error);
