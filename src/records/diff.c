#include "records/diff.h"

#include "records/json.h"

#include <math.h>

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"slower", "faster", "unclear", "unchanged"};
    return names[verdict];
}

size_t diff_count(const Diff *diff, Verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->functions.count; i++)
        count += diff->functions.items[i].verdict == verdict;
    return count;
}

static json_t *figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *side_to_json(const DiffSide *side)
{
    if (!side->is_known)
        return json_null();
    return json_pack("{so so so}", "shares", json_shares(&side->shares), "bottleneck",
                     json_stall(shares_bottleneck(&side->shares, REGIME_ANY)), "cycles",
                     figure(side->cycles));
}

static json_t *function_to_json(const FunctionDiff *function)
{
    return json_pack(
        "{so so si so so ss so so so so so}", "file", json_text(function->file), "name",
        json_text(function->name), "line", function->line, "before",
        side_to_json(&function->before), "after", side_to_json(&function->after), "verdict",
        verdict_name(function->verdict), "speedup", figure(function->speedup), "friendly_speedup",
        figure(function->friendly_speedup), "reason", json_text(function->reason), "warning",
        json_text(function->warning), "assumes", json_text(function->assumes));
}

json_t *diff_to_json(const Diff *diff)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < diff->functions.count; i++)
        json_array_append_new(functions, function_to_json(&diff->functions.items[i]));
    json_t *root = json_pack("{si so ss ss*}", "schema", RESULT_SCHEMA, "cpu", json_text(diff->cpu),
                             "origin", origin_name(diff->origin), "what_if", diff->terms);
    if (diff->total)
        json_object_set_new(root, "total", function_to_json(diff->total));
    json_object_set_new(root, "functions", functions);
    json_object_set_new(root, "skipped", skipped_to_json(diff->skipped.items, diff->skipped.count));
    return root;
}
