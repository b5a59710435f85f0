/* What the model files of the advisor and of the paper's classifiers have in common. */
#pragma once

#include "nn/weight_file.h"

/* Adds the kind, the version and the compiler to the description, writes it, and releases it. */
bool flags_model_write(const char *path, const char *kind, const char *compiler, WeightFile *file,
                       Error *error);
/* Reads `path`, or the resource `shipped` if that is NULL, and returns the path that it read. The
 * caller releases the description. */
const char *flags_model_read(Arena *arena, const char *path, const char *shipped, const char *kind,
                             const char **compiler, WeightFile *file, Error *error);
