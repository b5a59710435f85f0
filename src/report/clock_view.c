/* Real times by function, line or stack, as a table or as CSV. */
#include "report/rows.h"

#include "base/files/file.h"
#include "base/text.h"
#include "records/function_names.h"
#include "records/json.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ClockFunction *function; /* the innermost, in a stack */
    const ClockStack *stack;       /* or NULL */
    int line;
    ClockWeight weight;
    double rank;
} ClockRow;

typedef struct {
    Buffer *out;
    Arena *arena;
    const ClockProfile *clock;
    View view;
    bool is_whole; /* names are not shortened */
    LIST(ClockRow) rows;
} ClockView;

static void add_lines(ClockView *view, const ClockFunction *function)
{
    for (size_t i = 0; i < function->lines.count; i++) {
        const ClockLine *line = &function->lines.items[i];
        LIST_PUSH(view->arena, &view->rows,
                  (ClockRow){function, NULL, line->line, line->weight, line->weight.all});
    }
    ClockWeight rest = clock_function_rest(function);
    if (rest.all > 1e-3 * function->weight.all)
        LIST_PUSH(view->arena, &view->rows, (ClockRow){function, NULL, 0, rest, rest.all});
}

static int by_falling_rank(const void *left, const void *right)
{
    const ClockRow *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    if (a->stack != b->stack)
        return a->stack < b->stack ? -1 : 1;
    return a->function != b->function ? (a->function < b->function ? -1 : 1) : a->line - b->line;
}

static bool is_chosen(const ClockView *view, const ClockFunction *function)
{
    return !view->view.function || name_matches(function->place.name, view->view.function);
}

static const char *name_of(const ClockView *view, const ClockFunction *function)
{
    return view->is_whole ? function->place.name : name_shorten(view->arena, function->place.name);
}

static void list_rows(ClockView *view)
{
    const ClockProfile *clock = view->clock;
    for (size_t i = 0; view->view.by == BY_STACK && i < clock->stacks.count; i++) {
        const ClockStack *stack = &clock->stacks.items[i];
        const ClockFunction *innermost =
            &clock->functions.items[stack->functions.items[stack->functions.count - 1]];
        bool passes = false;
        for (size_t j = 0; j < stack->functions.count && !passes; j++)
            passes = is_chosen(view, &clock->functions.items[stack->functions.items[j]]);
        if (passes)
            LIST_PUSH(view->arena, &view->rows,
                      (ClockRow){innermost, stack, innermost->place.line, stack->weight,
                                 stack->weight.all});
    }
    for (size_t i = 0; view->view.by != BY_STACK && i < clock->functions.count; i++) {
        const ClockFunction *function = &clock->functions.items[i];
        double rank = view->view.inclusive && !isnan(function->inclusive) ? function->inclusive
                                                                          : function->weight.all;
        if (!is_chosen(view, function))
            continue;
        if (view->view.by == BY_LINE)
            add_lines(view, function);
        else
            LIST_PUSH(view->arena, &view->rows,
                      (ClockRow){function, NULL, function->place.line, function->weight, rank});
    }
    if (view->rows.count > 1)
        qsort(view->rows.items, view->rows.count, sizeof(ClockRow), by_falling_rank);
}

/* Innermost first, so that a row which is cut to the table's width keeps what matters most. */
static const char *name_stack(const ClockView *view, const ClockStack *stack)
{
    Buffer names = {0};
    for (size_t i = stack->functions.count; i-- > 0;)
        buffer_format(&names, "%s%s",
                      name_of(view, &view->clock->functions.items[stack->functions.items[i]]),
                      i > 0           ? " < "
                      : stack->is_cut ? " < ?"
                                      : "");
    const char *name = arena_string(view->arena, buffer_text(&names));
    buffer_free(&names);
    return name;
}

static const char *name_row(const ClockView *view, const ClockRow *row)
{
    const FunctionPlace *place = &row->function->place;
    const char *home = file_name(*place->file ? place->file : place->object);
    const char *name = name_of(view, row->function);
    if (row->stack)
        return name_stack(view, row->stack);
    if (view->view.by == BY_LINE && row->line > 0)
        return arena_format(view->arena, "%s:%d %s", home, row->line, name);
    if (view->view.by == BY_LINE)
        return arena_format(view->arena, "%s (no line)", name);
    return *home && strcmp(home, name) != 0 ? arena_format(view->arena, "%s (%s)", name, home)
                                            : name;
}

static bool has_inclusive(const ClockView *view)
{
    return view->view.by != BY_LINE && view->view.by != BY_STACK && view->rows.count > 0 &&
           !isnan(view->rows.items[0].function->inclusive);
}

static void put_percentage(const ClockView *view, double weight)
{
    if (weight >= LEAST_ROW_WEIGHT / 2)
        buffer_format(view->out, " %6.1f%%", 100 * weight);
    else
        buffer_format(view->out, " %7s", "");
}

static void put_row(const ClockView *view, ClockWeight weight, double inclusive, const char *name)
{
    size_t start = view->out->size;
    buffer_format(view->out, " %6.1f%%", 100 * weight.all);
    if (!isnan(view->clock->seconds))
        buffer_format(view->out, " %9.1f", 1e3 * weight.all * view->clock->seconds);
    put_percentage(view, weight.kernel);
    if (has_inclusive(view))
        put_percentage(view, inclusive);
    int room = REPORT_WIDTH - 2 - (int)(view->out->size - start);
    buffer_format(view->out, "  %s\n",
                  prose_quote(view->arena, name, view->is_whole ? INT_MAX : room));
}

static void put_notes(const ClockView *view)
{
    const ClockProfile *clock = view->clock;
    Buffer text = {0};
    if (clock->is_imported)
        buffer_format(&text, "These figures are imported from the %s.", clock->source);
    else
        buffer_format(&text,
                      "Real CPU time on %s, at %.2f GHz, from %" PRIu64 " samples of the %s.",
                      clock->cpu, clock->hertz / 1e9, clock->samples, clock->source);
    if (clock->runs > 1)
        buffer_format(&text, " The samples are of %d runs, and the time is that of the quickest.",
                      clock->runs);
    buffer_put(&text,
               " Time gives no Top-Down shares; `perfcast measure --clock` adds simulated ones.");
    if (!clock->is_imported)
        buffer_format(
            &text,
            " The program's exit status was %d. Other views: --by line, --by caller, --by stack, "
            "--sort inclusive.",
            clock->exit_status);
    else if (view->view.by == BY_LINE || view->view.by == BY_STACK)
        buffer_put(&text, " The export has no lines or stacks.");
    buffer_put_char(view->out, '\n');
    prose_put(view->out, 0, buffer_text(&text));
    buffer_free(&text);
}

static void put_table(const ClockView *view, size_t count)
{
    buffer_format(view->out, " %7s%s %7s%s  %s\n", "Time",
                  isnan(view->clock->seconds) ? "" : "        ms", "Kernel",
                  has_inclusive(view) ? "   Incl." : "",
                  view->view.by == BY_STACK  ? "Stack, from the innermost call"
                  : view->view.by == BY_LINE ? "Line"
                                             : "Function");
    for (const ClockRow *row = view->rows.items; row < view->rows.items + count; row++)
        put_row(view, row->weight, row->function->inclusive, name_row(view, row));
    if (count < view->rows.count)
        buffer_format(view->out, "  and %zu more, which --top 0 lists\n", view->rows.count - count);
    put_row(view, (ClockWeight){1, view->clock->kernel}, 0, "Total");
    put_notes(view);
}

static void put_figure(Buffer *out, double value)
{
    buffer_put_char(out, ',');
    if (!isnan(value))
        buffer_format(out, "%.6f", value);
}

static void put_csv(const ClockView *view, size_t count)
{
    Buffer *out = view->out;
    buffer_put(out, "file,name,line,origin,object,weight,kernel_weight,seconds");
    buffer_put(out, view->view.by == BY_STACK ? ",stack\n"
                    : has_inclusive(view)     ? ",inclusive_weight\n"
                                              : "\n");
    for (const ClockRow *row = view->rows.items; row < view->rows.items + count; row++) {
        const FunctionPlace *place = &row->function->place;
        csv_put_cell(out, place->file);
        buffer_put_char(out, ',');
        csv_put_cell(out, place->name);
        buffer_format(out, ",%d,%s,", row->line, origin_name(ORIGIN_CLOCK));
        csv_put_cell(out, place->object);
        put_figure(out, row->weight.all);
        put_figure(out, row->weight.kernel);
        put_figure(out, row->weight.all * view->clock->seconds);
        if (has_inclusive(view))
            put_figure(out, row->function->inclusive);
        if (row->stack) {
            buffer_put_char(out, ',');
            csv_put_cell(out, name_stack(view, row->stack));
        }
        buffer_put_char(out, '\n');
    }
}

/* Stacks name functions by their places in the list, so JSON always has them all. */
void report_clock(Buffer *out, Arena *arena, const Result *result, View view, const char *format)
{
    if (strcmp(format, "json") == 0) {
        json_put_document(out, result_to_json(result));
        return;
    }
    ClockView listing = {out, arena, result->clock, view,
                         view.full_names || strcmp(format, "csv") == 0};
    list_rows(&listing);
    size_t count = view.rows > 0 && view.rows < listing.rows.count ? view.rows : listing.rows.count;
    if (strcmp(format, "csv") == 0) {
        put_csv(&listing, count);
        return;
    }
    while (view.rows == 0 && count > 0 &&
           (count > USUAL_ROWS || listing.rows.items[count - 1].rank < LEAST_ROW_WEIGHT))
        count--;
    put_table(&listing, count);
    buffer_put(out, result->warnings.count > 0 ? "\n" : "");
    report_warnings(out, &result->warnings);
}
