/* The forecast of a program from its linked files alone: their machine code and their DWARF. */
#pragma once

#include "project/predict/predict.h"

/* The request's paths are an executable or a library, and any libraries that it uses. Its model
 * must be set. Functions come by file and by line, each only once. */
bool predict_linked(Arena *arena, const PredictRequest *request, Result *result,
                    StringList *warnings, Error *error);
