/* The saved run's figures, beside the forecasts of the functions that it still speaks for. */
#pragma once

#include "project/predict_file.h"

/* `forecast` is that of the `count` parts. `home` is the project's folder, or NULL. */
void predict_add_saved_run(Arena *arena, const PredictRequest *request, const Part *parts,
                           size_t count, const char *home, Result *forecast, StringList *warnings);
