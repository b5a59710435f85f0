/* What the formats share: the rows that a view picks from a result, in their order. */
#pragma once

#include "report/prose.h"
#include "report/report.h"

/* A run's usual table has at most so many rows, and ends above the first with a smaller part of the
 * run. */
enum { USUAL_ROWS = 30 };
#define LEAST_ROW_WEIGHT 0.001

/* Its figures are rounded as a saved result's are. */
typedef struct {
    const FunctionResult *function; /* NULL for a run's total */
    int line;                       /* by line: 0 for the function's code that has none */
    Shares shares;
    Share bottleneck;
    double weight;   /* its part of the run or the export; NAN if unknown */
    uint64_t cycles; /* or COUNT_UNKNOWN */
    uint64_t kernel_cycles;
} Row;

typedef LIST(Row) RowList;

typedef struct {
    Arena *arena; /* for the rows, and for whatever a format needs on the way */
    const Result *result;
    View view;
    RowList rows;   /* costliest first; a forecast's keep their order */
    size_t omitted; /* further rows that the view leaves out */
} Listing;

Listing rows_list(Arena *arena, const Result *result, View view);
/* A function's own figures; or with `inclusive`, and if they are known, those with its callees. */
Row row_of_function(const Result *result, const FunctionResult *function, bool inclusive);
/* A function's own figures by line, with a row for its code that has none. */
RowList rows_of_lines(Arena *arena, const Result *result, const FunctionResult *function);
Row row_of_total(const Result *result);
/* The result with the rows' functions, in their order. Unless those are all, it has no calls and no
 * assembly. The caller releases it. */
json_t *listing_to_json(const Listing *listing);
/* Whether some row has this part of level 2. */
bool rows_have_subshare(const Listing *listing, Subshare subshare);

/* For a run or an import. */
void report_table(Buffer *out, Listing listing, bool colour);
void report_forecast_table(Buffer *out, const Listing *listing, bool colour);
/* What stands below the table: where the figures come from, and what limits them. */
void report_notes(Buffer *out, const Listing *listing);
/* Only where the figures come from, as sentences in the listing's arena. */
StringList notes_on_origin(const Listing *listing);
/* The first of those, which is all that a view of part of a run needs. Not for a forecast. */
const char *notes_on_source(Arena *arena, const Result *result);
/* What a file for another viewer says of itself, as printable sentences. */
StringList notes_for_export(Arena *arena, const Result *result, const char *unit);
/* For a result of the clock alone, which has no listing. `format` is text, JSON or CSV. */
void report_clock(Buffer *out, Arena *arena, const Result *result, View view, const char *format);
/* The memory stalls of a run with facts, as text or CSV. */
void report_data(Buffer *out, Arena *arena, const Result *run, View view, const char *format);
void report_csv(Buffer *out, const Listing *listing);
/* Appends one cell, so that a spreadsheet takes it as text. */
void csv_put_cell(Buffer *out, const char *text);
