/* The table of a run or an import, for a terminal. It lists the costliest first, within
 * REPORT_WIDTH: the figures come first, then the names, and the bar takes what is left. */
#include "report/findings/findings_view.h"
#include "report/labels.h"
#include "report/rows.h"
#include "report/share_style.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BAR_CELLS = 20, NARROWEST_NAME = 8 };

/* With less of the run in the kernel, that gets no column. */
static const double least_kernel_weight = 0.05;

typedef struct RunTable RunTable;

/* A column between the name and the shares. */
typedef struct {
    const char *heading;
    const char *(*cell)(const RunTable *table, const Row *row);
    int width;
} Cost;

struct RunTable {
    Buffer *out;
    const Listing *listing;
    bool colour;
    StringList names; /* one a row */
    LIST(Cost) costs;
    LIST(ShareColumn) parts;
    bool names_bottleneck; /* level 2 may need the room */
    int name_width, bar_cells;
    double kernel_weight;
    bool is_unfit;
};

/* ---- What the cells say ---- */

static const char *percentage(const RunTable *table, double weight)
{
    return isnan(weight) ? "" : arena_format(table->listing->arena, "%.1f%%", 100 * weight);
}

static const char *weight_cell(const RunTable *table, const Row *row)
{
    if (row->function && table->listing->view.inclusive)
        return percentage(table,
                          row_of_function(table->listing->result, row->function, false).weight);
    return percentage(table, row->weight);
}

static const char *inclusive_cell(const RunTable *table, const Row *row)
{
    if (!row->function || !row->function->inclusive)
        return "";
    return percentage(table, row_of_function(table->listing->result, row->function, true).weight);
}

static const char *kernel_cell(const RunTable *table, const Row *row)
{
    double weight = result_weight(table->listing->result, 0, row->kernel_cycles);
    return weight >= LEAST_ROW_WEIGHT / 2 ? percentage(table, weight) : "";
}

static ClockComparison compare_row(const RunTable *table, const Row *row)
{
    const FunctionResult *function = row->function;
    FunctionPlace place = {0};
    if (function)
        place = result_place_of(function);
    return clock_profile_compare(table->listing->result->clock, function ? &place : NULL,
                                 table->listing->view.by == BY_LINE ? row->line : -1,
                                 table->listing->view.inclusive, row->cycles, row->kernel_cycles);
}

static const char *real_cell(const RunTable *table, const Row *row)
{
    double seconds = compare_row(table, row).seconds;
    return isnan(seconds) ? "" : arena_format(table->listing->arena, "%.1f ms", 1e3 * seconds);
}

static const char *model_cell(const RunTable *table, const Row *row)
{
    ClockComparison comparison = compare_row(table, row);
    return isnan(comparison.error)
               ? ""
               : arena_format(table->listing->arena, "%+.0f%%%s", 100 * comparison.error,
                              comparison.disagrees ? "!" : " ");
}

static const char *samples_cell(const RunTable *table, const Row *row)
{
    const Listing *listing = table->listing;
    if (!row->function)
        return arena_format(listing->arena, "%" PRIu64, listing->result->total->samples);
    return arena_format(listing->arena, "%" PRIu64, row->function->samples);
}

static const char *spread_cell(const RunTable *table, const Row *row)
{
    const Spread *spread =
        row->function ? row->function->spread : table->listing->result->total->spread;
    if (!spread || spread->kept < 2)
        return "";
    double widest = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        widest = fmax(widest, fraction_as_stored(spread->shares[share]));
    return arena_format(table->listing->arena, "%.1f", 100 * widest);
}

static const char *bottleneck_title(const RunTable *table, const Row *row)
{
    return row->bottleneck == SHARE_NONE
               ? "-"
               : share_column_of(&row->shares, row->bottleneck, table->listing->view.level_2)
                     ->heading;
}

/* An unfit run has no bottleneck, but its shares may still give a hint. */
static const char *verdict(const RunTable *table, const Row *row)
{
    if (table->kernel_weight > 0 || (row->function && row->function->is_blurred))
        return "?";
    if (row->kernel_cycles > row->cycles)
        return table->is_unfit ? "Kernel?" : "Kernel";
    if (!table->is_unfit)
        return bottleneck_title(table, row);
    Row hint = *row;
    hint.bottleneck = shares_bottleneck(&row->shares, table->listing->result->workload_class);
    return arena_format(table->listing->arena, "%s?",
                        hint.bottleneck == SHARE_NONE ? "" : bottleneck_title(table, &hint));
}

static void name_rows(RunTable *table)
{
    const Listing *listing = table->listing;
    Arena *arena = listing->arena;
    FunctionPlace *places = ARENA_NEW(arena, FunctionPlace, listing->rows.count);
    for (size_t i = 0; i < listing->rows.count; i++)
        places[i] = result_place_of(listing->rows.items[i].function);
    const char **labels = labels_make(arena, places, listing->rows.count, listing->view.full_names);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const Row *row = &listing->rows.items[i];
        const FunctionResult *function = row->function;
        const char *name = listing->view.by == BY_LINE
                               ? label_of(arena, function->name, listing->view.full_names)
                               : labels[i];
        if (row->line > 0)
            name = arena_format(arena, "%s %s", label_place(arena, places[i], row->line), name);
        else if (listing->view.by == BY_LINE)
            name = arena_format(arena, "%s (no line)", labels[i]);
        if (result_is_undersampled(function) || function->scaled_from > 0)
            name = arena_format(arena, "%s ?", name);
        if (function->is_blurred)
            name = arena_format(arena, "%s ~", name);
        LIST_PUSH(arena, &table->names, name);
    }
}

/* ---- Layout ---- */

/* A column that no row has a value for is left out. */
static void add_cost(RunTable *table, const char *heading,
                     const char *(*cell)(const RunTable *, const Row *))
{
    enum { NARROWEST = 6 };
    const Listing *listing = table->listing;
    size_t widest = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        size_t width = strlen(cell(table, &listing->rows.items[i]));
        widest = width > widest ? width : widest;
    }
    if (listing->result->total) {
        Row total = row_of_total(listing->result);
        size_t width = strlen(cell(table, &total));
        widest = width > widest ? width : widest;
    }
    int width = (int)fmax(fmax((double)widest, (double)strlen(heading)), NARROWEST);
    if (widest > 0)
        LIST_PUSH(listing->arena, &table->costs, (Cost){heading, cell, width});
}

/* It is there wherever it is a row's bottleneck. */
static bool shows_kernel(const Listing *listing)
{
    const Result *result = listing->result;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (listing->rows.items[i].kernel_cycles > listing->rows.items[i].cycles)
            return true;
    return result->total && !result->clock &&
           result_weight(result, 0, result->total->kernel_cycles) >= least_kernel_weight;
}

static void choose_columns(RunTable *table)
{
    const Listing *listing = table->listing;
    const Result *result = listing->result;
    add_cost(table,
             table->kernel_weight > 0 ? "Time"
             : result->total          ? "Cycles"
                                      : "Weight",
             weight_cell);
    if (shows_kernel(listing))
        add_cost(table, "Kernel", kernel_cell);
    if (result->clock) {
        add_cost(table, "Real", real_cell);
        add_cost(table, "Model", model_cell);
    }
    if (result->total && listing->view.by != BY_LINE) {
        if (!result->clock || listing->view.inclusive)
            add_cost(table, "Incl.", inclusive_cell);
        if (result_origin(result) == ORIGIN_COUNTED)
            add_cost(table, "Samples", samples_cell);
        add_cost(table, "Spread", spread_cell);
    }
    for (const ShareColumn *column = level_2_columns; column->heading; column++)
        if (listing->view.level_2 && column->subshare != SUBSHARE_COUNT &&
            rows_have_subshare(listing, column->subshare))
            LIST_PUSH(listing->arena, &table->parts, *column);
        else if (column[1].share != column->share)
            LIST_PUSH(listing->arena, &table->parts, level_1_columns[column->share]);
}

/* The columns that the name and the bar may share. */
static int find_room(const RunTable *table)
{
    int room = REPORT_WIDTH - 2;
    for (size_t i = 0; i < table->costs.count; i++)
        room -= 1 + table->costs.items[i].width;
    for (size_t i = 0; i < table->parts.count; i++)
        room -= 2 + (int)strlen(table->parts.items[i].heading);
    return room;
}

static void share_out_room(RunTable *table)
{
    int room = find_room(table), bottleneck_width = (int)strlen("  Bottleneck");
    table->names_bottleneck =
        !table->listing->view.level_2 || room - bottleneck_width >= NARROWEST_NAME;
    room -= table->names_bottleneck ? bottleneck_width : 0;
    table->name_width = NARROWEST_NAME;
    for (size_t i = 0; i < table->names.count; i++) {
        int width = text_width(table->names.items[i]);
        if (width > table->name_width && width <= room)
            table->name_width = width;
    }
    room -= table->name_width + 2;
    table->bar_cells = room >= BAR_CELLS ? BAR_CELLS : room >= BAR_CELLS / 2 ? BAR_CELLS / 2 : 0;
}

/* ---- Writing ---- */

static void style(const RunTable *table, const char *code)
{
    if (table->colour)
        buffer_put(table->out, code);
}

/* A name too long for the column gets a line of its own, and is cut if it overruns even that. */
static void put_name(const RunTable *table, const char *name)
{
    buffer_put(table->out, "  ");
    size_t size = strlen(name);
    if (text_width(name) > REPORT_WIDTH - 2 && !table->listing->view.full_names)
        size = text_prefix_size(name, REPORT_WIDTH - (int)strlen("  ..."));
    buffer_append(table->out, name, size);
    buffer_put(table->out, name[size] ? "..." : "");
    int room = table->name_width - text_width(name);
    if (room < 0) {
        buffer_put(table->out, "\n  ");
        room = table->name_width;
    }
    buffer_format(table->out, "%*s", room, "");
}

static void put_headings(const RunTable *table)
{
    style(table, BOLD);
    put_name(table, table->listing->view.by == BY_LINE ? "Line" : "Function");
    for (size_t i = 0; i < table->costs.count; i++)
        buffer_format(table->out, " %*s", table->costs.items[i].width,
                      table->costs.items[i].heading);
    for (size_t i = 0; i < table->parts.count; i++) {
        style(table, share_styles[table->parts.items[i].share].colour);
        buffer_format(table->out, "  %s", table->parts.items[i].heading);
    }
    style(table, PLAIN BOLD);
    if (table->names_bottleneck)
        buffer_format(table->out, "%*s  Bottleneck", table->bar_cells ? 2 + table->bar_cells : 0,
                      "");
    style(table, PLAIN);
    buffer_put_char(table->out, '\n');
}

static void put_percentages(const RunTable *table, const Shares *shares)
{
    for (size_t i = 0; i < table->parts.count; i++) {
        const ShareColumn *part = &table->parts.items[i];
        int percent = share_column_percent(part, shares);
        if (percent < 0)
            buffer_format(table->out, "  %*s", (int)strlen(part->heading), "?");
        else
            buffer_format(table->out, " %*d%%", (int)strlen(part->heading), percent);
    }
}

static void put_row(const RunTable *table, const char *name, const Row *row)
{
    put_name(table, name);
    for (size_t i = 0; i < table->costs.count; i++) {
        const Cost *cost = &table->costs.items[i];
        buffer_format(table->out, " %*s", cost->width, cost->cell(table, row));
    }
    put_percentages(table, &row->shares);
    if (table->bar_cells > 0)
        share_style_put_bar(table->out, &row->shares, table->bar_cells, table->colour);
    if (table->names_bottleneck) {
        style(table, row->bottleneck == SHARE_NONE ? DIM : share_styles[row->bottleneck].colour);
        buffer_format(table->out, "  %s", verdict(table, row));
        style(table, PLAIN);
    }
    buffer_put_char(table->out, '\n');
}

static void put_rows(const RunTable *table)
{
    const Listing *listing = table->listing;
    put_headings(table);
    if (table->kernel_weight > 0 && table->costs.count > 0) {
        put_name(table, "[kernel]");
        buffer_format(table->out, " %*.1f%%\n", table->costs.items[0].width - 1,
                      100 * table->kernel_weight);
    }
    for (size_t i = 0; i < listing->rows.count; i++)
        put_row(table, table->names.items[i], &listing->rows.items[i]);
    if (listing->omitted > 0)
        buffer_format(table->out, "  and %zu more, which --top 0 lists\n", listing->omitted);
    if (listing->result->total) {
        Row total = row_of_total(listing->result);
        put_row(table, "Total", &total);
    }
}

static void keep_those_that_matter(Listing *listing)
{
    double least = LEAST_ROW_WEIGHT * (1 - result_kernel_weight(listing->result));
    size_t rows = 0;
    while (rows < listing->rows.count && rows < USUAL_ROWS &&
           (!listing->result->total || listing->rows.items[rows].weight >= least))
        rows++;
    listing->omitted = listing->rows.count - rows;
    listing->rows.count = rows;
}

void report_table(Buffer *out, Listing listing, bool colour)
{
    const Result *result = listing.result;
    RunTable table = {out, &listing, colour, .is_unfit = warnings_unfit(&result->warnings) != NULL,
                      .kernel_weight = result_kernel_weight(result)};
    if (listing.view.rows == 0)
        keep_those_that_matter(&listing);
    name_rows(&table);
    choose_columns(&table);
    share_out_room(&table);
    put_rows(&table);
    report_notes(out, &listing);
    report_best_findings(out, result, colour);
}
