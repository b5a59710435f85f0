/* An explanation's findings as SARIF 2.1.0, for code scanners and review tools. */
#pragma once

#include "base/buffer.h"
#include "records/result.h"

/* `warnings` become notifications, so that a file that was not examined does not pass for clean. */
void report_sarif(Buffer *out, const Result *result, const StringList *warnings);
