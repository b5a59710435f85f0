#include "records/diff.h"

#include "records/json.h"

#include <math.h>

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"slower", "faster", "unclear", "unchanged"};
    return names[verdict];
}

void diff_warn(Arena *arena, Diff *diff, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    LIST_PUSH(arena, &diff->warnings, (DiffWarning){kind, message, true});
}

size_t diff_count(const Diff *diff, Verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->functions.count; i++)
        count += diff->functions.items[i].verdict == verdict && !diff->functions.items[i].is_minor;
    return count;
}

static bool has_verdict(const Diff *diff, Verdict verdict)
{
    return diff_count(diff, verdict) > 0 || (diff->total && diff->total->verdict == verdict);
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

static json_t *side_to_json(const DiffSide *side)
{
    if (!side->is_known)
        return json_null();
    Share stall =
        side->is_unreliable ? SHARE_NONE : shares_bottleneck(&side->shares, WORKLOAD_CLASS_ANY);
    return json_pack("{so so so}", "shares", json_shares(&side->shares), "bottleneck",
                     json_stall(stall), "cycles", figure(side->cycles));
}

static json_t *function_to_json(const FunctionDiff *function)
{
    json_t *object = json_pack(
        "{so so si so so ss so so so so so}", "file", json_text(function->file), "name",
        json_text(function->name), "line", function->line, "before",
        side_to_json(&function->before), "after", side_to_json(&function->after), "verdict",
        verdict_name(function->verdict), "speedup", figure(function->speedup), "friendly_speedup",
        figure(function->best_case_speedup), "reason", json_text(function->reason), "warning",
        json_text(function->warning), "assumes", json_text(function->assumes));
    if (function->old_file)
        json_object_set_new(object, "old_file", json_text(function->old_file));
    if (function->old_name)
        json_object_set_new(object, "old_name", json_text(function->old_name));
    if (function->is_minor)
        json_object_set_new(object, "minor", json_true());
    return object;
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
    if (diff->total)
        json_object_set_new(root, "total", function_to_json(diff->total));
    json_object_set_new(root, "functions", functions);
    json_object_set_new(root, "skipped", skipped_to_json(diff->skipped.items, diff->skipped.count));
    return root;
}
