/* RFC 4180, with a row for each function or line, and for each skipped function. Every result has
 * the same first columns. Each later one is there if some row has a value for it. */
#include "report/rows.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { COLUMNS = 48 };

typedef struct {
    Arena *arena;
    size_t count, fixed; /* the first `fixed` columns are always there */
    const char *headings[COLUMNS], *cells[COLUMNS];
} Record;

static void add(Record *record, const char *heading, const char *text)
{
    record->headings[record->count] = heading;
    record->cells[record->count++] = text ? text : "";
}

static void add_count(Record *record, const char *heading, bool known, uint64_t count)
{
    add(record, heading,
        known && count != COUNT_UNKNOWN ? arena_format(record->arena, "%" PRIu64, count) : "");
}

static void add_fraction(Record *record, const char *heading, double value)
{
    add(record, heading,
        isnan(value) ? "" : arena_format(record->arena, "%.4f", fraction_as_stored(value)));
}

/* `values` may be NULL. */
static void add_shares(Record *record, const char *prefix, const double *values)
{
    for (Share share = 0; share < SHARE_COUNT; share++)
        add_fraction(record, arena_format(record->arena, "%s%s", prefix, share_key(share)),
                     values ? values[share] : NAN);
}

static void add_level_2(Record *record, const Shares *shares)
{
    int parts[SUBSHARE_COUNT];
    shares_round_subshares(shares, STORED_PARTS, parts);
    for (Subshare subshare = 0; subshare < SUBSHARE_COUNT; subshare++)
        add_fraction(record, subshare_key(subshare),
                     parts[subshare] < 0 ? NAN : (double)parts[subshare] / STORED_PARTS);
}

/* What only a whole function has. */
static void add_details(Record *record, const FunctionResult *function, bool has_kernel)
{
    const Inclusive *all = function->inclusive;
    Shares shares = all ? shares_as_stored(&all->shares) : (Shares){0};
    add_shares(record, "inclusive_", all ? shares.of : NULL);
    add_count(record, "inclusive_instructions", true, all ? all->instructions : COUNT_UNKNOWN);
    add_count(record, "inclusive_cycles", true, all ? all->cycles : COUNT_UNKNOWN);
    add_count(record, "inclusive_kernel_cycles", all && has_kernel, all ? all->kernel_cycles : 0);
    add_count(record, "detailed_instructions", function->origin == ORIGIN_SIMULATED,
              function->detailed_instructions);
    add_count(record, "samples", function->origin == ORIGIN_COUNTED, function->samples);
    const Spread *spread = function->spread;
    add_shares(record, "spread_", spread ? spread->shares : NULL);
    add_fraction(record, "spread_cycles", spread ? spread->cycles : NAN);
    add_fraction(record, "scaled_from", function->scaled_from > 0 ? function->scaled_from : NAN);
}

/* What only a forecast has. */
static void add_confidence(Record *record, const FunctionResult *function)
{
    const Confidence *confidence = &function->confidence;
    add_shares(record, "low_", confidence->low);
    add_shares(record, "high_", confidence->high);
    add(record, "depends_on_data", confidence->is_sure ? "false" : "true");
    add(record, "leaning", confidence->leaning == SHARE_NONE ? "" : share_key(confidence->leaning));
    add_fraction(record, "chance", confidence->chance);
    add_fraction(record, "cost", confidence->cost);
    const Measured *measured = function->measured;
    Shares shares = measured ? shares_as_stored(&measured->shares) : (Shares){0};
    add(record, "measurement_origin", measured ? origin_name(measured->origin) : "");
    add_shares(record, "measurement_", measured ? shares.of : NULL);
    add_fraction(record, "measurement_weight", measured ? measured->weight : NAN);
}

/* A row may be copied out alone, so each has the kinds of the run's warnings. */
static void add_warnings(Record *record, const Warnings *warnings)
{
    const char *kinds = "";
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings_find(warnings, warnings->items[i].kind) == &warnings->items[i])
            kinds = arena_format(record->arena, "%s%s%s", kinds, *kinds ? " " : "",
                                 warning_key(warnings->items[i].kind));
    add(record, "warnings", kinds);
}

static void add_real_time(Record *record, const Listing *listing, const Row *row)
{
    FunctionPlace place = result_place_of(row->function);
    ClockComparison comparison = clock_profile_compare(listing->result->clock, &place,
                                                       listing->view.by == BY_LINE ? row->line : -1,
                                                       false, row->cycles, row->kernel_cycles);
    add(record, "real_seconds",
        isnan(comparison.seconds) ? "" : arena_format(record->arena, "%.6f", comparison.seconds));
    add_fraction(record, "simulated_over_real", comparison.error + 1);
}

static Record describe(Arena *arena, const Listing *listing, Row row)
{
    const FunctionResult *function = row.function;
    bool by_line = listing->view.by == BY_LINE, predicted = function->origin == ORIGIN_PREDICTED;
    if (listing->view.inclusive)
        row = row_of_function(listing->result, function, false);
    Record record = {arena};
    add(&record, "file", function->file);
    add(&record, "name", function->name);
    add_count(&record, "line", true, (uint64_t)(by_line ? row.line : function->line));
    add_count(&record, "end_line", true, (uint64_t)(by_line ? row.line : function->end_line));
    add(&record, "origin", origin_name(function->origin));
    add(&record, "basis", basis_name(function->basis));
    add_shares(&record, "", row.shares.of);
    add(&record, "bottleneck", row.bottleneck == SHARE_NONE ? "" : share_key(row.bottleneck));
    add_fraction(&record, "error", predicted ? function->error : NAN);
    add_count(&record, "instructions", !predicted && !by_line, function->instructions);
    add_count(&record, "cycles", !predicted, row.cycles);
    add(&record, "skipped", "");
    record.fixed = record.count;
    if (predicted) {
        add_confidence(&record, function);
        return record;
    }
    add(&record, "cpu", listing->result->cpu);
    add(&record, "object", function->object);
    add_fraction(&record, "weight", row.weight);
    add_level_2(&record, &row.shares);
    if (!by_line)
        add_details(&record, function, result_has_kernel(listing->result));
    add_warnings(&record, &listing->result->warnings);
    add_count(&record, "kernel_cycles", result_has_kernel(listing->result), row.kernel_cycles);
    if (listing->result->clock)
        add_real_time(&record, listing, &row);
    return record;
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe stops it. */
void csv_put_cell(Buffer *out, const char *text)
{
    Buffer valid = {0};
    if (*text && strchr("=+-@\t\n", *text))
        buffer_put_char(&valid, '\'');
    text_put_printable_lines(&valid, text);
    const char *cell = buffer_text(&valid);
    const char *quote = strpbrk(cell, ",;\"\t\n") ? "\"" : "";
    buffer_put(out, quote);
    for (; *cell; cell++) {
        if (*cell == '"')
            buffer_put_char(out, '"');
        buffer_put_char(out, *cell);
    }
    buffer_put(out, quote);
    buffer_free(&valid);
}

static void put_cells(Buffer *out, const char *const *cells, const bool *used)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        if (!used[i])
            continue;
        buffer_put(out, i > 0 ? "," : "");
        csv_put_cell(out, cells[i] ? cells[i] : "");
    }
    buffer_put_char(out, '\n');
}

/* Returns a record with the headings. */
static Record find_columns(Arena *scratch, const Listing *listing, bool *used)
{
    for (size_t i = 0; i < listing->rows.count; i++) {
        arena_reset(scratch);
        Record record = describe(scratch, listing, listing->rows.items[i]);
        for (size_t column = 0; column < record.count; column++)
            used[column] |= *record.cells[column] != '\0';
    }
    FunctionResult blank = {"", "", .shares = {{1}}};
    Row first = listing->rows.count > 0 ? listing->rows.items[0] : (Row){&blank};
    Record header = describe(listing->arena, listing, first);
    for (size_t column = 0; column < header.fixed; column++)
        used[column] = true;
    return header;
}

void report_csv(Buffer *out, const Listing *listing)
{
    Arena scratch = {0};
    bool used[COLUMNS] = {0};
    Record header = find_columns(&scratch, listing, used);
    put_cells(out, header.headings, used);
    for (size_t i = 0; i < listing->rows.count; i++) {
        arena_reset(&scratch);
        Record record = describe(&scratch, listing, listing->rows.items[i]);
        put_cells(out, record.cells, used);
    }
    for (size_t i = 0; i < listing->result->skipped.count; i++) {
        const Skipped *skipped = &listing->result->skipped.items[i];
        const char *cells[COLUMNS] = {skipped->file, skipped->name,
                                      arena_format(&scratch, "%d", skipped->line)};
        cells[header.fixed - 1] = skipped->reason;
        put_cells(out, cells, used);
    }
    arena_free(&scratch);
}
