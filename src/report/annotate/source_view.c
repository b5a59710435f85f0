/* A function's source. Each line has its cost and its stall, and below it its calls and findings.
 */
#include "report/annotate/annotate.h"

#include "report/findings/finding_text.h"
#include "report/quoting.h"
#include "report/rows.h"
#include "report/stacks/stack_views.h"

#include <stdlib.h>

/* Parts of the function's cycles, with those of its calls. */
static const double least_line = 0.005, least_call = 0.002;

enum { MARGIN = 8 + STALL_WIDTH, NUMBER_WIDTH = 7, CONTEXT_LINES = 2 };

typedef struct {
    int number;
    const Row *row; /* or NULL */
    LIST(const CallArc *) calls;
    LIST(const Finding *) findings;
} AnnotatedLine;

typedef struct {
    CostTable table;
    FindingsPage page;
    RunStacks stacks;
    CallSums graph;
    const FunctionResult **callers; /* for each of the tree's functions */
    /* Of one function: */
    const FunctionResult *function;
    Quote quote;
    double own_weight, weight; /* the second with all that it calls */
    Map line_indexes;
    LIST(AnnotatedLine) lines;
} SourceView;

static AnnotatedLine *line_at(SourceView *view, int number)
{
    size_t fresh = view->lines.count;
    size_t index = *map_slot(view->table.arena, &view->line_indexes, &number, sizeof number, fresh);
    if (index == fresh)
        LIST_PUSH(view->table.arena, &view->lines, (AnnotatedLine){number});
    return &view->lines.items[index];
}

/* Code with no line comes last. */
static int by_number(const void *left, const void *right)
{
    unsigned a = (unsigned)((const AnnotatedLine *)left)->number - 1,
             b = (unsigned)((const AnnotatedLine *)right)->number - 1;
    return (a > b) - (a < b);
}

static void gather_lines(SourceView *view)
{
    Arena *arena = view->table.arena;
    const FunctionResult *function = view->function;
    for (int i = 0; quote_line(&view->page.sources, function, view->quote, function->line + i); i++)
        line_at(view, function->line + i);
    RowList rows = rows_of_lines(arena, view->table.result, function);
    for (const Row *row = rows.items; row < rows.items + rows.count; row++)
        line_at(view, row->line)->row = row;
    for (const CallArc *arc = view->graph.arcs.items;
         arc < view->graph.arcs.items + view->graph.arcs.count; arc++) {
        if (view->callers[arc->caller] != function ||
            cost_weight(&view->table, &arc->cost) <= least_call * view->weight)
            continue;
        AnnotatedLine *line = line_at(view, (int)arc->line);
        LIST_PUSH(arena, &line->calls, arc);
    }
    for (size_t i = 0; i < function->findings.count; i++) {
        const Finding *finding = &function->findings.items[i];
        AnnotatedLine *line = line_at(view, finding->file ? 0 : finding->line);
        LIST_PUSH(arena, &line->findings, finding);
    }
    if (view->lines.count > 1)
        qsort(view->lines.items, view->lines.count, sizeof(AnnotatedLine), by_number);
}

static void put_stall(const CostTable *table, const RunCost *cost)
{
    Shares shares;
    cost_put_stall(table, run_cost_shares(cost, &shares) ? &shares : NULL,
                   cost->of[COST_KERNEL_CYCLES] > cost->of[COST_CYCLES]);
}

static void put_line(SourceView *view, const AnnotatedLine *line)
{
    const CostTable *table = &view->table;
    const Row *row = line->row;
    const char *text = quote_line(&view->page.sources, view->function, view->quote, line->number);
    bool is_costly = row && !(row->weight < least_line * view->own_weight);
    cost_put_weight(table, row ? row->weight : 0);
    cost_put_stall(table, is_costly && !view->function->is_blurred ? &row->shares : NULL,
                   is_costly && row->kernel_cycles > row->cycles);
    if (line->number > 0)
        buffer_format(table->out, "%*d |%s%s\n", NUMBER_WIDTH, line->number,
                      text && *text ? " " : "", text ? text : "");
    else
        buffer_format(table->out, "%*s | (no line)\n", NUMBER_WIDTH, "");
    for (size_t i = 0; i < line->calls.count; i++) {
        const CallArc *arc = line->calls.items[i];
        const char *count = describe_arc_count(table->arena, arc);
        cost_put_arc_weight(table, arc);
        put_stall(table, &arc->cost);
        buffer_format(table->out, "%s%*s -> %s%s%s%s\n", table->colour ? DIM : "", NUMBER_WIDTH, "",
                      view->stacks.labels[arc->callee], *count ? ", " : "", count,
                      table->colour ? PLAIN : "");
    }
    for (size_t i = 0; i < line->findings.count; i++) {
        buffer_format(table->out, "%*s ^^ ", MARGIN + NUMBER_WIDTH, "");
        page_put_bold(&view->page, rule_name(line->findings.items[i]->rule));
        buffer_format(table->out, ": %s\n", finding_gain(table->arena, line->findings.items[i]));
    }
}

static void put_lines(SourceView *view)
{
    const CostTable *table = &view->table;
    size_t count = view->lines.count, hidden = 0;
    bool *matters = ARENA_NEW(table->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const AnnotatedLine *line = &view->lines.items[i];
        matters[i] = i == 0 || line->findings.count > 0 ||
                     (line->row && !(line->row->weight < least_line * view->weight));
        for (size_t j = 0; j < line->calls.count; j++)
            matters[i] |=
                cost_weight(table, &line->calls.items[j]->cost) >= least_line * view->weight;
    }
    const bool *shown = annotate_choose_rows(table, matters, count, CONTEXT_LINES);
    buffer_format(table->out, "\n %7s  %-*s%*s\n", table->result->total ? "Cycles" : "Weight",
                  STALL_WIDTH - 2, "Stall", NUMBER_WIDTH, "Line");
    for (size_t i = 0; i < count; i++) {
        hidden = shown[i] ? 0 : hidden + 1;
        if (shown[i])
            put_line(view, &view->lines.items[i]);
        else if (i + 1 == count || shown[i + 1])
            buffer_format(table->out, "%*s : %zu lines that cost little\n", MARGIN + NUMBER_WIDTH,
                          "", hidden);
    }
}

static void put_function(SourceView view, const FunctionResult *function)
{
    const CostTable *table = &view.table;
    view.function = function;
    view.weight = row_of_function(table->result, function, true).weight;
    view.own_weight = row_of_function(table->result, function, false).weight;
    view.quote = quote_open(&view.page.sources, table->result, function);
    annotate_put_heading(table, function);
    if (view.quote.refusal)
        buffer_format(table->out, "  %s\n", view.quote.refusal);
    else if (view.quote.first != function->line)
        buffer_format(table->out, "  It has moved to line %d. The numbers here are the run's.\n",
                      view.quote.first);
    gather_lines(&view);
    put_lines(&view);
    for (size_t i = 0; i < function->findings.count; i++)
        page_put_finding(&view.page, function, &function->findings.items[i], 0);
    if (function->limit)
        prose_put(table->out, 2,
                  arena_format(table->arena, "  It has no finding, and is limited by %s.",
                               function->limit));
    buffer_put_char(table->out, '\n');
}

void report_source(CostTable table)
{
    Arena *arena = table.arena;
    const Result *result = table.result;
    SourceView view = {table, {table.out, arena, {arena}, table.colour}};
    if (result->calls) {
        view.stacks = run_stacks_make(arena, result, table.view.full_names);
        view.graph = run_sum_calls(arena, result, result->calls);
        view.callers = run_find_functions(arena, result, &result->calls->functions);
    }
    Listing functions = rows_list(arena, result, (View){.function = table.view.function});
    for (size_t i = 0; i < functions.rows.count; i++)
        put_function(view, functions.rows.items[i].function);
    cost_put_notes(
        &table,
        arena_format(arena, "Each line has its own part of the run%s. --top 0 shows every line%s.",
                     result->calls ? ", and -> marks what it calls" : "",
                     result->assembly ? ", and --by instruction the assembly" : ""));
}
