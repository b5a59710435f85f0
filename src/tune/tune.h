/* From a user's commands to flags that were measured to be faster. */
#pragma once

#include "records/tuning.h"
#include "tune/request.h"

/* Takes over the process's children and termination signals, so call it once, with no other thread
 * running. The result lives in `arena`, and the user's tree is left built with its flags. On
 * failure the user's files are restored. */
bool tune_run(Arena *arena, const TuneRequest *request, Tuning *tuning, Error *error);
