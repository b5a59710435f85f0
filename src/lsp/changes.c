#include "lsp/changes.h"

#include "diff/static_diff.h"
#include "report/prose.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const DocumentContext *context;
    const Assumptions *assumptions;
    const FileVersion *old, *new;
} Comparison;

/* False unless both have machine code of that name. */
static bool replay_both(const Comparison *comparison, const char *name, FunctionDiff *diff)
{
    const FileVersion *files[] = {comparison->old, comparison->new};
    FunctionVersion versions[2];
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const CompiledUnit *unit = &files[i]->unit;
        versions[i] = (FunctionVersion){unit->compiled.code};
        if (!files[i]->is_compiled ||
            !(versions[i].function = object_function(&unit->object, name)))
            return false;
    }
    *diff = (FunctionDiff){"", name};
    static_diff_compare(comparison->arena, comparison->assumptions, versions[0], versions[1], diff,
                        &(StringList){0});
    return true;
}

static const char *clause(Arena *arena, const char *opening, const char *text)
{
    return text && *text ? arena_format(arena, " %s %s.", opening, text) : "";
}

static ChangeSummary describe_verdict(const Comparison *comparison, const FunctionDiff *diff)
{
    Arena *arena = comparison->arena;
    if (diff->verdict == VERDICT_UNCHANGED)
        return (ChangeSummary){NULL, "Its machine code is as in the last commit."};
    const char *brief = "changed since commit",
               *head = "Changed since the last commit, to no clear effect";
    if (diff->verdict != VERDICT_UNCLEAR) {
        const char *ratio =
            arena_format(arena, "%s %s", ratio_text(arena, fmax(diff->speedup, 1 / diff->speedup)),
                         verdict_name(diff->verdict));
        brief = arena_format(arena, "%s since commit (what-if)", ratio);
        head = arena_format(arena, "%s than in the last commit", ratio);
    }
    return (ChangeSummary){
        brief,
        arena_format(
            arena, "%s, in a what-if replay with %s.%s%s%s%s%s", head,
            assumptions_describe(comparison->assumptions), clause(arena, "Why:", diff->reason),
            clause(arena, "Before:",
                   diff->before.is_known ? prose_shares(arena, &diff->before.shares) : ""),
            clause(arena,
                   "After:", diff->after.is_known ? prose_shares(arena, &diff->after.shares) : ""),
            clause(arena, "It assumes", diff->assumes), clause(arena, "Warning:", diff->warning))};
}

static const char *predicted_shares(const Comparison *comparison, Source *source, size_t index)
{
    FunctionResult function = result_for("", source_function(source, index));
    return forecast_source(comparison->arena, comparison->context, source, index, &function,
                           &(Error){0})
               ? prose_shares(comparison->arena, &function.shares)
               : NULL;
}

static ChangeSummary describe(const Comparison *comparison, size_t then, size_t now)
{
    Arena *arena = comparison->arena;
    Source *old = comparison->old->source, *new = comparison->new->source;
    FunctionDiff diff;
    bool is_same = source_function(old, then)->hash == source_function(new, now)->hash;
    if (replay_both(comparison, source_function(new, now)->name, &diff)) {
        ChangeSummary change = describe_verdict(comparison, &diff);
        if (is_same && diff.verdict == VERDICT_UNCLEAR) /* as when only __LINE__ has moved */
            change.brief = NULL;
        return change;
    }
    if (is_same)
        return (ChangeSummary){NULL, "Its own text is as in the last commit."};
    return (ChangeSummary){
        "changed since commit",
        arena_format(
            arena, "Changed since the last commit. Its speed is not compared, since %s.%s%s",
            comparison->old->is_compiled ? "it is inlined or left out: see its callers"
                                         : "not both versions have been compiled",
            clause(arena, "Predicted from source before:", predicted_shares(comparison, old, then)),
            clause(arena, "After:", predicted_shares(comparison, new, now)))};
}

json_t *changes_find(const DocumentContext *context, const Assumptions *assumptions,
                     const FileVersion *old, const FileVersion *new)
{
    Arena arena = {0}, scratch = {0};
    Comparison comparison = {&scratch, context, assumptions, old, new};
    Map places = {0};
    for (size_t i = 0; i < source_function_count(old->source); i++) {
        const SourceFunction *function = source_function(old->source, i);
        if (!function->skipped)
            map_slot(&arena, &places, function->name, strlen(function->name), i);
    }
    json_t *changes = json_object();
    for (size_t now = 0, then; now < source_function_count(new->source); now++) {
        const SourceFunction *function = source_function(new->source, now);
        if (function->skipped)
            continue;
        arena_reset(&scratch);
        ChangeSummary change =
            map_find(&places, function->name, strlen(function->name), &then)
                ? describe(&comparison, then, now)
                : (ChangeSummary){"new since commit", "New since the last commit."};
        json_object_set_new(changes, digest_key(source_digest(new->source, now)).text,
                            analysis_json_of_change(change));
    }
    arena_free(&arena);
    arena_free(&scratch);
    return changes;
}
