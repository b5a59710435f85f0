#include "report/report.h"

#include "records/json.h"
#include "report/rows.h"

#include <string.h>

enum { ROWS_AT_ONCE = 1000 };

/* The JSON of a listing with only the rows from `first` on, and no more than ROWS_AT_ONCE. */
static void put_part(Buffer *out, Listing listing, size_t first)
{
    Arena scratch = {0};
    size_t left = listing.rows.count - first;
    listing.arena = &scratch;
    listing.rows.items = first ? listing.rows.items + first : listing.rows.items;
    listing.rows.count = left < ROWS_AT_ONCE ? left : ROWS_AT_ONCE;
    json_put_document(out, listing_to_json(&listing));
    arena_free(&scratch);
}

/* A tree takes many times the room of its text, so a long list of functions is made in parts, and
 * each is added to the first part's list. No string can hold these marks, as they have newlines. */
static void report_json(Buffer *out, const Listing *listing)
{
    static const char opening[] = "\n  \"functions\": [", closing[] = "\n  ]";
    if (listing->rows.count <= ROWS_AT_ONCE) {
        put_part(out, *listing, 0);
        return;
    }
    Buffer whole = {0};
    put_part(&whole, *listing, 0);
    const char *end = strstr(strstr(whole.bytes, opening), closing);
    buffer_append(out, whole.bytes, (size_t)(end - whole.bytes));
    Result bare = *listing->result;
    bare.skipped.count = 0;
    Listing rest = *listing;
    rest.result = &bare;
    for (size_t first = ROWS_AT_ONCE; first < listing->rows.count; first += ROWS_AT_ONCE) {
        Buffer part = {0};
        put_part(&part, rest, first);
        const char *items = strstr(part.bytes, opening) + strlen(opening);
        buffer_put_char(out, ',');
        buffer_append(out, items, (size_t)(strstr(items, closing) - items));
        buffer_free(&part);
    }
    buffer_put(out, end);
    buffer_free(&whole);
}

void report_view(Buffer *out, const Result *result, View view, const char *format, bool colour)
{
    Arena arena = {0};
    bool is_json = strcmp(format, "json") == 0, is_html = strcmp(format, "html") == 0;
    if (result_origin(result) == ORIGIN_CLOCK) {
        report_clock(out, &arena, result, view, format);
        arena_free(&arena);
        return;
    }
    view.by_line &= !is_json && !is_html;
    Listing listing = rows_list(&arena, result, view);
    if (is_json)
        report_json(out, &listing);
    else if (is_html)
        report_html(out, &listing);
    else if (view.by_data)
        report_data(out, &arena, result, view, format);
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
