#include "records/diff.h"

#include "records/json.h"

#include <math.h>

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"slower", "faster", "unclear", "unchanged"};
    return names[verdict];
}

DiffWarning *diff_warn(Arena *arena, Diff *diff, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    LIST_PUSH(arena, &diff->warnings, (DiffWarning){kind, message, true});
    return &diff->warnings.items[diff->warnings.count - 1];
}

size_t diff_count(const Diff *diff, Verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->functions.count; i++)
        count += diff->functions.items[i].verdict == verdict && !diff->functions.items[i].is_minor;
    return count;
}

double diff_rest(const Diff *diff)
{
    double rest = diff->total->change->effect.value;
    for (size_t i = 0; i < diff->functions.count; i++) {
        const RunChange *change = diff->functions.items[i].change;
        rest -= change->is_named ? change->effect.value : 0;
    }
    return rest;
}

static bool is_worse(const FunctionDiff *total, const FunctionDiff *other)
{
    static const int ranks[VERDICT_COUNT] = {[VERDICT_SLOWER] = 2, [VERDICT_UNCLEAR] = 1};
    return ranks[total->verdict] != ranks[other->verdict]
               ? ranks[total->verdict] > ranks[other->verdict]
               : total->change->effect.value > other->change->effect.value;
}

const Diff *diffs_worst(const Diffs *diffs)
{
    const Diff *worst = diffs->items;
    for (size_t i = 1; i < diffs->count; i++)
        worst = is_worse(diffs->items[i].total, worst->total) ? &diffs->items[i] : worst;
    return worst;
}

static bool has_verdict(const Diff *diff, Verdict verdict)
{
    return diff->total ? diff->total->verdict == verdict : diff_count(diff, verdict) > 0;
}

bool diff_passes(const Diff *diff, Verdict gate)
{
    return !diff->is_withheld && !has_verdict(diff, VERDICT_SLOWER) &&
           (gate == VERDICT_SLOWER ||
            (!has_verdict(diff, VERDICT_UNCLEAR) && diff->uncompared == 0));
}

static json_t *figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *side_to_json(const DiffSide *side, bool is_of_run)
{
    if (!side->is_known)
        return json_null();
    Share stall =
        side->is_unreliable ? SHARE_NONE : shares_bottleneck(&side->shares, WORKLOAD_CLASS_ANY);
    return json_pack("{so so so so* so*}", "shares", json_shares(&side->shares), "bottleneck",
                     json_stall(stall), "cycles", figure(side->cycles), "instructions",
                     is_of_run ? figure(side->instructions) : NULL, "weight",
                     is_of_run ? json_fraction(side->weight) : NULL);
}

/* To six decimals, so that many small ones still add up. */
static json_t *part(double value)
{
    return figure(round(value * 1e6) / 1e6 + 0.0);
}

static json_t *causes_to_json(const RunChange *change)
{
    json_t *stalls = json_object(), *lines = json_array();
    for (int stall = 0; stall < STALL_COUNT; stall++)
        json_object_set_new(stalls, stall == STALL_KERNEL ? "kernel" : share_key((Share)stall),
                            part(change->stalls[stall]));
    for (size_t i = 0; i < change->lines.count; i++) {
        const LineChange *line = &change->lines.items[i];
        json_array_append_new(lines,
                              json_pack("{si so}", "line", line->line, "value", part(line->part)));
    }
    return json_pack("{so so so so so so}", "cause", json_text(change->cause), "with_callees",
                     part(change->with_callees), "stalls", stalls, "lines", lines, "new_findings",
                     findings_to_json(&change->new_findings), "gone_findings",
                     findings_to_json(&change->gone_findings));
}

static const char *const code_names[] = {
#define X(constant, name) name,
    CODE_CHANGES(X)
#undef X
};

static json_t *change_to_json(const RunChange *change)
{
    json_t *object =
        json_pack("{so so so so ss sb}", "value", part(change->effect.value), "low",
                  part(change->effect.low), "high", part(change->effect.high), "luck",
                  part(change->luck), "code", code_names[change->code], "named", change->is_named);
    if (change->is_named)
        json_object_update_new(object, causes_to_json(change));
    return object;
}

static json_t *function_to_json(const FunctionDiff *function)
{
    json_t *object = json_pack(
        "{so so si so so ss so so so so so}", "file", json_text(function->file), "name",
        json_text(function->name), "line", function->line, "before",
        side_to_json(&function->before, function->change != NULL), "after",
        side_to_json(&function->after, function->change != NULL), "verdict",
        verdict_name(function->verdict), "speedup", figure(function->speedup), "friendly_speedup",
        figure(function->best_case_speedup), "reason", json_text(function->reason), "warning",
        json_text(function->warning), "assumes", json_text(function->assumes));
    if (function->old_file)
        json_object_set_new(object, "old_file", json_text(function->old_file));
    if (function->old_name)
        json_object_set_new(object, "old_name", json_text(function->old_name));
    if (function->change)
        json_object_set_new(object, "change", change_to_json(function->change));
    if (function->is_minor)
        json_object_set_new(object, "minor", json_true());
    return object;
}

static json_t *carried_to_json(const CarriedDiff *carried)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < carried->functions.count; i++) {
        const CarriedFunction *function = &carried->functions.items[i];
        json_array_append_new(functions,
                              json_pack("{so so si ss so so}", "file", json_text(function->file),
                                        "name", json_text(function->name), "line", function->line,
                                        "code", code_names[function->code], "before",
                                        part(function->before), "after", part(function->after)));
    }
    const Estimate *own = &carried->change;
    json_t *change = carried->has_change ? json_pack("{so so so}", "value", part(own->value), "low",
                                                     part(own->low), "high", part(own->high))
                                         : json_null();
    return json_pack("{ss so so ss so so so so}", "evidence", evidence_name(EVIDENCE_CARRIED),
                     "cpu", json_text(carried->cpu), "run", json_text(carried->command), "verdict",
                     verdict_name(carried->verdict), "reason", json_text(carried->reason),
                     "assumes", json_text(carried->assumes), "change", change, "functions",
                     functions);
}

static json_t *diff_warnings_to_json(const Diff *diff)
{
    json_t *array = json_array();
    for (size_t i = 0; i < diff->warnings.count; i++) {
        const DiffWarning *warning = &diff->warnings.items[i];
        json_array_append_new(array,
                              json_pack("{ss so sb}", "kind", warning->kind, "message",
                                        json_text(warning->message), "unfit", warning->is_unfit));
    }
    return array;
}

json_t *diff_to_json(const Diff *diff)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < diff->functions.count; i++)
        json_array_append_new(functions, function_to_json(&diff->functions.items[i]));
    json_t *root = json_pack("{si so ss ss*}", "schema", RESULT_SCHEMA, "cpu", json_text(diff->cpu),
                             "origin", origin_name(diff->origin), "what_if", diff->assumptions);
    json_object_set_new(root, "warnings", diff_warnings_to_json(diff));
    if (diff->workload)
        json_object_update_new(root,
                               json_pack("{so so so}", "run", json_text(diff->workload), "base",
                                         json_text(diff->base), "commit", json_text(diff->commit)));
    if (diff->total && diff->total->change)
        json_object_update_new(root,
                               json_pack("{so sb so}", "threshold", part(diff->threshold), "steady",
                                         diff->is_steady, "rest", part(diff_rest(diff))));
    if (diff->total)
        json_object_set_new(root, "total", function_to_json(diff->total));
    if (diff->carried)
        json_object_set_new(root, "carried", carried_to_json(diff->carried));
    json_object_set_new(root, "functions", functions);
    json_object_set_new(root, "skipped", skipped_to_json(diff->skipped.items, diff->skipped.count));
    return root;
}

json_t *diffs_to_json(const Diffs *diffs)
{
    json_t *root = diff_to_json(diffs_worst(diffs));
    if (!diffs->items->workload)
        return root;
    json_t *workloads = json_array();
    for (size_t i = 0; i < diffs->count; i++)
        json_array_append_new(workloads, diff_to_json(&diffs->items[i]));
    json_object_set_new(root, "workloads", workloads);
    return root;
}
