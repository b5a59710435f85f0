#include "report/diff_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/labels.h"
#include "report/prose.h"

#include <math.h>
#include <string.h>

enum { LABEL_WIDTH = 11 };

static void put_field(Buffer *out, Arena *arena, const char *label, const char *text)
{
    if (text && *text)
        prose_put(out, LABEL_WIDTH, arena_format(arena, "  %-*s%s", LABEL_WIDTH - 2, label, text));
}

static const char *side_text(Arena *arena, const DiffSide *side)
{
    return side->is_known ? prose_shares(arena, &side->shares) : NULL;
}

static void put_function(Buffer *out, Arena *arena, const FunctionDiff *function, const char *label,
                         bool colour)
{
    static const char *const colours[VERDICT_COUNT] = {"\033[1;31m", "\033[1;32m", BOLD, BOLD};
    double speedup = function->speedup;
    buffer_format(out, "%s%s%s", colour ? BOLD : "", label, colour ? PLAIN : "");
    if (function->line > 0)
        buffer_format(out, " (%s:%d)", text_printable(arena, function->file), function->line);
    else if (*function->file)
        buffer_format(out, " (%s)", text_printable(arena, function->file));
    buffer_format(out, ": %s%s%s", colour ? colours[function->verdict] : "",
                  verdict_name(function->verdict), colour ? PLAIN : "");
    if (function->verdict < VERDICT_UNCLEAR)
        buffer_format(out, ", by %s", ratio_text(arena, fmax(speedup, 1 / speedup)));
    buffer_put_char(out, '\n');
    if (function->old_name || function->old_file)
        put_field(out, arena, "was",
                  arena_format(arena, "%s (%s)",
                               function->old_name ? function->old_name : function->name,
                               function->old_file ? function->old_file : function->file));
    put_field(out, arena, "because", function->reason);
    put_field(out, arena, "before", side_text(arena, &function->before));
    put_field(out, arena, "after", side_text(arena, &function->after));
    put_field(out, arena, "assumes", function->assumes);
    put_field(out, arena, "warning", function->warning);
    buffer_put_char(out, '\n');
}

static void put_counts(Buffer *out, const Diff *diff)
{
    size_t minor = diff->functions.count;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        buffer_format(out, "%s%zu %s", verdict > 0 ? ", " : "", diff_count(diff, verdict),
                      verdict_name(verdict));
        minor -= diff_count(diff, verdict);
    }
    if (minor > 0)
        buffer_format(out, ", %zu too small to judge", minor);
    if (diff->uncompared > 0)
        buffer_format(out, "; %zu file(s) could not be compared", diff->uncompared);
}

const char *report_diff_summary(Arena *arena, const Diff *diff)
{
    Buffer text = {0};
    const FunctionDiff *total = diff->total;
    if (total) {
        buffer_format(&text, "the whole run is %s", verdict_name(total->verdict));
        if (total->verdict < VERDICT_UNCLEAR)
            buffer_format(&text, ", by %s",
                          ratio_text(arena, fmax(total->speedup, 1 / total->speedup)));
        buffer_put(&text, "; ");
    }
    put_counts(&text, diff);
    const char *summary = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return summary;
}

void report_diff_warnings(Buffer *out, const Diff *diff)
{
    Arena scratch = {0};
    StringList kinds = {0};
    const char *options = "";
    for (size_t i = 0; i < diff->warnings.count; i++) {
        const DiffWarning *warning = &diff->warnings.items[i];
        prose_put(out, 2,
                  arena_format(&scratch, "%s: %s", warning->is_unfit ? "Warning" : "Note",
                               warning->message));
        if (warning->is_unfit && !warning_is_accepted(warning->kind, &kinds)) {
            LIST_PUSH(&scratch, &kinds, warning->kind);
            options = arena_format(&scratch, "%s --accept %s", options, warning->kind);
        }
    }
    if (diff->is_withheld)
        prose_put(out, 0,
                  arena_format(&scratch,
                               "So there is no verdict. To compare them all the same, add%s.",
                               options));
    arena_free(&scratch);
}

static void put_text(Buffer *out, Arena *arena, const Diff *diff, bool full_names, bool colour)
{
    report_diff_warnings(out, diff);
    if (diff->is_withheld)
        return;
    buffer_put(out, diff->warnings.count > 0 ? "\n" : "");
    /* Each function's file and line are printed anyway, so they do not tell names apart here. */
    FunctionPlace *places = ARENA_NEW(arena, FunctionPlace, diff->functions.count);
    for (size_t i = 0; i < diff->functions.count; i++)
        places[i] = (FunctionPlace){diff->functions.items[i].name, "", ""};
    const char **labels = labels_make(arena, places, diff->functions.count, full_names);
    if (diff->total)
        put_function(out, arena, diff->total, diff->total->name, colour);
    for (Verdict verdict = 0; verdict < VERDICT_UNCHANGED; verdict++)
        for (size_t i = 0; i < diff->functions.count; i++)
            if (diff->functions.items[i].verdict == verdict && !diff->functions.items[i].is_minor)
                put_function(out, arena, &diff->functions.items[i], labels[i], colour);
    put_counts(out, diff);
    buffer_put(out, ".\n");
    if (!diff->assumptions)
        prose_put(out, 0,
                  arena_format(
                      arena,
                      "From the %s cycles of two runs on %s, which must have had the same input.",
                      origin_name(diff->origin), diff->cpu));
    else if (diff_count(diff, VERDICT_UNCHANGED) < diff->functions.count)
        prose_put(out, 0,
                  arena_format(arena,
                               "From a what-if replay on a model of %s, with %s. Nothing was run, "
                               "and both versions are taken to do the same job.",
                               diff->cpu, diff->assumptions));
    prose_put_skipped(out, diff->skipped.items, diff->skipped.count, true, "--format json");
}

void report_diff(Buffer *out, const Diff *diff, const char *format, bool full_names, bool colour)
{
    Arena arena = {0};
    if (strcmp(format, "json") == 0) {
        json_put_document(out, diff_to_json(diff));
    } else {
        put_text(out, &arena, diff, full_names, colour);
    }
    arena_free(&arena);
}
