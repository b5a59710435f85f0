#include "report/diff/diff_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/diff/carried_words.h"
#include "report/prose.h"

#include <string.h>

enum { LABEL_WIDTH = 11 };

static const char *const colours[VERDICT_COUNT] = {"\033[1;31m", "\033[1;32m", BOLD, BOLD};

static void put_fields(Buffer *out, Arena *arena, DiffFields fields)
{
    for (size_t i = 0; i < fields.count; i++)
        prose_put(out, LABEL_WIDTH,
                  arena_format(arena, "  %-*s%s", LABEL_WIDTH - 2, fields.items[i].label,
                               fields.items[i].text));
    buffer_put_char(out, '\n');
}

static void put_carried(Buffer *out, Arena *arena, const CarriedDiff *carried, bool colour)
{
    buffer_format(out, "%s(" CARRIED_SUBJECT ", carried)%s: %s%s%s%s\n", colour ? BOLD : "",
                  colour ? PLAIN : "", colour ? colours[carried->verdict] : "",
                  verdict_name(carried->verdict), colour ? PLAIN : "",
                  carried_size(arena, carried));
    put_fields(out, arena, carried_fields(arena, carried));
    prose_put(out, 0, carried_method(arena, carried));
    buffer_put_char(out, '\n');
}

static void put_function(Buffer *out, Arena *arena, const Diff *diff, DiffRow row, bool colour)
{
    const FunctionDiff *function = row.function;
    const char *place = diff_place(arena, function);
    buffer_format(out, "%s%s%s", colour ? BOLD : "", row.label, colour ? PLAIN : "");
    if (*place)
        buffer_format(out, " (%s)", text_printable(arena, place));
    buffer_format(out, ": %s%s%s%s\n", colour ? colours[function->verdict] : "",
                  diff_outcome(function), colour ? PLAIN : "", diff_size(arena, diff, function));
    put_fields(out, arena, diff_fields(arena, diff, function));
}

const char *report_diff_summary(Arena *arena, const Diffs *diffs)
{
    const Diff *diff = diffs_worst(diffs);
    if (diff->carried)
        return carried_summary(arena, diff->carried);
    if (!diff->total)
        return diff_counts(arena, diff);
    return arena_format(arena, "%s is %s%s",
                        diffs->count > 1
                            ? arena_format(arena, "the worst of %zu workloads", diffs->count)
                            : "the whole run",
                        verdict_name(diff->total->verdict), diff_size(arena, diff, diff->total));
}

void report_diff_warnings(Buffer *out, const Diff *diff)
{
    Arena scratch = {0};
    StringList texts = diff_warnings(&scratch, diff);
    for (size_t i = 0; i < texts.count; i++)
        prose_put(out, 2, texts.items[i]);
    arena_free(&scratch);
}

static void put_text(Buffer *out, Arena *arena, const Diff *diff, bool full_names, bool colour)
{
    report_diff_warnings(out, diff);
    if (diff->is_withheld)
        return;
    buffer_put(out, diff->warnings.count > 0 ? "\n" : "");
    if (diff->carried)
        put_carried(out, arena, diff->carried, colour);
    if (diff->total)
        put_function(out, arena, diff, (DiffRow){diff->total, diff->total->name}, colour);
    DiffRows rows = diff_rows(arena, diff, full_names);
    for (size_t i = 0; i < rows.count; i++)
        put_function(out, arena, diff, rows.items[i], colour);
    prose_put(out, 0, diff_remainder(arena, diff, &rows));
}

static void put_texts(Buffer *out, Arena *arena, const Diffs *diffs, bool full_names, bool colour)
{
    for (const Diff *diff = diffs->items; diff < diffs->items + diffs->count; diff++) {
        if (diffs->count > 1)
            buffer_format(out, "$ %s\n", text_printable(arena, diff->workload));
        put_text(out, arena, diff, full_names, colour);
        buffer_put(out, diffs->count > 1 ? "\n" : "");
    }
    const Diff *worst = diffs_worst(diffs);
    const char *method = worst->is_withheld ? NULL : diff_method(arena, worst);
    if (diffs->count > 1)
        prose_put(out, 0, arena_format(arena, "In all, %s.", report_diff_summary(arena, diffs)));
    if (method)
        prose_put(out, 0, method);
    prose_put_skipped(out, worst->skipped.items, worst->skipped.count, true, "--format json");
}

void report_diff(Buffer *out, const Diffs *diffs, const char *format, bool full_names, bool colour)
{
    Arena arena = {0};
    if (strcmp(format, "json") == 0)
        json_put_document(out, diffs_to_json(diffs));
    else if (strcmp(format, "markdown") == 0)
        report_diff_markdown(out, &arena, diffs, full_names);
    else if (strcmp(format, "sarif") == 0)
        report_diff_sarif(out, &arena, diffs);
    else
        put_texts(out, &arena, diffs, full_names, colour);
    arena_free(&arena);
}
