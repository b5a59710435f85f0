/* A forecast's table for a terminal. Each share has its interval beside it, and a saved measurement
 * has a row of its own below the forecast's. */
#include "base/text.h"
#include "report/rows.h"
#include "report/share_style.h"

#include <string.h>

enum { BAR_CELLS = 10, WIDEST_NAME = 36, SHARE_WIDTH = 11, VERDICT_WIDTH = 15 };

typedef struct {
    Buffer *out;
    const Listing *listing;
    bool colour;
    bool has_files, has_bases; /* more than one */
    int name_width;
} ForecastTable;

static void style(const ForecastTable *table, const char *code)
{
    buffer_put(table->out, table->colour ? code : "");
}

static const char *name_of(const ForecastTable *table, const FunctionResult *function)
{
    Arena *arena = table->listing->arena;
    return arena_format(arena, "%s%s", text_printable(arena, function->name),
                        table->has_bases && function->basis == BASIS_SOURCE ? "*" : "");
}

static const char *name_of_run(const ForecastTable *table, const Measured *measured)
{
    return arena_format(table->listing->arena, "  %s, %.1f%%", origin_name(measured->origin),
                        100 * fraction_as_stored(measured->weight));
}

/* A name too long for the column gets a line of its own. */
static void put_name(const ForecastTable *table, const char *name)
{
    int room = table->name_width - text_width(name);
    buffer_format(table->out, "%s%s%*s", name, room < 0 ? "\n" : "",
                  room < 0 ? table->name_width : room, "");
}

/* `confidence` may be NULL. */
static void put_shares(const ForecastTable *table, const Shares *shares,
                       const Confidence *confidence)
{
    Shares stored = shares_as_stored(shares);
    int percents[SHARE_COUNT];
    shares_round(&stored, 100, percents);
    for (Share share = 0; share < SHARE_COUNT; share++) {
        buffer_format(table->out, " %3d%% ", percents[share]);
        style(table, DIM);
        buffer_format(table->out, "%-*s", SHARE_WIDTH - (int)strlen("100% "),
                      confidence ? arena_format(table->listing->arena, "%.0f-%.0f",
                                                100 * confidence->low[share],
                                                100 * confidence->high[share])
                                 : "");
        style(table, PLAIN);
    }
    share_style_put_bar(table->out, &stored, BAR_CELLS, table->colour);
}

static void put_verdict(const ForecastTable *table, Share stall, const char *otherwise, int width)
{
    style(table, stall == SHARE_NONE ? DIM : share_styles[stall].colour);
    buffer_format(table->out, "  %-*s", width,
                  stall == SHARE_NONE ? otherwise : level_1_columns[stall].heading);
    style(table, PLAIN);
}

static void put_row(const ForecastTable *table, const Row *row)
{
    const FunctionResult *function = row->function;
    put_name(table, name_of(table, function));
    put_shares(table, &function->shares, &function->confidence);
    put_verdict(table, row->bottleneck, function->confidence.is_sure ? "none" : "depends on data",
                VERDICT_WIDTH);
    buffer_format(table->out, "  %s%s%d\n",
                  table->has_files ? text_printable(table->listing->arena, function->file) : "",
                  table->has_files ? ":" : "", function->line);
    const Measured *measured = function->measured;
    if (!measured)
        return;
    put_name(table, name_of_run(table, measured));
    put_shares(table, &measured->shares, NULL);
    put_verdict(table, measured_bottleneck(measured, table->listing->result->workload_class),
                measured->is_unfit ? "unfit run" : "none", 0);
    buffer_put_char(table->out, '\n');
}

static void put_headings(const ForecastTable *table)
{
    style(table, BOLD);
    put_name(table, "Function");
    for (Share share = 0; share < SHARE_COUNT; share++) {
        style(table, share_styles[share].colour);
        buffer_format(table->out, "  %-*s", SHARE_WIDTH - 1, level_1_columns[share].heading);
    }
    style(table, PLAIN BOLD);
    buffer_format(table->out, "  %*s  %-*s  %s", BAR_CELLS, "", VERDICT_WIDTH, "Bottleneck",
                  table->has_files ? "Where" : "Line");
    style(table, PLAIN);
    buffer_put_char(table->out, '\n');
}

static void widen(ForecastTable *table, const char *name)
{
    int width = text_width(name);
    table->name_width =
        width > table->name_width && width <= WIDEST_NAME ? width : table->name_width;
}

void report_forecast_table(Buffer *out, const Listing *listing, bool colour)
{
    ForecastTable table = {out, listing, colour, .name_width = (int)strlen("Function")};
    const Row *rows = listing->rows.items;
    size_t count = listing->rows.count;
    for (size_t i = 1; i < count; i++) {
        table.has_files |= strcmp(rows[i].function->file, rows->function->file) != 0;
        table.has_bases |= rows[i].function->basis != rows->function->basis;
    }
    for (size_t i = 0; i < count; i++) {
        widen(&table, name_of(&table, rows[i].function));
        if (rows[i].function->measured)
            widen(&table, name_of_run(&table, rows[i].function->measured));
    }
    if (count == 0)
        buffer_put(out, "No functions to forecast.\n");
    else if (!table.has_files)
        buffer_format(out, "%s\n", text_printable(listing->arena, rows->function->file));
    if (count > 0)
        put_headings(&table);
    for (size_t i = 0; i < count; i++)
        put_row(&table, &rows[i]);
    if (listing->omitted > 0)
        buffer_format(out, "and %zu more, which --top 0 lists\n", listing->omitted);
    report_notes(out, listing);
}
