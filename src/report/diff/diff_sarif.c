/* A result for each function that got slower, on its dearest line. Where there is a verdict on the
 * whole run, it has none unless that is slower, so that a passing gate raises no alert. */
#include "report/diff/diff_view.h"

#include "base/files/file.h"
#include "records/json.h"
#include "report/diff/carried_words.h"
#include "report/findings/sarif_log.h"
#include "report/labels.h"

static json_t *describe_rule(void)
{
    const char *help =
        "The message names the lines that got dearer, and gives a fix for any new finding.";
    return json_pack("{ss so so s{ss ss} s{ss} s{s[s]}}", "id", "slower", "shortDescription",
                     sarif_message("A change made this code slower"), "fullDescription",
                     sarif_message("This function, or what it calls, takes more cycles than it did "
                                   "in the version that it was compared with."),
                     "help", "text", help, "markdown", help, "defaultConfiguration", "level",
                     "error", "properties", "tags", "performance");
}

static const char *describe(Arena *arena, const Diff *diff, const FunctionDiff *function)
{
    const char *name = label_of(arena, function->name, false);
    const char *text =
        function->change && function->verdict != VERDICT_SLOWER && function->before.is_known
            ? arena_format(arena, "With all that it calls, `%s` changed by %s of the run.", name,
                           diff_percent(arena, function->change->with_callees))
            : arena_format(arena, "`%s` is %s%s.", name, diff_outcome(function),
                           diff_size(arena, diff, function));
    if (diff->total)
        text =
            arena_format(arena, "%s is slower%s. %s",
                         diff->workload ? arena_format(arena, "`%s`", diff->workload) : "The run",
                         diff_size(arena, diff, diff->total), text);
    DiffFields fields = diff_fields(arena, diff, function);
    for (size_t i = 0; i < fields.count; i++)
        text = arena_format(arena, "%s\n%s: %s", text, fields.items[i].label, fields.items[i].text);
    return text;
}

static bool is_to_blame(const Diff *diff, const FunctionDiff *function)
{
    const RunChange *change = function->change;
    if (!change)
        return function->verdict == VERDICT_SLOWER;
    return change->is_named &&
           (function->verdict == VERDICT_SLOWER || change->code == CHANGE_ADDED ||
            (change->code == CHANGE_EDITED && change->with_callees >= diff->threshold));
}

/* A review tool can show only the checkout's own files. */
static bool is_in_checkout(Arena *arena, const FunctionDiff *function)
{
    const char *whole = function->line > 0 ? file_resolve(arena, function->file) : NULL;
    return whole && *file_from_here(arena, whole) != '/';
}

static void add_result(SarifLog *log, const Diff *diff, const FunctionDiff *function)
{
    const RunChange *change = function->change;
    int line = change && change->lines.count > 0 ? change->lines.items->line : function->line;
    sarif_add_result(log, 0, "error", describe(log->arena, diff, function),
                     (FunctionPlace){function->name, function->file, "", line});
}

/* If the blame lies outside the checkout, the function inside it that grew most stands in. */
static void add_results(SarifLog *log, const Diff *diff)
{
    const FunctionDiff *nearest = NULL;
    size_t added = 0;
    for (size_t i = 0; i < diff->functions.count; i++) {
        const FunctionDiff *function = &diff->functions.items[i];
        if (!is_in_checkout(log->arena, function))
            continue;
        if (is_to_blame(diff, function)) {
            add_result(log, diff, function);
            added++;
        }
        if (function->change &&
            function->change->with_callees > (nearest ? nearest->change->with_callees : 0))
            nearest = function;
    }
    if (added == 0 && nearest)
        add_result(log, diff, nearest);
    else if (added == 0 && diff->total)
        sarif_notify(log, arena_format(log->arena,
                                       "The run is slower%s, but no function of it has a line in "
                                       "this folder. Build with -g.",
                                       diff_size(log->arena, diff, diff->total)));
}

void report_diff_sarif(Buffer *out, Arena *arena, const Diffs *diffs)
{
    SarifLog log = sarif_begin(arena);
    json_array_append_new(log.rules, describe_rule());
    for (const Diff *diff = diffs->items; diff < diffs->items + diffs->count; diff++) {
        StringList warnings = diff_warnings(arena, diff);
        for (size_t i = 0; i < warnings.count; i++)
            sarif_notify(&log, warnings.items[i]);
        sarif_notify_skipped(&log, diff->skipped.items, diff->skipped.count);
        if (diff->carried)
            sarif_notify(&log, carried_summary(arena, diff->carried));
        if (!diff->total || diff->total->verdict == VERDICT_SLOWER)
            add_results(&log, diff);
    }
    sarif_finish(out, &log);
}
