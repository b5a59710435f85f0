#include "report/diff_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/prose.h"

#include <math.h>
#include <string.h>

enum { LABEL_WIDTH = 11 };
static const double least_shown = 0.01; /* of a run, for a function that has no verdict */

static void put_field(Buffer *out, Arena *arena, const char *label, const char *text)
{
    if (text && *text)
        prose_put(out, LABEL_WIDTH, arena_format(arena, "  %-*s%s", LABEL_WIDTH - 2, label, text));
}

static const char *side_text(Arena *arena, const DiffSide *side)
{
    return side->is_known ? prose_shares(arena, &side->shares) : NULL;
}

static void put_function(Buffer *out, Arena *arena, const FunctionDiff *function, bool colour)
{
    static const char *const colours[VERDICT_COUNT] = {"\033[1;31m", "\033[1;32m", BOLD, BOLD};
    double speedup = function->speedup;
    buffer_format(out, "%s%s%s", colour ? BOLD : "", text_printable(arena, function->name),
                  colour ? PLAIN : "");
    if (function->line > 0)
        buffer_format(out, " (%s:%d)", text_printable(arena, function->file), function->line);
    else if (*function->file)
        buffer_format(out, " (%s)", text_printable(arena, function->file));
    buffer_format(out, ": %s%s%s", colour ? colours[function->verdict] : "",
                  verdict_name(function->verdict), colour ? PLAIN : "");
    if (function->verdict < VERDICT_UNCLEAR)
        buffer_format(out, ", by %s", ratio_text(arena, fmax(speedup, 1 / speedup)));
    buffer_put_char(out, '\n');
    put_field(out, arena, "because", function->reason);
    put_field(out, arena, "before", side_text(arena, &function->before));
    put_field(out, arena, "after", side_text(arena, &function->after));
    put_field(out, arena, "assumes", function->assumes);
    put_field(out, arena, "warning", function->warning);
    buffer_put_char(out, '\n');
}

static bool is_shown(const Diff *diff, const FunctionDiff *function)
{
    return function->verdict != VERDICT_UNCLEAR || !diff->total ||
           fmax(function->before.cycles, function->after.cycles) >=
               least_shown * diff->total->after.cycles;
}

static void put_text(Buffer *out, Arena *arena, const Diff *diff, bool colour)
{
    if (diff->total)
        put_function(out, arena, diff->total, colour);
    for (Verdict verdict = 0; verdict < VERDICT_UNCHANGED; verdict++)
        for (size_t i = 0; i < diff->functions.count; i++)
            if (diff->functions.items[i].verdict == verdict &&
                is_shown(diff, &diff->functions.items[i]))
                put_function(out, arena, &diff->functions.items[i], colour);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        buffer_format(out, "%zu %s%s", diff_count(diff, verdict), verdict_name(verdict),
                      verdict + 1 < VERDICT_COUNT ? ", " : ".\n");
    if (!diff->terms)
        prose_put(out, 0,
                  arena_format(
                      arena,
                      "From the %s cycles of two runs on %s, which must have had the same input.",
                      origin_name(diff->origin), diff->cpu));
    else if (diff_count(diff, VERDICT_UNCHANGED) < diff->functions.count)
        prose_put(out, 0,
                  arena_format(arena,
                               "Simulated by a replay on a model of %s, with %s. Nothing was run, "
                               "and both versions are taken to do the same job.",
                               diff->cpu, diff->terms));
    prose_put_skipped(out, diff->skipped.items, diff->skipped.count, true, "--format json");
}

void report_diff(Buffer *out, const Diff *diff, const char *format, bool colour)
{
    Arena arena = {0};
    if (strcmp(format, "json") == 0) {
        json_t *root = diff_to_json(diff);
        json_put(out, root, true);
        json_decref(root);
    } else {
        put_text(out, &arena, diff, colour);
    }
    arena_free(&arena);
}
