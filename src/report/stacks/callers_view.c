/* A function's callers and callees. The table has a row for each of those, and CSV one for each of
 * their lines. */
#include "report/stacks/stack_views.h"

#include "base/number_text.h"
#include "records/function_names.h"
#include "report/labels.h"
#include "report/rows.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_FUNCTIONS = 10, ROWS_AMONG_MANY = 5, ROWS_OF_ONE = 20, COUNT_WIDTH = 13 };

typedef LIST(const CallArc *) ArcList;

typedef struct {
    CostTable table;
    RunStacks stacks;
    CallSums graph;
    ArcList *incoming, *outgoing; /* for each function */
} CallersView;

/* All the arcs between two functions, with the line of the costliest. */
typedef struct {
    CallArc sum;
    size_t lines;
    bool is_partly_counted;
} CallPair;

typedef LIST(CallPair) CallPairs;

typedef struct {
    int64_t function, time;
} TimedFunction;

const char *describe_arc_count(Arena *arena, const CallArc *arc)
{
    if (arc->count == NO_VALUE)
        return arc->is_inlined ? "inlined" : "";
    return arena_format(arena, "%s call%s", text_count(arena, (double)arc->count),
                        arc->count == 1 ? "" : "s");
}

static int compare_arcs(const CallArc *a, const CallArc *b)
{
    int64_t keys[][2] = {{run_cost_time(&b->cost), run_cost_time(&a->cost)},
                         {b->count, a->count},
                         {a->caller, b->caller},
                         {a->callee, b->callee},
                         {a->line, b->line}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* A pair begins with its arc. */
static int by_falling_cost(const void *left, const void *right)
{
    return compare_arcs(left, right);
}

static CallPairs join_lines(Arena *arena, const ArcList *arcs)
{
    CallPairs pairs = {0};
    Map indexes = {0};
    for (size_t i = 0; i < arcs->count; i++) {
        const CallArc *arc = arcs->items[i];
        int64_t key[] = {arc->caller, arc->callee};
        size_t index = *map_slot(arena, &indexes, key, sizeof key, pairs.count);
        bool is_first = index == pairs.count;
        if (is_first)
            LIST_PUSH(arena, &pairs,
                      (CallPair){{arc->caller, arc->line, arc->callee, NO_VALUE, true}});
        assert(index < pairs.count);
        CallPair *pair = &pairs.items[index];
        run_cost_add(&pair->sum.cost, &arc->cost);
        if (arc->count != NO_VALUE)
            pair->sum.count = arc->count + (pair->sum.count == NO_VALUE ? 0 : pair->sum.count);
        pair->sum.is_inlined &= arc->is_inlined;
        pair->is_partly_counted |= arc->is_inlined;
        pair->sum.line = pair->sum.line ? pair->sum.line : arc->line;
        pair->sum.is_rough = is_first ? arc->is_rough : pair->sum.is_rough;
        pair->lines += arc->line > 0;
    }
    if (pairs.count > 1)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, by_falling_cost);
    return pairs;
}

static void put_pair(const CallersView *view, const CallPair *pair, bool names_caller)
{
    const CostTable *table = &view->table;
    const CallArc *arc = &pair->sum;
    cost_put_arc_weight(table, arc);
    if (view->stacks.result->calls)
        buffer_format(table->out, " %*s%s", COUNT_WIDTH,
                      arc->count != NO_VALUE ? text_count(table->arena, (double)arc->count)
                      : arc->is_inlined      ? "inlined"
                                             : "",
                      pair->is_partly_counted && arc->count != NO_VALUE ? "+" : " ");
    cost_put_shares(table, &arc->cost);
    buffer_format(table->out, "  %s",
                  view->stacks.labels[names_caller ? arc->caller : arc->callee]);
    if (arc->line > 0)
        buffer_format(table->out, ", at %s",
                      label_place(table->arena, view->stacks.tree->functions.items[arc->caller],
                                  (int)arc->line));
    if (pair->lines > 1)
        buffer_format(table->out, " and %zu more", pair->lines - 1);
    buffer_put_char(table->out, '\n');
}

static void put_pairs(const CallersView *view, const ArcList *arcs, bool names_callers)
{
    const CostTable *table = &view->table;
    CallPairs pairs = join_lines(table->arena, arcs);
    size_t most = !table->view.function ? ROWS_AMONG_MANY
                  : table->view.rows    ? table->view.rows
                                        : ROWS_OF_ONE;
    if (pairs.count == 0)
        return;
    buffer_format(table->out, " %7s", view->stacks.result->calls ? "Cycles" : "Time");
    if (view->stacks.result->calls)
        buffer_format(table->out, " %*s ", COUNT_WIDTH, "Calls");
    cost_put_share_headings(table);
    buffer_format(table->out, "  %s\n", names_callers ? "Caller" : "Callee");
    for (size_t i = 0; i < pairs.count && i < most; i++)
        put_pair(view, &pairs.items[i], names_callers);
    if (pairs.count > most)
        buffer_format(table->out, "  and %zu more, which %s--top 0 lists\n", pairs.count - most,
                      table->view.function ? "" : "--function NAME ");
}

static void put_function(const CallersView *view, int64_t function)
{
    const CostTable *table = &view->table;
    FunctionPlace place = view->stacks.tree->functions.items[function];
    const char *label = view->stacks.labels[function];
    const char *where = label_place(table->arena, place, place.line);
    CallArc all = {.count = NO_VALUE};
    for (size_t i = 0; i < view->incoming[function].count; i++) {
        const CallArc *arc = view->incoming[function].items[i];
        all.is_inlined |= arc->is_inlined;
        if (arc->count != NO_VALUE)
            all.count = arc->count + (all.count == NO_VALUE ? 0 : all.count);
    }
    const char *count = describe_arc_count(table->arena, &all);
    buffer_format(table->out, "%s%s%s", table->colour ? BOLD : "", label,
                  table->colour ? PLAIN : "");
    if (*where && !strstr(label, label_place(table->arena, place, 0)))
        buffer_format(table->out, " (%s)", where);
    buffer_format(table->out, ": %.1f%% of the run, and %.1f%% with all that it calls%s%s%s\n",
                  100 * cost_weight(table, &view->graph.own[function]),
                  100 * cost_weight(table, &view->graph.inclusive[function]), *count ? "; " : "",
                  count, all.is_inlined && all.count != NO_VALUE ? ", and also inlined" : "");
    put_pairs(view, &view->incoming[function], true);
    put_pairs(view, &view->outgoing[function], false);
    buffer_put_char(table->out, '\n');
}

static int by_falling_time(const void *left, const void *right)
{
    const TimedFunction *a = left, *b = right;
    return a->time != b->time ? (a->time < b->time ? 1 : -1)
                              : (a->function > b->function) - (a->function < b->function);
}

static bool is_chosen(const CallersView *view, int64_t function)
{
    const char *name = view->table.view.function;
    return !name || name_matches(view->stacks.tree->functions.items[function].name, name);
}

static void put_text(CallersView *view)
{
    const CostTable *table = &view->table;
    size_t count = view->stacks.tree->functions.count;
    view->incoming = ARENA_NEW(table->arena, ArcList, count);
    view->outgoing = ARENA_NEW(table->arena, ArcList, count);
    for (const CallArc *arc = view->graph.arcs.items;
         arc < view->graph.arcs.items + view->graph.arcs.count; arc++) {
        LIST_PUSH(table->arena, &view->incoming[arc->callee], arc);
        LIST_PUSH(table->arena, &view->outgoing[arc->caller], arc);
    }
    const RunCost *costs = table->view.inclusive ? view->graph.inclusive : view->graph.own;
    LIST(TimedFunction) ranked = {0};
    for (int64_t i = 0; i < (int64_t)count; i++)
        if (is_chosen(view, i))
            LIST_PUSH(table->arena, &ranked, (TimedFunction){i, run_cost_time(&costs[i])});
    if (ranked.count > 1)
        qsort(ranked.items, ranked.count, sizeof *ranked.items, by_falling_time);
    size_t most = table->view.function ? SIZE_MAX
                  : table->view.rows   ? table->view.rows
                                       : USUAL_FUNCTIONS;
    for (size_t i = 0; i < ranked.count && i < most; i++)
        put_function(view, ranked.items[i].function);
    cost_put_notes(table, view->stacks.result->calls
                              ? "A row has the callee's cycles and shares with all that it calls, "
                                "and counts recursion once. Those are from a sample, and ~ marks a "
                                "thin one. Calls are "
                                "counted exactly; + marks a callee that is also inlined there."
                              : "A row has the callee's time with all that it calls, and counts "
                                "recursion once.");
}

static void put_end(const CallersView *view, int64_t function)
{
    FunctionPlace place = view->stacks.tree->functions.items[function];
    csv_put_cell(view->table.out, place.name);
    buffer_put_char(view->table.out, ',');
    csv_put_cell(view->table.out, *place.file ? place.file : place.object);
}

static void put_csv(const CallersView *view)
{
    const CostTable *table = &view->table;
    buffer_put(table->out, "caller,caller_file,line,callee,callee_file,inlined,calls");
    cost_put_csv_headings(table, "instructions");
    size_t left = table->view.rows ? table->view.rows : SIZE_MAX;
    for (const CallArc *arc = view->graph.arcs.items;
         arc < view->graph.arcs.items + view->graph.arcs.count && left > 0; arc++) {
        if (!is_chosen(view, arc->caller) && !is_chosen(view, arc->callee))
            continue;
        put_end(view, arc->caller);
        buffer_format(table->out, ",%" PRId64 ",", arc->line);
        put_end(view, arc->callee);
        buffer_format(table->out, ",%s", arc->is_inlined ? "true" : "false");
        cost_put_csv_count(table, arc->count);
        cost_put_csv(table, &arc->cost);
        left--;
    }
}

void report_callers(CostTable table, bool as_csv)
{
    CallersView view = {table, run_stacks_make(table.arena, table.result, table.view.full_names)};
    view.graph = run_sum_calls(table.arena, table.result, view.stacks.tree);
    view.table.whole = run_cost_time(&view.graph.total);
    if (view.graph.arcs.count > 1)
        qsort(view.graph.arcs.items, view.graph.arcs.count, sizeof(CallArc), by_falling_cost);
    if (as_csv)
        put_csv(&view);
    else
        put_text(&view);
}
