/* A forecast or a measurement, as a table for people, JSON, CSV, a page or another tool's file. */
#pragma once

#include "base/buffer.h"
#include "base/files/file.h"
#include "records/result.h"

#include <stdbool.h>

#define REPORT_FORMATS "text|json|csv|html"
#define EXPORT_FORMATS "folded callgrind pprof"
#define RUN_FORMATS REPORT_FORMATS "|folded|callgrind|pprof"

/* What a row stands for. */
typedef enum {
    BY_FUNCTION,
    BY_LINE,
    BY_INSTRUCTION,
    BY_CALLER,
    BY_STACK,
    BY_DATA,
    BY_COUNT
} ViewBy;

#define VIEW_BY_NAMES "function|line|instruction|caller|stack|data"

const char *view_by_name(ViewBy by);

/* What to show of a result. Zeroed is the usual view. */
typedef struct {
    ViewBy by;
    bool inclusive; /* rank functions together with all that they call; only BY_FUNCTION */
    bool level_2;   /* a table has six shares in place of four; JSON and CSV always have both */
    bool full_names;
    bool hides_source;    /* a page leaves out source and assembly */
    size_t rows;          /* at most; 0 for all of them, or in a table for those that matter */
    const char *function; /* only those that have this name; or NULL */
    const char *event;    /* that folded stacks count; NULL for their time */
    const Bytes *text;    /* for a page: what a result's one file holds, if not what is saved */
} View;

/* Fails, and says why, if the result lacks what the view needs. */
bool report_check_view(const Result *result, View view, const char *format, Error *error);
/* Appends `result` in one of RUN_FORMATS, in a view that it has. Only text has colour. JSON and
 * HTML are always by function, since they hold the other views. They also take an explanation. A
 * result looks the same after it has been saved and read back. */
void report_view(Buffer *out, const Result *result, View view, const char *format, bool colour);
/* The same in the usual view. */
void report_result(Buffer *out, const Result *result, const char *format, bool colour);
/* A paragraph for each warning, as they stand below a table. */
void report_warnings(Buffer *out, const Warnings *warnings);
/* What matters most in it, as one printable line with no full stop. */
const char *report_summary(Arena *arena, const Result *result);
