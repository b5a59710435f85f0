/* The scores of a model of flags, as tables or as JSON. */
#pragma once

#include "base/buffer.h"
#include "records/flag_scores.h"

void report_flag_scores(Buffer *out, const FlagScores *scores, const char *format);
