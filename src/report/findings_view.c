#include "report/findings_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/prose.h"
#include "report/sources.h"

#include <string.h>

enum { QUOTED_LINES = 3, QUOTE_WIDTH = 76, LABEL_WIDTH = 13, FEW_FUNCTIONS = 8 };

typedef struct {
    Buffer *out;
    Arena *arena;
    Sources sources;
    bool colour;
} Page;

static void put_bold(const Page *page, const char *text)
{
    buffer_format(page->out, "%s%s%s", page->colour ? BOLD : "", text_printable(page->arena, text),
                  page->colour ? PLAIN : "");
}

static const char *quote(Page *page, const FunctionResult *function, int line)
{
    const char *text = sources_line(&page->sources, function->file, line);
    return prose_quote(page->arena, text ? text + strspn(text, " \t") : "", QUOTE_WIDTH);
}

static void put_field(const Page *page, const char *label, const char *text)
{
    prose_put(page->out, LABEL_WIDTH,
              arena_format(page->arena, "    %-*s%s", LABEL_WIDTH - 4, label, text));
}

static void put_finding(Page *page, const FunctionResult *function, const Finding *finding)
{
    buffer_put(page->out, "\n  ");
    put_bold(page, arena_format(page->arena, "%s:%d: %s", function->file, finding->line,
                                rule_name(finding->rule)));
    buffer_format(page->out, " (%s)\n", share_title(rule_stall(finding->rule)));
    if (*quote(page, function, finding->line))
        buffer_format(page->out, "%*d | %s\n", LABEL_WIDTH - 3, finding->line,
                      quote(page, function, finding->line));
    put_field(page, "why", finding->message);
    put_field(page, "fix", finding->fix);
    put_field(page, "gain",
              arena_format(page->arena, "%s, for that loop", finding_gain(page->arena, finding)));
    put_field(page, "assumes", finding->assumes);
}

static void put_function(Page *page, const FunctionResult *function)
{
    put_bold(page, function->name);
    buffer_format(page->out, " (%s:%d)\n  %s: %s\n", text_printable(page->arena, function->file),
                  function->line, origin_name(function->origin),
                  prose_shares(page->arena, &function->shares));
    if (function->measured)
        buffer_format(page->out, "  in the %ssaved run (%s), %.1f%% of it: %s\n",
                      function->measured->is_unfit ? "unfit " : "",
                      origin_name(function->measured->origin), 100 * function->measured->weight,
                      prose_shares(page->arena, &function->measured->shares));
    if (function->note)
        buffer_format(page->out, "  %s\n", function->note);
    if (function->findings.count == 0 && function->assumes && *function->assumes)
        prose_put(page->out, 4, arena_format(page->arena, "  assumes %s", function->assumes));
    for (size_t i = 0; i < function->findings.count; i++)
        put_finding(page, function, &function->findings.items[i]);
    for (size_t i = 0;
         function->findings.count == 0 && i < function->lines.count && i < QUOTED_LINES; i++) {
        const LineResult *line = &function->lines.items[i];
        if (i == 0)
            buffer_format(page->out, "  %s:\n",
                          function->assumes ? "the costliest lines"
                                            : "the lines that are likely to lose most");
        buffer_format(page->out, "%7.0f%% %5d | %s\n", 100 * line->weight, line->line,
                      quote(page, function, line->line));
    }
    buffer_put_char(page->out, '\n');
}

StringList findings_notes(Arena *arena, const Result *result)
{
    size_t findings = 0, replayed = 0, count = result->functions.count;
    for (size_t i = 0; i < count; i++) {
        findings += result->functions.items[i].findings.count;
        replayed += result->functions.items[i].assumes != NULL;
    }
    StringList notes = {0};
    LIST_PUSH(arena, &notes,
              arena_format(arena, "%zu finding%s in %zu function%s. Nothing was run.", findings,
                           findings == 1 ? "" : "s", count, count == 1 ? "" : "s"));
    if (replayed > 0)
        LIST_PUSH(arena, &notes,
                  arena_format(
                      arena,
                      "Simulated figures are of a replay on a model of %s, with %s. A gain ranges "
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
    Page page = {out, &arena, {&arena}, colour};
    size_t hidden = 0;
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        bool is_shown = function->findings.count > 0 || (function->note && !function->assumes) ||
                        lists_all || result->functions.count <= FEW_FUNCTIONS;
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
        json_array_append_new(rules, json_pack("{ss ss ss}", "rule", rule_name(rule), "stall",
                                               share_key(rule_stall(rule)), "summary",
                                               rule_summary(rule)));
        if (!is_json)
            buffer_format(out, "%-21s %-16s %s\n", rule_name(rule), share_title(rule_stall(rule)),
                          rule_summary(rule));
    }
    if (is_json)
        json_put(out, root, true);
    json_decref(root);
}
