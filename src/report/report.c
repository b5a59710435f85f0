#include "report/report.h"

#include "base/text.h"
#include "records/function_names.h"
#include "report/annotate/annotate.h"
#include "report/exports/exports.h"
#include "report/html/html.h"
#include "report/rows.h"
#include "report/stacks/stack_views.h"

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
    result_put_json(out, listing_to_json(&listing));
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
    bare.calls = NULL;
    bare.assembly = NULL;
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

const char *view_by_name(ViewBy by)
{
    static const char *const names[BY_COUNT] = {"function", "line",  "instruction",
                                                "caller",   "stack", "data"};
    return names[by];
}

/* The views by call know functions that have no figures of their own. */
static bool has_function(const Result *result, View view)
{
    bool is_found = false, by_call = view.by == BY_CALLER || view.by == BY_STACK;
    for (size_t i = 0; i < result->functions.count && !is_found; i++)
        is_found = name_matches(result->functions.items[i].name, view.function);
    for (size_t i = 0; by_call && result->calls && i < result->calls->functions.count; i++)
        is_found = is_found || name_matches(result->calls->functions.items[i].name, view.function);
    for (size_t i = 0; result_origin(result) == ORIGIN_CLOCK && i < result->clock->functions.count;
         i++)
        is_found =
            is_found || name_matches(result->clock->functions.items[i].place.name, view.function);
    return is_found;
}

static bool check_export(const Result *result, const char *name, const char *event, Error *error)
{
    if (result_origin(result) == ORIGIN_PREDICTED ||
        (result->import && !result->import->weighted_by))
        return error_at(error, name, 0, "has no costs, which another viewer would need");
    Arena scratch = {0};
    RunStacks stacks = run_stacks_make(&scratch, result, true);
    bool is_known = stack_event_parse(event, stacks.has, &(StackEvent){0}, error);
    arena_free(&scratch);
    return is_known;
}

bool report_check_view(const Result *result, View view, const char *format, Error *error)
{
    const char *name = result->read_from ? result->read_from : "the run";
    if (text_matches(format, EXPORT_FORMATS))
        return check_export(result, name, view.event, error);
    if (view.by == BY_DATA && !result_check_facts(result, error))
        return false;
    if (view.by == BY_INSTRUCTION && !result->assembly) {
        error_at(error, name, 0, "has no assembly, which only a traced run keeps");
        return error_hint(error,
                          "measure again with `--backend simulated`, and without --no-findings");
    }
    if ((view.by == BY_CALLER || view.by == BY_STACK) && !run_has_stacks(result)) {
        error_at(error, name, 0, "has no stacks");
        return error_hint(error, "measure again with `--backend simulated`, or with `--backend "
                                 "clock` if the program moves its stacks");
    }
    if (!view.function || has_function(result, view))
        return true;
    error_at(error, name, 0, "no function called '%s' has figures in it", view.function);
    return error_hint(error, "`perfcast show --top 0` lists those that have");
}

static void report_export(Buffer *out, Arena *arena, const Result *result, View view,
                          const char *format)
{
    RunStacks stacks = run_stacks_make(arena, result, view.full_names);
    StackEvent event;
    stack_event_parse(view.event, stacks.has, &event, &(Error){0});
    if (strcmp(format, "folded") == 0)
        export_folded(out, arena, &stacks, event);
    else if (strcmp(format, "callgrind") == 0)
        export_callgrind(out, arena, &stacks);
    else
        export_pprof(out, arena, &stacks);
}

/* A page holds all functions, and opens on the one that was asked for. */
static void report_document(Buffer *out, Arena *arena, const Result *result, View view,
                            bool is_page)
{
    View rows = view;
    rows.by = BY_FUNCTION;
    rows.function = is_page ? NULL : view.function;
    Listing listing = rows_list(arena, result, rows);
    if (is_page) {
        listing.view = view;
        report_html(out, &listing, NULL);
    } else {
        report_json(out, &listing);
    }
}

static void report_rows(Buffer *out, Listing listing, bool as_csv, bool colour)
{
    if (as_csv)
        report_csv(out, &listing);
    else if (result_origin(listing.result) == ORIGIN_PREDICTED)
        report_forecast_table(out, &listing, colour);
    else
        report_table(out, listing, colour);
}

void report_view(Buffer *out, const Result *result, View view, const char *format, bool colour)
{
    Arena arena = {0};
    Origin origin = result_origin(result);
    bool as_csv = strcmp(format, "csv") == 0, is_document = text_matches(format, "json html");
    RunCost total = result->total ? result_total_cost(result->total) : (RunCost){0};
    CostTable table = {out, &arena, result, view, colour, run_cost_time(&total)};
    if (text_matches(format, EXPORT_FORMATS))
        report_export(out, &arena, result, view, format);
    else if (view.by == BY_CALLER && !is_document)
        report_callers(table, as_csv);
    else if (origin == ORIGIN_CLOCK)
        report_clock(out, &arena, result, view, format);
    else if (is_document)
        report_document(out, &arena, result, view, strcmp(format, "html") == 0);
    else if (view.by == BY_DATA)
        report_data(out, &arena, result, view, format);
    else if (view.by == BY_STACK)
        report_stacks(table, as_csv);
    else if (view.by == BY_INSTRUCTION)
        report_assembly(table, as_csv);
    else if (view.function && view.by == BY_FUNCTION && !as_csv && origin != ORIGIN_PREDICTED)
        report_source(table);
    else
        report_rows(out, rows_list(&arena, result, view), as_csv, colour);
    arena_free(&arena);
}

void report_result(Buffer *out, const Result *result, const char *format, bool colour)
{
    report_view(out, result, (View){0}, format, colour);
}
