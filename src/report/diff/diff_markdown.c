/* For a job's summary or a pull request, in the Markdown that GitHub and GitLab share. Names and
 * commands go in code spans, where they can neither format, link nor mention anyone. */
#include "report/diff/diff_view.h"

#include "base/text.h"
#include "report/diff/carried_words.h"

#include <string.h>

typedef struct {
    Buffer *out;
    Arena *arena;
    bool in_table; /* where a bar ends the cell, even in a code span */
} Markdown;

static void put_code(const Markdown *page, const char *text)
{
    text = text_printable(page->arena, text);
    const char *fence = "`";
    while (strstr(text, fence))
        fence = arena_format(page->arena, "%s`", fence);
    const char *gap = fence[1] ? " " : "";
    buffer_format(page->out, "%s%s", fence, gap);
    for (; *text; text++)
        buffer_format(page->out, "%s%c", *text == '|' && page->in_table ? "\\" : "", *text);
    buffer_format(page->out, "%s%s", gap, fence);
}

/* What stands between backquotes becomes a code span. */
static void put_prose(const Markdown *page, const char *text)
{
    for (text = text_printable(page->arena, text); *text; text++) {
        const char *end = *text == '`' ? strchr(text + 1, '`') : NULL;
        if (end && end > text + 1) {
            put_code(page, arena_copy(page->arena, text + 1, (size_t)(end - text - 1)));
            text = end;
        } else {
            buffer_format(page->out, "%s%c", strchr("\\`*_[]<>|&#~$@", *text) ? "\\" : "", *text);
        }
    }
}

static void put_paragraph(const Markdown *page, const char *text)
{
    put_prose(page, text);
    buffer_put(page->out, "\n\n");
}

static void put_outcome(const Markdown *page, const Diff *diff, const FunctionDiff *function)
{
    const char *stress = function->verdict < VERDICT_UNCLEAR ? "**" : "";
    buffer_format(page->out, "%s%s%s%s", stress, diff_outcome(function), stress,
                  diff_size(page->arena, diff, function));
}

static void put_fields(const Markdown *page, DiffFields fields)
{
    for (size_t i = 0; i < fields.count; i++) {
        buffer_format(page->out, "%s*%s:* ",
                      !page->in_table ? "- "
                      : i > 0         ? "<br>"
                                      : "",
                      fields.items[i].label);
        put_prose(page, fields.items[i].text);
        buffer_put(page->out, page->in_table ? "" : "\n");
    }
}

static void put_rows(Markdown page, const Diff *diff, const DiffRows *rows)
{
    page.in_table = true;
    buffer_put(page.out, "| Function | Change | Why |\n|---|---|---|\n");
    for (const DiffRow *row = rows->items; row < rows->items + rows->count; row++) {
        const char *place = diff_place(page.arena, row->function);
        buffer_put(page.out, "| ");
        put_code(&page, row->label);
        if (*place) {
            buffer_put(page.out, "<br>");
            put_code(&page, place);
        }
        buffer_put(page.out, " | ");
        put_outcome(&page, diff, row->function);
        buffer_put(page.out, " | ");
        put_fields(&page, diff_fields(page.arena, diff, row->function));
        buffer_put(page.out, " |\n");
    }
    buffer_put_char(page.out, '\n');
}

static void put_section(const Markdown *page, const Diff *diff, bool full_names)
{
    if (diff->workload) {
        buffer_put(page->out, "#### ");
        put_code(page, diff->workload);
        buffer_put(page->out, ": ");
        put_outcome(page, diff, diff->total);
        buffer_put(page->out, "\n\n");
    }
    StringList warnings = diff_warnings(page->arena, diff);
    for (size_t i = 0; i < warnings.count; i++)
        put_paragraph(page, warnings.items[i]);
    if (diff->is_withheld)
        return;
    if (diff->carried) {
        put_fields(page, carried_fields(page->arena, diff->carried));
        buffer_put_char(page->out, '\n');
        put_paragraph(page, carried_method(page->arena, diff->carried));
    }
    if (diff->total) {
        put_fields(page, diff_fields(page->arena, diff, diff->total));
        buffer_put_char(page->out, '\n');
    }
    DiffRows rows = diff_rows(page->arena, diff, full_names);
    if (rows.count > 0)
        put_rows(*page, diff, &rows);
    if (diff->total)
        put_paragraph(page, diff_remainder(page->arena, diff, &rows));
    if (diff->skipped.count > 0)
        buffer_format(page->out,
                      "%zu function(s) or file(s) were skipped, and have no verdict.\n\n",
                      diff->skipped.count);
}

void report_diff_markdown(Buffer *out, Arena *arena, const Diffs *diffs, bool full_names)
{
    Markdown page = {out, arena};
    const Diff *worst = diffs_worst(diffs);
    buffer_format(out, "### perfcast: %s\n\n",
                  worst->is_withheld ? "no verdict" : report_diff_summary(arena, diffs));
    for (size_t i = 0; i < diffs->count; i++)
        put_section(&page, &diffs->items[i], full_names);
    const char *method = worst->is_withheld ? NULL : diff_method(arena, worst);
    if (method)
        put_paragraph(&page, method);
    out->size--;
}

void report_error_markdown(Buffer *out, Arena *arena, const Error *error)
{
    buffer_put(out, "### perfcast: no verdict\n\n");
    put_prose(&(Markdown){out, arena}, error_line(error).text);
    buffer_put(out, ".\n");
}
