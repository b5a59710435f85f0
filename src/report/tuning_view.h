/* The proof behind tuned flags, for people. */
#pragma once

#include "base/buffer.h"
#include "records/tuning.h"

void report_tuning(Buffer *out, const Tuning *tuning);
