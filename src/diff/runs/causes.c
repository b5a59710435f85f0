#include "diff/runs/causes.h"

#include "base/number_text.h"
#include "records/function_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 3, MOST_UNCHANGED = 3 };

/* ---- Calls ---- */

typedef struct {
    const char *name;
    double calls[SIDE_COUNT];
    bool inlines[SIDE_COUNT];
} Caller;

typedef struct {
    double calls[SIDE_COUNT];
    bool is_inlined[SIDE_COUNT]; /* on some stack */
    LIST(Caller) callers;
} CallsOf;

static bool is_function(FunctionPlace place, const FunctionResult *function)
{
    return place.line == function->line && strcmp(place.name, function->name) == 0 &&
           strcmp(place.file, function->file) == 0;
}

static Caller *find_caller(Arena *arena, CallsOf *calls, const char *name)
{
    for (size_t i = 0; i < calls->callers.count; i++)
        if (strcmp(calls->callers.items[i].name, name) == 0)
            return &calls->callers.items[i];
    LIST_PUSH(arena, &calls->callers, (Caller){name});
    return &calls->callers.items[calls->callers.count - 1];
}

static void count_calls(Arena *arena, const CallTree *tree, const FunctionResult *function,
                        int side, CallsOf *calls)
{
    const FunctionPlace *places = tree->functions.items;
    size_t own = 0;
    while (own < tree->functions.count && !is_function(places[own], function))
        own++;
    for (size_t i = 0; i < tree->counts.count; i++) {
        const CallCount *count = &tree->counts.items[i];
        if ((size_t)count->callee != own)
            continue;
        calls->calls[side] += (double)count->count;
        if (count->caller != count->callee)
            find_caller(arena, calls, places[count->caller].name)->calls[side] +=
                (double)count->count;
    }
    for (size_t i = 0; i < tree->contexts.count; i++) {
        const CallContext *context = &tree->contexts.items[i];
        if ((size_t)context->function != own || !context->is_inlined || context->parent == NO_VALUE)
            continue;
        calls->is_inlined[side] = true;
        find_caller(arena, calls, places[tree->contexts.items[context->parent].function].name)
            ->inlines[side] = true;
    }
}

/* The one that makes over half of the difference; or NULL. */
static const Caller *main_caller(const CallsOf *calls)
{
    double whole = calls->calls[NEW] - calls->calls[OLD];
    for (size_t i = 0; i < calls->callers.count; i++) {
        const Caller *caller = &calls->callers.items[i];
        if ((caller->calls[NEW] - caller->calls[OLD]) / whole > 0.5)
            return caller;
    }
    return NULL;
}

/* As in ", mostly by `parse`"; or "" for NULL. */
static const char *name_caller(Arena *arena, const Caller *caller, const char *lead)
{
    return caller ? arena_format(arena, "%s `%s`", lead,
                                 name_drop_outer_scopes(name_shorten(arena, caller->name)))
                  : "";
}

/* NULL unless its calls explain its change. */
static const char *cause_in_calls(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                                  const FunctionDiff *diff)
{
    CallsOf calls = {0};
    for (int side = OLD; side <= NEW; side++)
        if (pair->of[side] && runs->of[side]->calls)
            count_calls(arena, runs->of[side]->calls, pair->of[side], side, &calls);
    double old = calls.calls[OLD], new = calls.calls[NEW];
    if (!runs->of[OLD]->calls || !runs->of[NEW]->calls || old == new)
        return NULL;
    const Caller *caller = main_caller(&calls);
    if (caller && caller->inlines[OLD] && !caller->inlines[NEW] && old < new)
        return name_caller(arena, caller, "it is no longer inlined in");
    if (caller && caller->inlines[NEW] && !caller->inlines[OLD] && old > new)
        return name_caller(arena, caller, "it is now inlined in");
    if (calls.is_inlined[OLD] || calls.is_inlined[NEW])
        return NULL;
    if (!pair->of[OLD] || !pair->of[NEW])
        return arena_format(arena, "it %s %s time%s%s", new > 0 ? "is called" : "was called",
                            text_count(arena, old + new), old + new == 1 ? "" : "s",
                            name_caller(arena, caller, ", mostly by"));
    if (old == 0 || diff->verdict >= VERDICT_UNCLEAR ||
        !(log(new / old) / log(diff->after.cycles / diff->before.cycles) > 0.5))
        return NULL;
    return arena_format(arena, "it is called %s times, and was called %s%s", text_count(arena, new),
                        text_count(arena, old),
                        name_caller(arena, caller,
                                    new > old ? "; most of the new calls are from"
                                              : "; the calls that went were from"));
}

/* ---- The cause in words ---- */

static const char *cause_in_itself(const FunctionDiff *diff, double work)
{
    const RunChange *change = diff->change;
    bool is_dearer = change->effect.value > 0;
    if (fabs(change->stalls[STALL_KERNEL]) > fabs(change->effect.value) / 2)
        return is_dearer ? "it gives the kernel more work" : "it gives the kernel less work";
    if (change->code == CHANGE_DIFFERENT)
        return "it runs other machine code, or takes other paths";
    if (change->code != CHANGE_SAME)
        return NULL;
    if ((work - 1) * diff->before.weight / change->effect.value > 0.5)
        return is_dearer ? "its code is the same, but it is given more work"
                         : "its code is the same, but it is given less work";
    return is_dearer ? "its code is the same, but it stalls more"
                     : "its code is the same, but it stalls less";
}

static const char *find_cause(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                              const FunctionDiff *diff)
{
    double work = diff->after.instructions / diff->before.instructions;
    const char *by_calls = cause_in_calls(arena, runs, pair, diff);
    const char *own = diff->change->code == CHANGE_EDITED ? "it was edited"
                      : !pair->of[OLD] || !pair->of[NEW]  ? diff->reason
                                                          : NULL;
    if (own && by_calls)
        return arena_format(arena, "%s; %s", own, by_calls);
    return own ? own : by_calls ? by_calls : cause_in_itself(diff, work);
}

/* ---- Lines ---- */

static double line_cycles(const FunctionResult *function, const LineResult *line)
{
    return line->weight * (double)function->cycles + (double)line->kernel_cycles;
}

/* Of all its lines that have this text. */
static double text_cycles(const FunctionResult *function, uint64_t hash)
{
    double sum = 0;
    for (size_t i = 0; function && i < function->lines.count; i++)
        if (function->lines.items[i].hash == hash)
            sum += line_cycles(function, &function->lines.items[i]);
    return sum;
}

static int by_falling_part(const void *left, const void *right)
{
    const LineChange *a = left, *b = right;
    return a->part != b->part ? (a->part < b->part ? 1 : -1) : a->line - b->line;
}

/* Of its lines whose text `other` did not run. */
static double unmatched_cycles(const FunctionResult *function, const FunctionResult *other)
{
    double sum = 0;
    for (size_t i = 0; function && i < function->lines.count; i++)
        if (text_cycles(other, function->lines.items[i].hash) == 0)
            sum += line_cycles(function, &function->lines.items[i]);
    return sum;
}

/* The new lines together are set against those that they replace. Lines are known by their text, so
 * they may have moved. Of several alike, the heaviest stands for all. Stalls shift between
 * neighbouring lines with any edit, so only a large part is named. */
static void find_lines(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                       RunChange *change)
{
    const double least_of_effect = 0.15, least_of_run = 0.001;
    const FunctionResult *old = pair->of[OLD], *new = pair->of[NEW];
    if (!new || change->effect.low <= 0 || (old && old->lines.count > 0 && !old->lines.items->hash))
        return;
    double replaced = unmatched_cycles(old, new) / fmax(unmatched_cycles(new, old), 1);
    Map seen = {0};
    for (const LineResult *line = new->lines.items;
         line &&line < new->lines.items + new->lines.count; line++) {
        if (!line->hash || (*map_slot(arena, &seen, &line->hash, sizeof line->hash, 0))++ > 0)
            continue;
        double before = text_cycles(old, line->hash), after = text_cycles(new, line->hash);
        double part = (after - (before > 0 ? before : replaced * after)) / runs->cycles[OLD];
        if (part >= fmax(least_of_run, least_of_effect * change->effect.value))
            LIST_PUSH(arena, &change->lines, (LineChange){line->line, part});
    }
    if (change->lines.count > 1)
        qsort(change->lines.items, change->lines.count, sizeof(LineChange), by_falling_part);
    change->lines.count = change->lines.count < MOST_LINES ? change->lines.count : MOST_LINES;
}

/* ---- Findings ---- */

static bool has_rule(const Findings *findings, Rule rule)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].rule == rule)
            return true;
    return false;
}

/* Those of `function` whose rules `other` does not have, less the one that is about placement. */
static Findings findings_beyond(Arena *arena, const FunctionResult *function,
                                const FunctionResult *other)
{
    Findings findings = {0};
    for (size_t i = 0; function && i < function->findings.count; i++) {
        const Finding *finding = &function->findings.items[i];
        if (finding->rule != RULE_JUMP_ERRATUM && !has_rule(&findings, finding->rule) &&
            !(other && has_rule(&other->findings, finding->rule)))
            LIST_PUSH(arena, &findings, *finding);
    }
    return findings;
}

/* A finding near its rule's limit comes and goes by chance, so one counts only if the cost moved
 * its way. That of a costly call shows in the callee's cycles. */
static void compare_findings(Arena *arena, const RunPair *runs, const FunctionPair *pair,
                             FunctionDiff *diff)
{
    RunChange *change = diff->change;
    double moved = change->effect.low > 0 || change->effect.high < 0 ? change->effect.value : 0;
    if (change->code == CHANGE_EDITED &&
        fabs(change->with_callees) > fmax(fabs(moved), runs->threshold))
        moved = change->with_callees;
    if (!runs->of[OLD]->has_facts || !runs->of[NEW]->has_facts)
        return;
    if (moved > 0)
        change->new_findings = findings_beyond(arena, pair->of[NEW], pair->of[OLD]);
    if (moved < 0)
        change->gone_findings = findings_beyond(arena, pair->of[OLD], pair->of[NEW]);
}

/* ---- Edits that show elsewhere, or nowhere ---- */

static bool is_edited(const FunctionDiff *function)
{
    return function->change && function->change->code == CHANGE_EDITED;
}

static uint64_t reach_of(const FunctionPair *pair)
{
    const Inclusive *inclusive = pair->of[NEW]->inclusive;
    return inclusive ? inclusive->instructions : 0;
}

/* Every function on the way to an edit shares in its inclusive cycles. The credit goes to the
 * innermost that was edited. */
static bool passes_change_on(const FunctionPairs *pairs, const Diff *diff, size_t index)
{
    double own = diff->functions.items[index].change->with_callees;
    for (size_t i = 0; i < pairs->count; i++)
        if (is_edited(&diff->functions.items[i]) &&
            diff->functions.items[i].change->with_callees / own > 0.5 &&
            reach_of(&pairs->items[i]) < reach_of(&pairs->items[index]))
            return true;
    return false;
}

/* An edit matters if what it calls has changed. Failing that, it is worth saying that an edit of a
 * hot function made no difference. */
static void name_edits(Arena *arena, const FunctionPairs *pairs, Diff *diff)
{
    const double least = 0.01;
    double *claims = ARENA_NEW(arena, double, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        const FunctionDiff *function = &diff->functions.items[i];
        if (!is_edited(function) || function->change->is_named)
            continue;
        double moved = fabs(function->change->with_callees);
        claims[i] = moved >= least && !passes_change_on(pairs, diff, i) ? 1 + moved
                                                                        : function->after.weight;
    }
    for (int count = 0; count < MOST_UNCHANGED && pairs->count > 0; count++) {
        size_t best = 0;
        for (size_t i = 1; i < pairs->count; i++)
            best = claims[i] > claims[best] ? i : best;
        if (claims[best] < least)
            return;
        diff->functions.items[best].change->is_named = true;
        claims[best] = 0;
    }
}

static const char *cause_of_whole(const FunctionPairs *pairs, const Diff *diff)
{
    const Estimate *effect = &diff->total->change->effect;
    if (diff->total->verdict == VERDICT_UNCHANGED)
        return effect->low * effect->high > 0 && fabs(effect->value) >= 0.005
                   ? "the change is under the threshold"
                   : NULL;
    bool has_texts = false;
    for (size_t i = 0; i < pairs->count; i++) {
        const FunctionPair *pair = &pairs->items[i];
        const FunctionDiff *function = &diff->functions.items[i];
        if (is_edited(function) ||
            (function->change->is_named && !pair->of[OLD] && pair->of[NEW]->excerpt.hash))
            return NULL;
        has_texts |= pair->of[OLD] && pair->of[NEW] && pair->of[OLD]->excerpt.hash &&
                     pair->of[NEW]->excerpt.hash;
    }
    return has_texts && diff->total->verdict != VERDICT_UNCLEAR
               ? "no edit shows in the functions that were sampled, so look at data, types, macros "
                 "and flags"
               : NULL;
}

void change_causes_find(Arena *arena, const RunPair *runs, const FunctionPairs *pairs, Diff *diff)
{
    name_edits(arena, pairs, diff);
    if (diff->total)
        diff->total->change->cause = cause_of_whole(pairs, diff);
    for (size_t i = 0; i < pairs->count; i++) {
        FunctionDiff *function = &diff->functions.items[i];
        if (!function->change || !function->change->is_named)
            continue;
        function->change->cause = find_cause(arena, runs, &pairs->items[i], function);
        find_lines(arena, runs, &pairs->items[i], function->change);
        compare_findings(arena, runs, &pairs->items[i], function);
    }
}
