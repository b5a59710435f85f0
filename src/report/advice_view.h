/* The reasons for recommended flags, in words. */
#pragma once

#include "base/buffer.h"
#include "records/advice.h"

#include <stdbool.h>

/* With `verbose`, also the candidates that lost. */
void report_advice(Buffer *out, const Advice *advice, bool verbose);
