/* A simulated run's calling-context tree, from the top down. CSV has a row for each stack. */
#include "report/stacks/stack_views.h"

#include "base/number_text.h"
#include "records/function_names.h"
#include "report/rows.h"

#include <stdlib.h>

enum { USUAL_STACKS = 60, COUNT_WIDTH = 13, DEEPEST_INDENT = 200 };

typedef struct {
    int64_t context, time;
} RankedContext;

typedef struct {
    CostTable table;
    RunStacks stacks;
    const CallTree *tree;
    const bool *is_inside; /* the view's function, so that its own cost counts */
    const RunCost *inclusive;
    LIST(RankedContext) shown; /* costliest first, so each comes after its parent */
    size_t omitted;
} StacksView;

static int by_falling_time(const void *left, const void *right)
{
    const RankedContext *a = left, *b = right;
    return a->time != b->time ? (a->time < b->time ? 1 : -1)
                              : (a->context > b->context) - (a->context < b->context);
}

/* With a function, only the stacks that lead to it or go through it. */
static void choose_contexts(StacksView *view, size_t usual)
{
    const View *options = &view->table.view;
    const CallContext *contexts = view->tree->contexts.items;
    size_t count = view->tree->contexts.count;
    bool *is_named = ARENA_NEW(view->table.arena, bool, view->tree->functions.count);
    bool *is_inside = ARENA_NEW(view->table.arena, bool, count);
    RunCost *sums = ARENA_NEW(view->table.arena, RunCost, count);
    for (size_t i = 0; i < view->tree->functions.count; i++)
        is_named[i] = !options->function ||
                      name_matches(view->tree->functions.items[i].name, options->function);
    for (size_t i = 0; i < count; i++)
        is_inside[i] = is_named[contexts[i].function] ||
                       (contexts[i].parent != NO_VALUE && is_inside[contexts[i].parent]);
    for (size_t i = count; i-- > 0;) {
        if (is_inside[i])
            run_cost_add(&sums[i], &contexts[i].cost);
        if (contexts[i].parent != NO_VALUE)
            run_cost_add(&sums[contexts[i].parent], &sums[i]);
        if (run_cost_time(&sums[i]) > 0)
            LIST_PUSH(view->table.arena, &view->shown,
                      (RankedContext){(int64_t)i, run_cost_time(&sums[i])});
    }
    view->inclusive = sums;
    view->is_inside = is_inside;
    if (view->shown.count > 1)
        qsort(view->shown.items, view->shown.count, sizeof(RankedContext), by_falling_time);
    size_t most = options->rows ? options->rows : usual;
    view->omitted = view->shown.count > most ? view->shown.count - most : 0;
    view->shown.count -= view->omitted;
}

static const char *describe_calls(Arena *arena, const CallContext *context)
{
    if (context->calls == NO_VALUE)
        return context->is_inlined ? "inlined" : "";
    return arena_format(arena, "%s%s", context->is_estimated ? "~" : "",
                        text_count(arena, (double)context->calls));
}

static double own_weight(const StacksView *view, int64_t index)
{
    return view->is_inside[index]
               ? cost_weight(&view->table, &view->tree->contexts.items[index].cost)
               : 0;
}

static void put_row(const StacksView *view, int64_t index, int indent)
{
    const CostTable *table = &view->table;
    const CallContext *context = &view->tree->contexts.items[index];
    cost_put_weight(table, cost_weight(table, &view->inclusive[index]));
    cost_put_weight(table, own_weight(view, index));
    buffer_format(table->out, " %*s", COUNT_WIDTH, describe_calls(table->arena, context));
    cost_put_shares(table, &view->inclusive[index]);
    buffer_format(table->out, "  %*s%s\n", indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT, "",
                  view->stacks.labels[context->function]);
}

static void put_tree(const StacksView *view)
{
    const CostTable *table = &view->table;
    const CallContext *contexts = view->tree->contexts.items;
    /* These hold 1 + an index, and the first child of no context is the first root. */
    int64_t *children = ARENA_NEW(table->arena, int64_t, view->tree->contexts.count + 1);
    int64_t *siblings = ARENA_NEW(table->arena, int64_t, view->tree->contexts.count + 1);
    for (size_t i = view->shown.count; i-- > 0;) {
        int64_t index = view->shown.items[i].context;
        siblings[index + 1] = children[contexts[index].parent + 1];
        children[contexts[index].parent + 1] = index + 1;
    }
    buffer_format(table->out, " %7s %7s %*s", "Incl.", "Own", COUNT_WIDTH, "Calls");
    cost_put_share_headings(table);
    buffer_put(table->out, "  Stack, from the outermost call\n");
    int depth = 0;
    for (int64_t at = 0; at > 0 || children[0];) {
        int64_t child = children[at];
        if (child) {
            children[at] = siblings[child];
            put_row(view, child - 1, depth);
        }
        depth += child ? 1 : -1;
        at = child ? child : contexts[at - 1].parent + 1;
    }
    if (view->omitted > 0)
        buffer_format(table->out, "  and %zu more, which --top 0 lists\n", view->omitted);
    buffer_put_char(table->out, '\n');
    cost_put_notes(
        table,
        "The shares include all that a function calls. Its cycles are shared among its stacks as "
        "the sample found them, and so are calls marked ~. --by caller has exact counts.");
}

static void put_csv(const StacksView *view)
{
    const CostTable *table = &view->table;
    buffer_put(table->out, "stack,parent,name,file,inlined,calls,estimated,own_weight");
    cost_put_csv_headings(table, "instructions");
    for (size_t i = 0; i < view->shown.count; i++) {
        int64_t index = view->shown.items[i].context;
        const CallContext *context = &view->tree->contexts.items[index];
        FunctionPlace place = view->tree->functions.items[context->function];
        buffer_format(table->out, "%zu", (size_t)index);
        cost_put_csv_count(table, context->parent);
        buffer_put_char(table->out, ',');
        csv_put_cell(table->out, place.name);
        buffer_put_char(table->out, ',');
        csv_put_cell(table->out, *place.file ? place.file : place.object);
        buffer_format(table->out, ",%s", context->is_inlined ? "true" : "false");
        cost_put_csv_count(table, context->calls);
        buffer_format(table->out, ",%s,%.6f", context->is_estimated ? "true" : "false",
                      own_weight(view, index));
        cost_put_csv(table, &view->inclusive[index]);
    }
}

void report_stacks(CostTable table, bool as_csv)
{
    StacksView view = {table, run_stacks_make(table.arena, table.result, table.view.full_names)};
    view.tree = stacks_merge_lines(table.arena, view.stacks.tree);
    choose_contexts(&view, as_csv ? SIZE_MAX : USUAL_STACKS);
    if (as_csv)
        put_csv(&view);
    else
        put_tree(&view);
}
