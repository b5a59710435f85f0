#include "library/public_result.h"

#include "report/report.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#define X(constant, key, title)                                                                    \
    static_assert((int)PERFCAST_##constant == (int)SHARE_##constant, "the shares are in one "      \
                                                                     "order");
SHARE_KINDS(X)
#undef X
static_assert((int)PERFCAST_NO_SHARE == (int)SHARE_NONE, "there are four shares");

static const PerfcastFinding *const *list_findings(Arena *arena, const Findings *findings)
{
    const PerfcastFinding **list = ARENA_NEW(arena, const PerfcastFinding *, findings->count + 1);
    PerfcastFinding *shown = ARENA_NEW(arena, PerfcastFinding, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        shown[i] = (PerfcastFinding){.rule = rule_name(finding->rule),
                                     .line = finding->line,
                                     .stall = (PerfcastShare)rule_stall(finding->rule),
                                     .message = finding->message,
                                     .fix = finding->fix,
                                     .low_gain = finding->low_gain,
                                     .high_gain = finding->high_gain};
        list[i] = &shown[i];
    }
    return list;
}

static const PerfcastFunction *show_function(Arena *arena, const Result *result,
                                             const FunctionResult *function)
{
    PerfcastFunction *shown = ARENA_NEW(arena, PerfcastFunction, 1);
    *shown = (PerfcastFunction){.file = function->file,
                                .name = function->name,
                                .line = function->line,
                                .end_line = function->end_line,
                                .origin = origin_name(function->origin),
                                .basis = basis_name(function->basis),
                                .bottleneck = (PerfcastShare)result_bottleneck(result, function),
                                .findings = list_findings(arena, &function->findings)};
    bool is_predicted = function->origin == ORIGIN_PREDICTED;
    for (int share = 0; share < SHARE_COUNT; share++) {
        shown->shares[share] = function->shares.of[share];
        shown->low[share] = is_predicted ? function->confidence.low[share] : NAN;
        shown->high[share] = is_predicted ? function->confidence.high[share] : NAN;
    }
    return shown;
}

static const char *describe_skipped(Arena *arena, const Skipped *skipped)
{
    if (!skipped->name)
        return arena_format(arena, "%s is skipped: %s", skipped->file, skipped->reason);
    return arena_format(arena, "%s:%d: %s is skipped: %s", skipped->file, skipped->line,
                        skipped->name, skipped->reason);
}

void public_result_fill(PerfcastResult *answer, const Result *result)
{
    Arena *arena = &answer->arena;
    answer->functions = ARENA_NEW(arena, const PerfcastFunction *, result->functions.count + 1);
    for (size_t i = 0; i < result->functions.count; i++)
        answer->functions[i] = show_function(arena, result, &result->functions.items[i]);
    for (size_t i = 0; i < result->skipped.count; i++)
        LIST_PUSH(arena, &answer->warnings, describe_skipped(arena, &result->skipped.items[i]));
    LIST_PUSH(arena, &answer->warnings, NULL);

    Buffer json = {0};
    report_result(&json, result, "json", false);
    answer->json = arena_string(arena, buffer_text(&json));
    buffer_free(&json);
}

void perfcast_result_free(PerfcastResult *result)
{
    if (result)
        arena_free(&result->arena);
    free(result);
}

const char *perfcast_share_name(PerfcastShare share)
{
    return (unsigned)share < SHARE_COUNT ? share_title((Share)share) : NULL;
}

const PerfcastFunction *const *perfcast_result_functions(const PerfcastResult *result)
{
    assert(result);
    return result->functions;
}

const char *const *perfcast_result_warnings(const PerfcastResult *result)
{
    assert(result);
    return result->warnings.items;
}

const char *perfcast_result_json(const PerfcastResult *result)
{
    assert(result);
    return result->json;
}
