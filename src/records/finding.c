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

Rule rule_find(const char *name)
{
    Rule rule = 0;
    while (rule < RULE_COUNT && strcmp(rules[rule].name, name) != 0)
        rule++;
    return rule;
}

static double likely_saving(const Finding *finding)
{
    return finding->saved * (rule_stall(finding->rule) == SHARE_BAD_SPECULATION ? 0.7 : 1);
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
        json_array_append_new(
            array, json_pack("{ss si ss so so so s{sf sf}}", "rule", rule_name(finding->rule),
                             "line", finding->line, "stall", share_key(rule_stall(finding->rule)),
                             "message", json_text(finding->message), "fix", json_text(finding->fix),
                             "assumes", json_text(finding->assumes), "gain", "low",
                             round(10 * finding->low_gain) / 10, "high",
                             round(10 * finding->high_gain) / 10));
    }
    return array;
}

const char *ratio_text(Arena *arena, double ratio)
{
    return ratio > 100 ? "over 100x" : arena_format(arena, "%.*fx", ratio < 9.95, ratio);
}

const char *finding_gain(Arena *arena, const Finding *finding)
{
    const char *low = ratio_text(arena, finding->low_gain),
               *high = ratio_text(arena, finding->high_gain);
    if (strcmp(low, high) == 0)
        return finding->high_gain > 100 ? high : arena_format(arena, "about %s", high);
    return arena_format(arena, "%s to %s", low, high);
}
