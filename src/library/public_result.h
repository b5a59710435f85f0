/* A Result in the shape that perfcast.h promises, which stays put while ours changes. */
#pragma once

#include "records/result.h"

#include <perfcast.h>

struct PerfcastResult {
    Arena arena; /* holds all that the rest points to */
    const PerfcastFunction **functions;
    StringList warnings;
    const char *json;
};

/* Fills `answer` from `result`, which lives in its arena, and ends its list of warnings. */
void public_result_fill(PerfcastResult *answer, const Result *result);
