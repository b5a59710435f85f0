#include "records/finding.h"

#include "records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    Share stall;
} rules[RULE_COUNT] = {
#define X(constant, name, stall, summary) {name, summary, SHARE_##stall},
    RULES(X)
#undef X
};

const char *rule_name(Rule rule)
{
    return rules[rule].name;
}

const char *rule_summary(Rule rule)
{
    return rules[rule].summary;
}

Share rule_stall(Rule rule)
{
    return rules[rule].stall;
}

const char *rule_stall_key(Rule rule)
{
    return rule_stall(rule) == SHARE_NONE ? "kernel" : share_key(rule_stall(rule));
}

const char *rule_stall_title(Rule rule)
{
    return rule_stall(rule) == SHARE_NONE ? "Kernel" : share_title(rule_stall(rule));
}

const char *evidence_name(Evidence evidence)
{
    static const char *const names[] = {"assumed", "predicted", "carried", "observed"};
    return names[evidence];
}

Rule rule_find(const char *name)
{
    Rule rule = 0;
    while (rule < RULE_COUNT && strcmp(rules[rule].name, name) != 0)
        rule++;
    return rule;
}

/* They are rounded as they are stored, so that a saved run ranks its findings the same. */
static void set_gains(Finding *finding, double low, double high)
{
    finding->low_gain = fraction_as_stored(low);
    finding->high_gain = fraction_as_stored(high);
    finding->saved = sqrt((1 - 1 / finding->low_gain) * (1 - 1 / finding->high_gain));
}

void finding_set_savings(Finding *finding, double low, double high)
{
    set_gains(finding, 1 / (1 - low), 1 / (1 - high));
}

Finding finding_copy(Arena *arena, const Finding *finding)
{
    Finding copy = *finding;
    copy.message = arena_string(arena, finding->message);
    copy.fix = arena_string(arena, finding->fix);
    copy.assumes = arena_string(arena, finding->assumes);
    copy.file = finding->file ? arena_string(arena, finding->file) : NULL;
    return copy;
}

static double likely_saving(const Finding *finding)
{
    bool is_doubted =
        !finding_is_from_run(finding) && rule_stall(finding->rule) == SHARE_BAD_SPECULATION;
    return finding->saved * (is_doubted ? 0.7 : 1);
}

static int by_falling_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    if (likely_saving(a) != likely_saving(b))
        return likely_saving(a) < likely_saving(b) ? 1 : -1;
    return a->line != b->line ? a->line - b->line : (int)a->rule - (int)b->rule;
}

void findings_sort(Findings *findings)
{
    if (findings->count > 1)
        qsort(findings->items, findings->count, sizeof(Finding), by_falling_cost);
}

json_t *findings_to_json(const Findings *findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        double parts = finding_is_from_run(finding) ? STORED_PARTS : 10;
        json_t *gain = json_pack("{sf sf}", "low", round(parts * finding->low_gain) / parts, "high",
                                 round(parts * finding->high_gain) / parts);
        json_array_append_new(
            array, json_pack("{ss si so* ss so so so ss so sO* so*}", "rule",
                             rule_name(finding->rule), "line", finding->line, "file",
                             finding->file ? json_text(finding->file) : NULL, "stall",
                             rule_stall_key(finding->rule), "message", json_text(finding->message),
                             "fix", json_text(finding->fix), "assumes", json_text(finding->assumes),
                             "evidence", evidence_name(finding->evidence), "gain", gain,
                             "program_gain", finding_is_from_run(finding) ? gain : NULL, "anchor",
                             json_hash(finding->anchor)));
    }
    return array;
}

bool findings_from_json(Arena *arena, json_t *array, Findings *findings)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        Finding finding = {.evidence = EVIDENCE_OBSERVED};
        const char *rule, *anchor = "";
        double low, high;
        if (json_unpack(json_array_get(array, i), "{ss si s?s ss ss ss s{sF sF} s?s}", "rule",
                        &rule, "line", &finding.line, "file", &finding.file, "message",
                        &finding.message, "fix", &finding.fix, "assumes", &finding.assumes,
                        "program_gain", "low", &low, "high", &high, "anchor", &anchor) != 0 ||
            (finding.rule = rule_find(rule)) == RULE_COUNT || finding.line < 1 ||
            !(1 <= low && low <= high && high <= 1e6))
            return false;
        finding.anchor = strtoull(anchor, NULL, 16);
        set_gains(&finding, low, high);
        LIST_PUSH(arena, findings, finding_copy(arena, &finding));
    }
    return !array || json_is_array(array);
}

const char *ratio_text(Arena *arena, double ratio)
{
    return ratio > 100 ? "over 100x"
                       : arena_format(arena, "%.*fx", (ratio < 9.95) + (ratio < 1.995), ratio);
}

static const char *percent_faster(Arena *arena, double ratio)
{
    return arena_format(arena, "%.*f%%", ratio < 1.0995, 100 * (ratio - 1));
}

const char *finding_gain(Arena *arena, const Finding *finding)
{
    if (finding_is_from_run(finding)) {
        const char *(*text)(Arena *, double) = finding->high_gain < 2 ? percent_faster : ratio_text;
        return arena_format(arena, "%s to %s faster, for the whole run",
                            text(arena, finding->low_gain), text(arena, finding->high_gain));
    }
    const char *low = ratio_text(arena, finding->low_gain),
               *high = ratio_text(arena, finding->high_gain);
    if (strcmp(low, high) == 0)
        return arena_format(arena, "%s%s, for that loop", finding->high_gain > 100 ? "" : "about ",
                            high);
    return arena_format(arena, "%s to %s, for that loop", low, high);
}
