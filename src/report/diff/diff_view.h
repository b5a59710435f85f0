/* The verdicts of `perfcast diff`, for people, for programs and for review tools. */
#pragma once

#include "base/buffer.h"
#include "records/diff.h"

#define DIFF_FORMATS "text|json|markdown|sarif|html"

/* In any of those formats but the last. */
void report_diff(Buffer *out, const Diffs *diffs, const char *format, bool full_names, bool colour);
void report_diff_markdown(Buffer *out, Arena *arena, const Diffs *diffs, bool full_names);
/* In place of that report, when there is none to give. */
void report_error_markdown(Buffer *out, Arena *arena, const Error *error);
void report_diff_sarif(Buffer *out, Arena *arena, const Diffs *diffs);

/* In a line. */
const char *report_diff_summary(Arena *arena, const Diffs *diffs);
/* As paragraphs, which the text has too. */
void report_diff_warnings(Buffer *out, const Diff *diff);
