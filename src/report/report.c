#include "report/report.h"

#include "records/json.h"
#include "report/rows.h"

#include <string.h>

static void report_json(Buffer *out, const Listing *listing)
{
    json_t *root = listing_to_json(listing);
    json_put(out, root, true);
    json_decref(root);
}

void report_view(Buffer *out, const Result *result, View view, const char *format, bool colour)
{
    Arena arena = {0};
    bool is_json = strcmp(format, "json") == 0, is_html = strcmp(format, "html") == 0;
    view.by_line &= !is_json && !is_html;
    Listing listing = rows_list(&arena, result, view);
    if (is_json)
        report_json(out, &listing);
    else if (is_html)
        report_html(out, &listing);
    else if (strcmp(format, "csv") == 0)
        report_csv(out, &listing);
    else if (result_origin(result) == ORIGIN_PREDICTED)
        report_forecast_table(out, &listing, colour);
    else
        report_table(out, listing, colour);
    arena_free(&arena);
}

void report_result(Buffer *out, const Result *result, const char *format, bool colour)
{
    report_view(out, result, (View){0}, format, colour);
}
