#include "report/diff/diff_words.h"

#include "base/files/file.h"
#include "base/number_text.h"
#include "report/labels.h"
#include "report/prose.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 12, SHORT_COMMIT = 10 };

const char *diff_percent(Arena *arena, double part)
{
    double percent = round(1000 * part) / 10;
    return percent == 0 ? "0.0%" : arena_format(arena, "%+.*f%%", fabs(percent) < 100, percent);
}

const char *diff_size(Arena *arena, const Diff *diff, const FunctionDiff *function)
{
    const RunChange *change = function->change;
    if (change && function == diff->total)
        return arena_format(
            arena, ", %s cycles (%s to %s)", diff_percent(arena, change->effect.value),
            diff_percent(arena, change->effect.low), diff_percent(arena, change->effect.high));
    if (change)
        return arena_format(arena, ", %s of the run", diff_percent(arena, change->effect.value));
    if (function->verdict >= VERDICT_UNCLEAR)
        return "";
    return arena_format(arena, ", by %s",
                        ratio_text(arena, fmax(function->speedup, 1 / function->speedup)));
}

const char *diff_outcome(const FunctionDiff *function)
{
    CodeChange code = function->change ? function->change->code : CHANGE_UNKNOWN;
    return code == CHANGE_ADDED     ? "new"
           : code == CHANGE_REMOVED ? "gone"
                                    : verdict_name(function->verdict);
}

const char *diff_place(Arena *arena, const FunctionDiff *function)
{
    const char *file = *function->file == '/' && function->change
                           ? file_from_here(arena, function->file)
                           : function->file;
    return function->line > 0 ? arena_format(arena, "%s:%d", file, function->line) : file;
}

/* ---- Fields ---- */

static void add_field(Arena *arena, DiffFields *fields, const char *label, const char *text)
{
    if (text && *text)
        LIST_PUSH(arena, fields, (DiffField){label, text});
}

static const char *append(Arena *arena, const char *list, const char *item)
{
    return arena_format(arena, "%s%s%s", list, *list ? ", " : "", item);
}

static const char *counts_text(Arena *arena, double old, double new, const char *unit)
{
    if (isnan(old) || isnan(new))
        return NULL;
    const char *ratio =
        new > 2 * old ? ratio_text(arena, new / old) : diff_percent(arena, new / old - 1);
    return arena_format(arena, "%s to %s %s%s", text_count(arena, old), text_count(arena, new),
                        unit, old > 0 && new > 0 ? arena_format(arena, " (%s)", ratio) : "");
}

/* Those that moved by a fifth as much as the one that moved most, which comes first. */
static const char *stalls_text(Arena *arena, const RunChange *change)
{
    const char *text = "";
    bool is_listed[STALL_COUNT] = {0};
    for (double least = 0.0005;;) {
        int next = -1;
        for (int i = 0; i < STALL_COUNT; i++)
            if (!is_listed[i] &&
                fabs(change->stalls[i]) >= (next < 0 ? least : fabs(change->stalls[next])))
                next = i;
        if (next < 0)
            return text;
        is_listed[next] = true;
        least = fmax(least, fabs(change->stalls[next]) / 5);
        text = append(arena, text,
                      arena_format(arena, "%s %s", diff_percent(arena, change->stalls[next]),
                                   next == STALL_KERNEL ? "Kernel" : share_title((Share)next)));
    }
}

static const char *lines_text(Arena *arena, const RunChange *change)
{
    const char *text = "";
    for (size_t i = 0; i < change->lines.count; i++) {
        const LineChange *line = &change->lines.items[i];
        text = append(
            arena, text,
            arena_format(arena, "%s on line %d", diff_percent(arena, line->part), line->line));
    }
    return text;
}

static void add_findings(Arena *arena, DiffFields *fields, const Findings *findings, bool are_new)
{
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        add_field(arena, fields, "finding",
                  are_new ? arena_format(arena, "new on line %d: %s: %s", finding->line,
                                         rule_name(finding->rule), finding->message)
                          : arena_format(arena, "gone: %s", rule_name(finding->rule)));
        add_field(arena, fields, "fix", are_new ? finding->fix : NULL);
    }
}

static void add_change(Arena *arena, const FunctionDiff *function, bool is_total,
                       DiffFields *fields)
{
    const RunChange *change = function->change;
    const DiffSide *old = &function->before, *new = &function->after;
    add_field(arena, fields, "because", change->cause);
    if (function->reason && old->is_known && new->is_known)
        add_field(arena, fields, "doubt", function->reason);
    add_field(arena, fields, "weight",
              is_total ? counts_text(arena, old->cycles, new->cycles, "cycles")
                       : arena_format(arena, "%.1f%% of the old run, and %.1f%% of the new",
                                      100 * old->weight, 100 * new->weight));
    add_field(arena, fields, "work",
              counts_text(arena, old->instructions, new->instructions, "instructions"));
    if (function->verdict != VERDICT_UNCHANGED)
        add_field(arena, fields, "stalls", stalls_text(arena, change));
    if (change->code == CHANGE_EDITED && fabs(change->with_callees - change->effect.value) >= 0.01)
        add_field(arena, fields, "callees",
                  arena_format(arena, "%s of the run, with all that it calls",
                               diff_percent(arena, change->with_callees)));
    add_field(arena, fields, "lines", lines_text(arena, change));
    add_findings(arena, fields, &change->new_findings, true);
    add_findings(arena, fields, &change->gone_findings, false);
}

/* If the short names are alike, its parameters or types changed, which matters only in an edit. */
static const char *old_label(Arena *arena, const FunctionDiff *function)
{
    const char *label = label_of(arena, function->old_name, false);
    if (strcmp(label, label_of(arena, function->name, false)) == 0)
        label = function->change->code == CHANGE_EDITED ? function->old_name : NULL;
    return label ? arena_format(arena, "`%s`", label) : NULL;
}

DiffFields diff_fields(Arena *arena, const Diff *diff, const FunctionDiff *function)
{
    DiffFields fields = {0};
    if (function->change && function->old_name)
        add_field(arena, &fields, "was", old_label(arena, function));
    else if (function->old_name || function->old_file)
        add_field(arena, &fields, "was",
                  arena_format(arena, "%s (%s)",
                               function->old_name ? function->old_name : function->name,
                               function->old_file ? function->old_file : function->file));
    if (function->change) {
        add_change(arena, function, function == diff->total, &fields);
        return fields;
    }
    add_field(arena, &fields, "because", function->reason);
    if (function->before.is_known)
        add_field(arena, &fields, "before", prose_shares(arena, &function->before.shares));
    if (function->after.is_known)
        add_field(arena, &fields, "after", prose_shares(arena, &function->after.shares));
    add_field(arena, &fields, "assumes", function->assumes);
    add_field(arena, &fields, "warning", function->warning);
    return fields;
}

/* ---- The whole ---- */

/* Edited functions come first, but must leave room for the others. */
static void choose_named(Arena *arena, const Diff *diff, DiffRows *rows)
{
    size_t others = 0;
    for (size_t i = 0; i < diff->functions.count; i++) {
        const RunChange *change = diff->functions.items[i].change;
        others += change && change->is_named && change->code != CHANGE_EDITED;
    }
    size_t most_edited = MOST_ROWS - (others < MOST_ROWS / 2 ? others : MOST_ROWS / 2);
    for (size_t i = 0; i < diff->functions.count; i++) {
        const RunChange *change = diff->functions.items[i].change;
        if (change && change->is_named &&
            rows->count < (change->code == CHANGE_EDITED ? most_edited : MOST_ROWS))
            LIST_PUSH(arena, rows, (DiffRow){&diff->functions.items[i]});
    }
}

DiffRows diff_rows(Arena *arena, const Diff *diff, bool full_names)
{
    DiffRows rows = {0};
    choose_named(arena, diff, &rows);
    for (Verdict verdict = 0; verdict < VERDICT_UNCHANGED && !diff->is_withheld; verdict++)
        for (size_t i = 0; i < diff->functions.count; i++)
            if (!diff->functions.items[i].change && diff->functions.items[i].verdict == verdict)
                LIST_PUSH(arena, &rows, (DiffRow){&diff->functions.items[i]});
    /* Each function's file and line are given anyway, so they do not tell names apart here. */
    FunctionPlace *places = ARENA_NEW(arena, FunctionPlace, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const FunctionDiff *function = rows.items[i].function;
        places[i] = (FunctionPlace){function->name, "",
                                    function->object && !*function->file ? function->object : ""};
    }
    const char **labels = labels_make(arena, places, rows.count, full_names);
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i].label = labels[i];
    return rows;
}

const char *diff_counts(Arena *arena, const Diff *diff)
{
    const char *text = "";
    size_t minor = diff->functions.count;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        text =
            append(arena, text,
                   arena_format(arena, "%zu %s", diff_count(diff, verdict), verdict_name(verdict)));
        minor -= diff_count(diff, verdict);
    }
    if (minor > 0)
        text = append(arena, text, arena_format(arena, "%zu too small to judge", minor));
    return diff->uncompared > 0 ? arena_format(arena, "%s; %zu file(s) could not be compared", text,
                                               diff->uncompared)
                                : text;
}

const char *diff_remainder(Arena *arena, const Diff *diff, const DiffRows *rows)
{
    if (!diff->total)
        return arena_format(arena, "%s.", diff_counts(arena, diff));
    const RunChange *whole = diff->total->change;
    double rest = whole->effect.value;
    for (size_t i = 0; i < rows->count; i++)
        rest -= rows->items[i].function->change->effect.value;
    return arena_format(arena, "%s%s",
                        rows->count > 0 ? arena_format(arena, "All other code: %s of the run.",
                                                       diff_percent(arena, rest))
                                        : "No function stands out.",
                        fabs(whole->luck) < 0.0005
                            ? ""
                            : arena_format(arena,
                                           " Another %s is in code that did not change, and is put "
                                           "down to luck: where it lies, and what was sampled.",
                                           diff_percent(arena, whole->luck)));
}

static const char *runs_method(Arena *arena, const Diff *diff)
{
    const char *sides = diff->workload ? arena_format(arena, "the working tree and `%s` (%.*s)",
                                                      diff->base, SHORT_COMMIT, diff->commit)
                                       : "two runs";
    const char *text =
        arena_format(arena, "From the %s cycles of %s on %s%s.", origin_name(diff->origin), sides,
                     diff->cpu, diff->is_steady ? ", over several placements of the code" : "");
    if (!diff->total)
        return text;
    bool could_be_surer =
        diff->origin == ORIGIN_SIMULATED && diff->total->verdict == VERDICT_UNCLEAR;
    return arena_format(arena, "%s The threshold is %g%%. The range covers noise, and not %s.%s",
                        text, 100 * diff->threshold,
                        diff->origin == ORIGIN_SIMULATED ? "the model's error" : "a busy machine",
                        !could_be_surer   ? ""
                        : diff->is_steady ? " Measuring with `--density 4` narrows it."
                                          : " Measuring with `--steady` narrows it.");
}

const char *diff_method(Arena *arena, const Diff *diff)
{
    if (!diff->assumptions)
        return runs_method(arena, diff);
    if (diff_count(diff, VERDICT_UNCHANGED) == diff->functions.count)
        return NULL;
    return arena_format(
        arena,
        "From a what-if replay on a model of %s, with %s. Nothing was run, and both "
        "versions are taken to do the same job.",
        diff->cpu, diff->assumptions);
}

StringList diff_warnings(Arena *arena, const Diff *diff)
{
    StringList texts = {0}, kinds = {0};
    const char *options = "";
    for (size_t i = 0; i < diff->warnings.count; i++) {
        const DiffWarning *warning = &diff->warnings.items[i];
        LIST_PUSH(arena, &texts,
                  arena_format(arena, "%s: %s", warning->is_unfit ? "Warning" : "Note",
                               warning->message));
        if (warning->is_unfit && !warning_is_accepted(warning->kind, &kinds)) {
            LIST_PUSH(arena, &kinds, warning->kind);
            options = arena_format(arena, "%s --accept %s", options, warning->kind);
        }
    }
    if (diff->is_withheld)
        LIST_PUSH(arena, &texts,
                  arena_format(arena,
                               "So there is no verdict. To compare them all the same, add%s.",
                               options));
    return texts;
}
