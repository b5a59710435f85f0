/* The verdicts of `diff`. */
#pragma once

#include "base/buffer.h"
#include "records/diff.h"

/* `format` is "text" or "json". Text has the slower functions first, and only counts the unchanged.
 */
void report_diff(Buffer *out, const Diff *diff, const char *format, bool full_names, bool colour);
/* Only its warnings, as the text has them. */
void report_diff_warnings(Buffer *out, const Diff *diff);
/* Its verdicts, as one line with no full stop. */
const char *report_diff_summary(Arena *arena, const Diff *diff);
