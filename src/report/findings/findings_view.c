#include "report/findings/findings_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/findings/finding_text.h"
#include "report/prose.h"

#include <string.h>

enum { QUOTED_LINES = 3, FEW_FUNCTIONS = 8 };

static void put_function(FindingsPage *page, const FunctionResult *function)
{
    page_put_bold(page, function->name);
    buffer_format(page->out, " (%s:%d)\n  %s: %s\n", text_printable(page->arena, function->file),
                  function->line, origin_name(function->origin),
                  prose_shares(page->arena, &function->shares));
    if (function->measured)
        buffer_format(page->out, "  in the %ssaved run (%s), %.1f%% of it: %s\n",
                      function->measured->is_unfit ? "unfit " : "",
                      origin_name(function->measured->origin), 100 * function->measured->weight,
                      prose_shares(page->arena, &function->measured->shares));
    if (function->limit)
        prose_put(page->out, 4,
                  arena_format(page->arena, "  in that run it was limited by %s", function->limit));
    if (function->note)
        buffer_format(page->out, "  %s\n", function->note);
    if (function->findings.count == 0 && function->assumes && *function->assumes)
        prose_put(page->out, 4, arena_format(page->arena, "  assumes %s", function->assumes));
    for (size_t i = 0; i < function->findings.count; i++)
        page_put_finding(page, function, &function->findings.items[i],
                         function->findings.items[i].line);
    for (size_t i = 0;
         function->findings.count == 0 && i < function->lines.count && i < QUOTED_LINES; i++) {
        const LineResult *line = &function->lines.items[i];
        if (i == 0)
            buffer_format(page->out, "  %s:\n",
                          function->assumes ? "the costliest lines"
                                            : "the lines that are likely to lose most");
        buffer_format(page->out, "%7.0f%% %5d | %s\n", 100 * line->weight, line->line,
                      page_quote(page, function->file, line->line));
    }
    buffer_put_char(page->out, '\n');
}

StringList findings_notes(Arena *arena, const Result *result)
{
    size_t findings = 0, replayed = 0, from_run = 0, idle = 0, count = result->functions.count;
    for (size_t i = 0; i < count; i++) {
        findings += result->functions.items[i].findings.count;
        replayed += result->functions.items[i].assumes != NULL;
        from_run += result->functions.items[i].saved && !result->functions.items[i].saved->is_idle;
        idle += result->functions.items[i].saved && result->functions.items[i].saved->is_idle;
    }
    StringList notes = {0};
    LIST_PUSH(arena, &notes,
              arena_format(arena, "%zu finding%s in %zu function%s. Nothing was run.", findings,
                           findings == 1 ? "" : "s", count, count == 1 ? "" : "s"));
    if (from_run + idle > 0)
        LIST_PUSH(arena, &notes,
                  arena_format(
                      arena, "The saved run gives the findings of %zu%s.", from_run,
                      idle > 0
                          ? arena_format(arena, ", and rules out %zu that hardly ran in it", idle)
                          : ""));
    if (replayed > 0)
        LIST_PUSH(
            arena, &notes,
            arena_format(
                arena,
                "What-if figures are of a replay on a model of %s, with %s. An assumed gain ranges "
                "from that case to the one "
                "with data in cache and predictable branches. `--assume` sets what you know.",
                result->what_if_cpu, result->what_if_assumptions));
    if (replayed < count)
        LIST_PUSH(arena, &notes,
                  arena_format(arena,
                               "Predicted figures are from source alone, for -%s on %s. Only "
                               "compiled functions with loops are replayed.",
                               result->level, result->cpu));
    return notes;
}

void report_findings(Buffer *out, const Result *result, bool lists_all, bool colour)
{
    Arena arena = {0};
    FindingsPage page = {out, &arena, {&arena}, colour};
    size_t hidden = 0;
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        bool is_idle = function->saved && function->saved->is_idle;
        bool is_shown = function->findings.count > 0 || function->limit || lists_all ||
                        (!is_idle && ((function->note && !function->assumes) ||
                                      result->functions.count <= FEW_FUNCTIONS));
        hidden += !is_shown;
        if (is_shown)
            put_function(&page, function);
    }
    StringList notes = findings_notes(&arena, result);
    for (size_t i = 0; i < notes.count; i++)
        prose_put(out, 0, notes.items[i]);
    if (hidden > 0)
        buffer_format(out, "`--all` shows the %zu with no finding.\n", hidden);
    prose_put_skipped(out, result->skipped.items, result->skipped.count, true, "--format json");
    arena_free(&arena);
}

void report_rules(Buffer *out, const char *format)
{
    json_t *rules = json_array(),
           *root = json_pack("{si so}", "schema", RESULT_SCHEMA, "rules", rules);
    bool is_json = strcmp(format, "json") == 0;
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        json_array_append_new(rules,
                              json_pack("{ss ss ss}", "rule", rule_name(rule), "stall",
                                        rule_stall_key(rule), "summary", rule_summary(rule)));
        if (!is_json)
            buffer_format(out, "%-21s %-16s %s\n", rule_name(rule), rule_stall_title(rule),
                          rule_summary(rule));
    }
    if (is_json)
        json_put(out, root, true);
    json_decref(root);
}
