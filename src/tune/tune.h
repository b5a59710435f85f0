/* From a user's commands to flags that were measured to be faster. */
#pragma once

#include "records/tuning.h"
#include "tune/request.h"

/* Takes over the process's children and its ending signals, so call it once, with no other thread.
 * The result lives in `arena`, and the user's build is left made with its flags. On failure the
 * user's files are as they were. */
bool tune_run(Arena *arena, const TuneRequest *request, Tuning *tuning, Error *error);
