/* A run's memory stalls by data: first by where it lives, and then by its type. */
#include "report/rows.h"

#include "base/number_text.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 56, USUAL_DATA_ROWS = 15, USUAL_FIELDS = 6 };

static void put_name(Buffer *out, Arena *arena, const char *name, double weight)
{
    const char *shown = prose_quote(arena, name, NAME_WIDTH - 3);
    buffer_format(out, "  %s%*s %6.1f%%", shown, NAME_WIDTH - text_width(shown), "", 100 * weight);
}

static void put_place(Buffer *out, Arena *arena, const DataCost *data)
{
    const char *place =
        data->line ? arena_format(arena, " (%s:%d)", file_name(data->file), data->line) : "";
    put_name(out, arena,
             arena_format(arena, "%s%s%s", data->kind == DATA_HEAP ? "allocated by " : "",
                          data->name, place),
             data->weight);
    buffer_format(out, " %12s %10s", data->count ? text_count(arena, (double)data->count) : "",
                  data->count ? text_bytes(arena, (double)data->size) : "");
    if (!isnan(data->line_use))
        buffer_format(out, " %8.0f%%", 100 * data->line_use);
    buffer_put_char(out, '\n');
}

static void put_type(Buffer *out, Arena *arena, const DataCost *type, size_t most_fields)
{
    put_name(out, arena, type->name, type->weight);
    buffer_format(out, " %12s %10s\n", "", text_bytes(arena, (double)type->size));
    for (size_t i = 0; i < type->fields.count && i < most_fields; i++) {
        const FieldCost *field = &type->fields.items[i];
        put_name(out, arena, arena_format(arena, "  .%s", field->name), field->weight);
        buffer_format(out, " %12" PRIu64 " %10s\n", field->offset,
                      text_bytes(arena, (double)field->size));
    }
    if (type->layout)
        prose_put(out, 6, arena_format(arena, "    Layout: %s.", type->layout));
}

static void put_table(Buffer *out, Arena *arena, const Result *run, View view, bool of_types)
{
    size_t count = 0, most = view.rows ? view.rows : USUAL_DATA_ROWS;
    for (const DataCost *data = run->data.items; data < run->data.items + run->data.count; data++) {
        if ((data->kind == DATA_TYPE) != of_types || count++ >= most)
            continue;
        if (count == 1)
            buffer_format(out, "  %-*s  Stalls %12s %10s%s\n", NAME_WIDTH,
                          of_types ? "Type" : "Data", of_types ? "Offset" : "Count", "Size",
                          of_types ? "" : "  Line use");
        if (of_types)
            put_type(out, arena, data, view.rows ? SIZE_MAX : USUAL_FIELDS);
        else
            put_place(out, arena, data);
    }
    if (count > most)
        buffer_format(out, "  and %zu more, which --top 0 lists\n", count - most);
    buffer_put(out, count > 0 ? "\n" : "");
}

static void put_record(Buffer *out, const DataCost *data, const FieldCost *field)
{
    buffer_format(out, "%s,", field ? "field" : data_kind_name(data->kind));
    csv_put_cell(out, data->name);
    buffer_put_char(out, ',');
    csv_put_cell(out, field ? field->name : "");
    buffer_put_char(out, ',');
    csv_put_cell(out, data->file);
    buffer_format(out, ",%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%.4f,", data->line, data->count,
                  field ? field->offset : 0, field ? field->size : data->size,
                  fraction_as_stored(field ? field->weight : data->weight));
    if (!isnan(data->line_use))
        buffer_format(out, "%.4f", fraction_as_stored(data->line_use));
    buffer_put_char(out, ',');
    csv_put_cell(out, !field && data->layout ? data->layout : "");
    buffer_put(out, "\r\n");
}

static void put_csv(Buffer *out, const Result *run, View view)
{
    buffer_put(out, "kind,name,field,file,line,count,offset,size,weight,line_use,layout\r\n");
    for (size_t i = 0; i < run->data.count && (view.rows == 0 || i < view.rows); i++) {
        const DataCost *data = &run->data.items[i];
        put_record(out, data, NULL);
        for (size_t j = 0; j < data->fields.count; j++)
            put_record(out, data, &data->fields.items[j]);
    }
}

void report_data(Buffer *out, Arena *arena, const Result *run, View view, const char *format)
{
    if (strcmp(format, "csv") == 0) {
        put_csv(out, run, view);
        return;
    }
    put_table(out, arena, run, view, false);
    put_table(out, arena, run, view, true);
    prose_put(out, 0,
              run->data.count == 0
                  ? "No data has memory stalls worth a row."
                  : arena_format(
                        arena,
                        "Simulated on a model of %s. Stalls are the part of the run that waits for "
                        "memory, L1 included. "
                        "Size is the mean of an allocation site's blocks. Line use is how much of "
                        "a cache line is used soon after it misses L1. "
                        "Types show the same stalls again, as far as the debug information tells.",
                        run->cpu));
    report_warnings(out, &run->warnings);
}
