#include "report/html/page_data.h"

#include "base/number_text.h"
#include "records/json.h"
#include "report/labels.h"

#include <math.h>

static size_t add_place(PageIndex *index, FunctionPlace place, bool is_row)
{
    Arena *arena = index->listing->arena;
    size_t fresh = index->places.count,
           found = *function_place_slot(arena, &index->indexes, place, fresh);
    if (is_row || found == fresh)
        LIST_PUSH(arena, &index->places, place);
    return found;
}

PageIndex page_index_rows(const Listing *listing)
{
    PageIndex index = {listing};
    for (size_t i = 0; i < listing->rows.count; i++)
        add_place(&index, result_place_of(listing->rows.items[i].function), true);
    return index;
}

json_t *page_index_add(PageIndex *index, const FunctionPlaces *places)
{
    json_t *array = json_array();
    for (size_t i = 0; i < places->count; i++)
        json_array_append_new(array,
                              json_integer((json_int_t)add_place(index, places->items[i], false)));
    return array;
}

/* The four, and then Fetch Latency and Memory Bound or nulls. */
static json_t *page_shares(const Shares *shares)
{
    int parts[SHARE_COUNT], halves[SUBSHARE_COUNT];
    shares_round(shares, STORED_PARTS, parts);
    shares_round_subshares(shares, STORED_PARTS, halves);
    int latency = halves[SUBSHARE_FETCH_LATENCY], memory = halves[SUBSHARE_MEMORY];
    return json_pack("[iiii oo]", parts[0], parts[1], parts[2], parts[3],
                     latency < 0 ? json_null() : json_integer(latency),
                     memory < 0 ? json_null() : json_integer(memory));
}

static json_t *weight_or_null(double weight)
{
    return isnan(weight) ? json_null() : json_real(round(weight * 1e7) / 1e7);
}

static json_t *text_if_any(const char *text)
{
    return text ? json_text(text) : NULL;
}

static json_t *stall_or_null(Share stall)
{
    return stall == SHARE_NONE ? json_null() : json_integer(stall);
}

/* What stands for the bottleneck where none is named. */
static const char *verdict_of(const Result *result, const Row *row)
{
    const FunctionResult *function = row->function;
    if (function && function->origin == ORIGIN_PREDICTED)
        return function->confidence.is_sure ? "none" : "depends on data";
    if (row->kernel_cycles > row->cycles)
        return "Kernel";
    return warnings_unfit(&result->warnings) || (function && function->is_blurred) ? "not known"
                                                                                   : "none";
}

static json_t *figures_of(const Result *result, const Row *row)
{
    return json_pack("{so so so ss}", "weight", weight_or_null(row->weight), "shares",
                     page_shares(&row->shares), "stall", stall_or_null(row->bottleneck), "verdict",
                     verdict_of(result, row));
}

json_t *page_total(const Result *run)
{
    Row total = row_of_total(run);
    json_t *object = figures_of(run, &total);
    json_object_set_new(object, "cycles", json_real((double)total.cycles));
    json_object_set_new(object, "kernelCycles", json_real((double)total.kernel_cycles));
    return object;
}

static const char *describe_origin(Arena *arena, const FunctionResult *function)
{
    const char *text = origin_name(function->origin);
    if (function->origin == ORIGIN_PREDICTED)
        text = function->basis == BASIS_COMPILED ? "predicted from machine code"
                                                 : "predicted from source";
    else if (function->assumes)
        text = arena_format(arena, "from a what-if replay%s%s", *function->assumes ? ", with " : "",
                            function->assumes);
    else if (function->cycles != COUNT_UNKNOWN)
        text = arena_format(arena, "%s: %s cycles of its own", text,
                            text_count(arena, (double)function->cycles));
    if (function->kernel_cycles > 0)
        text = arena_format(arena, "%s, and %s in the kernel", text,
                            text_count(arena, (double)function->kernel_cycles));
    return function->note ? arena_format(arena, "%s (%s)", text, function->note) : text;
}

static const char *describe_doubt(const FunctionResult *function)
{
    return function->is_blurred               ? "~ blurred"
           : result_is_undersampled(function) ? "? thin sample"
           : function->scaled_from > 0        ? "? scaled"
                                              : NULL;
}

static json_t *findings_of(Arena *arena, const FunctionResult *function)
{
    json_t *array = json_array();
    for (const Finding *each = function->findings.items;
         each < function->findings.items + function->findings.count; each++) {
        json_array_append_new(
            array,
            json_pack("{ss so si so* so so so ss ss so}", "rule", rule_name(each->rule), "stall",
                      stall_or_null(rule_stall(each->rule)), "line", each->line, "file",
                      text_if_any(each->file), "why", text_if_any(each->message), "fix",
                      text_if_any(each->fix), "assumes", text_if_any(each->assumes), "evidence",
                      evidence_name(each->evidence), "gain", finding_gain(arena, each), "saved",
                      finding_is_from_run(each) ? json_fraction(each->saved) : json_null()));
    }
    return array;
}

/* A run's are those of its table by line. A forecast's have only their part of the lost slots. */
static json_t *lines_of(Arena *arena, const Result *result, const FunctionResult *function)
{
    json_t *array = json_array();
    if (function->origin == ORIGIN_PREDICTED || function->origin == ORIGIN_WHAT_IF) {
        for (const LineResult *line = function->lines.items;
             line < function->lines.items + function->lines.count; line++)
            json_array_append_new(
                array,
                json_pack("[io o*]", line->line, json_fraction(line->weight),
                          function->origin == ORIGIN_WHAT_IF ? page_shares(&line->shares) : NULL));
        return array;
    }
    RowList rows = rows_of_lines(arena, result, function);
    for (const Row *row = rows.items; row < rows.items + rows.count; row++)
        json_array_append_new(array,
                              json_pack("[io o o*]", row->line, weight_or_null(row->weight),
                                        page_shares(&row->shares),
                                        row->kernel_cycles > row->cycles ? json_true() : NULL));
    return array;
}

static void add_forecast(Arena *arena, const Result *result, const FunctionResult *function,
                         json_t *object)
{
    json_t *interval = json_array();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_array_append_new(interval,
                              json_pack("[oo]", json_fraction(function->confidence.low[share]),
                                        json_fraction(function->confidence.high[share])));
    json_object_set_new(object, "interval", interval);
    const Measured *run = function->measured;
    if (!run)
        return;
    Share stall = measured_bottleneck(run, result->workload_class);
    json_object_set_new(
        object, "measured",
        json_pack(
            "{so so so ss so}", "weight", json_fraction(run->weight), "shares",
            page_shares(&run->shares), "stall", stall_or_null(stall), "verdict",
            run->is_unfit ? "not known" : "none", "origin",
            text_if_any(arena_format(arena, "%s, on %s", origin_name(run->origin), run->cpu))));
}

static void add_figures(Arena *arena, const Result *result, const FunctionResult *function,
                        json_t *object)
{
    Row own = row_of_function(result, function, false),
        all = row_of_function(result, function, true);
    json_object_update_new(
        object,
        json_pack("{so so* so ss* so* so so}", "own", figures_of(result, &own), "inclusive",
                  function->inclusive && result->total ? figures_of(result, &all) : NULL, "origin",
                  text_if_any(describe_origin(arena, function)), "doubt", describe_doubt(function),
                  "limit", text_if_any(function->limit), "findings", findings_of(arena, function),
                  "lines", lines_of(arena, result, function)));
    if (function->origin == ORIGIN_PREDICTED)
        add_forecast(arena, result, function, object);
}

json_t *page_functions(const PageIndex *index)
{
    const Listing *listing = index->listing;
    const char **labels =
        labels_make(listing->arena, index->places.items, index->places.count, false);
    json_t *array = json_array();
    Arena scratch = {0};
    for (size_t i = 0; i < index->places.count; i++) {
        const FunctionPlace *place = &index->places.items[i];
        arena_reset(&scratch);
        json_t *object =
            json_pack("{ss so so si}", "label", labels[i], "name", text_if_any(place->name), "file",
                      text_if_any(*place->file ? place->file : place->object), "line", place->line);
        if (i < listing->rows.count)
            add_figures(&scratch, listing->result, listing->rows.items[i].function, object);
        json_array_append_new(array, object);
    }
    arena_free(&scratch);
    return array;
}
