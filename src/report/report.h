/* A forecast or a measurement, as a table for people, JSON, CSV or a page. */
#pragma once

#include "base/buffer.h"
#include "base/files/file.h"
#include "records/result.h"

#include <stdbool.h>

#define REPORT_FORMATS "text|json|csv|html"

/* Which rows of a run or an import to show. Zeroed is the usual view, and the only one that a
 * forecast has. */
typedef struct {
    bool by_line;
    bool by_data;      /* only for a run with facts */
    bool by_stack;     /* only for a result of the clock alone */
    bool inclusive;    /* rank functions together with all that they call; not with `by_line` */
    bool level_2;      /* a table has six shares in place of four; other formats always have both */
    size_t rows;       /* at most; 0 for all of them, or in a table for those that matter */
    const Bytes *text; /* for a page: what a result's one file holds, if not what is saved */
} View;

/* Appends `result` in one of REPORT_FORMATS. Only text has colour. JSON and HTML are always by
 * function, since each holds its lines. They also take an explanation. A result looks the same
 * after it has been saved and read back. */
void report_view(Buffer *out, const Result *result, View view, const char *format, bool colour);
/* The same in the usual view. */
void report_result(Buffer *out, const Result *result, const char *format, bool colour);
/* A paragraph for each warning, as they stand below a table. */
void report_warnings(Buffer *out, const Warnings *warnings);
