/* The saved run's figures, beside the forecasts of the functions that it still speaks for. */
#pragma once

#include "project/predict/file.h"

/* As saved_run_open. It marks those of the `count` parts that ran, so that they are checked when
 * they are compiled. */
const SavedRun *predict_open_saved_run(Arena *arena, const char *project_dir, FileTask *tasks,
                                       size_t count, StringList *warnings);

/* `forecast` is that of the parts. `run` may be NULL. */
void predict_add_saved_run(Arena *arena, const SavedRun *run, const Build *build,
                           const FileTask *tasks, size_t count, Result *forecast,
                           StringList *warnings);
