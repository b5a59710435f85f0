#include "report/rows.h"

#include "records/function_names.h"

#include <math.h>
#include <stdlib.h>

/* A smaller part of a function than this, left over by its lines, is mostly their rounding. */
static const double least_remainder = 0.01;

static Row make_row(const Result *result, const FunctionResult *function, const Shares *shares,
                    double weight, uint64_t cycles, uint64_t kernel_cycles)
{
    return (Row){function,
                 0,
                 shares_as_stored(shares),
                 result_bottleneck_of(result, shares, cycles, kernel_cycles),
                 weight,
                 cycles,
                 kernel_cycles};
}

Row row_of_total(const Result *result)
{
    return make_row(result, NULL, &result->total->shares, 1, result->total->cycles,
                    result->total->kernel_cycles);
}

Row row_of_function(const Result *result, const FunctionResult *function, bool inclusive)
{
    const Inclusive *all = inclusive ? function->inclusive : NULL;
    uint64_t cycles = all ? all->cycles : function->cycles;
    uint64_t kernel_cycles = all ? all->kernel_cycles : function->kernel_cycles;
    double weight = NAN;
    if (result->total)
        weight = result_weight(result, cycles, kernel_cycles);
    else if (result->import && result->import->weighted_by)
        weight = fraction_as_stored(function->weight);
    Row row = make_row(result, function, all ? &all->shares : &function->shares, weight, cycles,
                       kernel_cycles);
    row.bottleneck = all ? row.bottleneck : result_bottleneck(result, function);
    return row;
}

static Row part_of(const Result *result, const Row *whole, int line, double part,
                   const Shares *shares, uint64_t kernel_cycles)
{
    uint64_t cycles = whole->cycles;
    if (cycles != COUNT_UNKNOWN)
        cycles = (uint64_t)llround(part * (double)cycles);
    double weight = part * whole->weight;
    if (result->total)
        weight = part * result_weight(result, whole->cycles, 0) +
                 result_weight(result, 0, kernel_cycles);
    Row row = make_row(result, whole->function, shares, weight, cycles, kernel_cycles);
    row.line = line;
    row.bottleneck = whole->function->is_blurred ? SHARE_NONE : row.bottleneck;
    return row;
}

/* Code with no line gets a row too, so that the rows by line still cover the run. */
static void add_lines(Arena *arena, const Result *result, const Row *whole, RowList *rows)
{
    const FunctionResult *function = whole->function;
    Shares rest = whole->shares;
    uint64_t kernel_left = whole->kernel_cycles;
    for (size_t i = 0; i < function->lines.count; i++) {
        const LineResult *line = &function->lines.items[i];
        double part = fraction_as_stored(line->weight);
        Shares shares = shares_as_stored(&line->shares);
        LIST_PUSH(arena, rows,
                  part_of(result, whole, line->line, part, &shares, line->kernel_cycles));
        kernel_left -= line->kernel_cycles < kernel_left ? line->kernel_cycles : kernel_left;
        for (Share share = 0; share < SHARE_COUNT; share++)
            rest.of[share] = fmax(rest.of[share] - part * shares.of[share], 0);
        rest.fetch_latency -= part * shares.fetch_latency;
        rest.memory -= part * shares.memory;
    }
    double left = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        left += rest.of[share];
    if (function->lines.count == 0) {
        LIST_PUSH(arena, rows, *whole);
    } else if (left >= least_remainder) {
        for (Share share = 0; share < SHARE_COUNT; share++)
            rest.of[share] /= left;
        rest.fetch_latency /= left;
        rest.memory /= left;
        LIST_PUSH(arena, rows, part_of(result, whole, 0, left, &rest, kernel_left));
    } else if ((double)kernel_left >=
                   least_remainder * (double)(whole->cycles + whole->kernel_cycles) &&
               kernel_left > 0) {
        LIST_PUSH(arena, rows, part_of(result, whole, 0, 0, &whole->shares, kernel_left));
    }
}

RowList rows_of_lines(Arena *arena, const Result *result, const FunctionResult *function)
{
    RowList rows = {0};
    Row whole = row_of_function(result, function, false);
    add_lines(arena, result, &whole, &rows);
    return rows;
}

/* Rows that cost the same, or nobody knows what, keep the order of their functions. */
static int by_falling_weight(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    if (a->weight < b->weight || a->weight > b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    return a->line - b->line;
}

Listing rows_list(Arena *arena, const Result *result, View view)
{
    Listing listing = {arena, result, view};
    RowList *rows = &listing.rows;
    rows->capacity = result->functions.count;
    rows->items = ARENA_NEW(arena, Row, rows->capacity);
    for (size_t i = 0; i < result->functions.count; i++) {
        if (view.function && !name_matches(result->functions.items[i].name, view.function))
            continue;
        Row row = row_of_function(result, &result->functions.items[i], view.inclusive);
        if (view.by == BY_LINE)
            add_lines(arena, result, &row, rows);
        else
            LIST_PUSH(arena, rows, row);
    }
    if (rows->count > 1)
        qsort(rows->items, rows->count, sizeof(Row), by_falling_weight);
    if (view.rows > 0 && view.rows < rows->count)
        listing.omitted = rows->count - view.rows;
    rows->count -= listing.omitted;
    return listing;
}

json_t *listing_to_json(const Listing *listing)
{
    Result shown = *listing->result;
    shown.functions.items = ARENA_NEW(listing->arena, FunctionResult, listing->rows.count);
    shown.functions.count = listing->rows.count;
    if (listing->omitted > 0 || listing->view.function) {
        shown.calls = NULL;
        shown.assembly = NULL;
    }
    for (size_t i = 0; i < listing->rows.count; i++)
        shown.functions.items[i] = *listing->rows.items[i].function;
    return result_to_json(&shown);
}

bool rows_have_subshare(const Listing *listing, Subshare subshare)
{
    for (size_t i = 0; i < listing->rows.count; i++) {
        int parts[SUBSHARE_COUNT];
        shares_round_subshares(&listing->rows.items[i].shares, STORED_PARTS, parts);
        if (parts[subshare] >= 0)
            return true;
    }
    return false;
}
