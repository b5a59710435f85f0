#include "report/findings/sarif.h"

#include "base/files/resource.h"
#include "base/text.h"
#include "records/json.h"
#include "report/findings/finding_text.h"
#include "report/findings/sarif_log.h"

enum { LARGEST_RULE_PAGE = 1 << 20 };

/* The rule's section of docs/rules.md, if that is installed. */
static json_t *help_of(Arena *arena, Rule rule, const char *description)
{
    Error ignored;
    Bytes page;
    const char *path =
        resource_find(arena, arena_format(arena, "rules/%s.md", rule_name(rule)), &ignored);
    if (!path || !text_read(arena, path, LARGEST_RULE_PAGE, TEXT_UTF8, &page, &ignored))
        return json_pack("{ss}", "text", description);
    return json_pack("{ss ss}", "text", page.bytes, "markdown", page.bytes);
}

static json_t *rule_of(Arena *arena, Rule rule)
{
    const char *description =
        arena_format(arena, "%s. In a Top-Down analysis, the time that this costs counts as %s.",
                     rule_summary(rule), rule_stall_title(rule));
    return json_pack("{ss so so so s{ss} s{s[ss]}}", "id", rule_name(rule), "shortDescription",
                     sarif_message(rule_summary(rule)), "fullDescription",
                     sarif_message(description), "help", help_of(arena, rule, description),
                     "defaultConfiguration", "level", "note", "properties", "tags", "performance",
                     rule_stall_key(rule));
}

static void add_finding(SarifLog *log, const FunctionResult *function, const Finding *finding)
{
    const char *text = arena_format(
        log->arena, "%s: %s. Fix: %s. Estimated gain: %s. Evidence: %s. Assumes: %s.",
        rule_stall_title(finding->rule), finding->message, finding->fix,
        finding_gain(log->arena, finding), evidence_name(finding->evidence), finding->assumes);
    FunctionPlace place = {function->name, finding->file ? finding->file : function->file, "",
                           finding->line};
    json_object_update_new(
        sarif_add_result(log, finding->rule, "note", text, place),
        json_pack("{so* s{ss}}", "rank",
                  finding_is_from_run(finding) ? json_fraction(100 * finding->saved) : NULL,
                  "properties", "evidence", evidence_name(finding->evidence)));
}

void report_sarif(Buffer *out, const Result *result, const StringList *warnings)
{
    Arena arena = {0};
    SarifLog log = sarif_begin(&arena);
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(log.rules, rule_of(&arena, rule));
    RankedFindings ranked = findings_rank(&arena, result);
    for (size_t i = 0; i < ranked.count; i++)
        add_finding(&log, ranked.items[i].function, ranked.items[i].finding);
    for (size_t i = 0; i < warnings->count; i++)
        sarif_notify(&log, warnings->items[i]);
    sarif_notify_skipped(&log, result->skipped.items, result->skipped.count);
    sarif_finish(out, &log);
    arena_free(&arena);
}
