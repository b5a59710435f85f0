#include "explain/function_costs.h"

#include "profile/totals.h"

#include <string.h>

/* The least parts of the whole that an instruction, an inlined function and a line must have. */
static const double least_op = 1e-5, least_function = 0.002, least_line = 0.01;

typedef struct {
    const char *name;
    FunctionTotal total;
} NamedTotal;

typedef LIST(NamedTotal) NamedTotals;

static FunctionTotal *total_of(Arena *arena, NamedTotals *functions, const char *name)
{
    size_t at = 0;
    while (at < functions->count && strcmp(functions->items[at].name, name) != 0)
        at++;
    if (at == functions->count)
        LIST_PUSH(arena, functions, (NamedTotal){name});
    return &functions->items[at].total;
}

static FunctionCost make_cost(Arena *arena, const NamedTotal *function, const double *slots,
                              const Cpu *cpu)
{
    double total = slots_total(slots);
    FunctionCost cost = {function->name, shares_from_slots(slots), total / cpu_issue_width(cpu)};
    for (size_t i = 0; i < function->total.lines.count; i++) {
        const LineTotal *line = &function->total.lines.items[i];
        if (slots_total(line->slots.of) >= least_line * total)
            LIST_PUSH(arena, &cost.lines,
                      (LineResult){line->line, slots_total(line->slots.of) / total,
                                   shares_from_slots(line->slots.of)});
    }
    lines_sort(cost.lines);
    return cost;
}

void function_costs_find(Arena *arena, const FunctionAnalysis *analysis, const ReplayCost *cost,
                         Explanation *explanation)
{
    Arena scratch = {0};
    NamedTotals functions = {0};
    LIST_PUSH(&scratch, &functions, (NamedTotal){analysis->function->cfg->name});
    double total = slots_total(cost->slots);
    for (const OpCost *op = cost->ops.items; op < cost->ops.items + cost->ops.count; op++) {
        if (slots_total(op->slots) < least_op * total)
            continue;
        CodePlaces places = object_locate(analysis->code->object, op->op->address);
        for (const CodePlace *place = places.items;
             place < places.items + places.count && place->function; place++)
            function_total_add(&scratch, total_of(&scratch, &functions, place->function),
                               place->line, op->slots);
    }
    explanation->own = make_cost(arena, &functions.items[0], cost->slots, analysis->cpu);
    for (size_t i = 1; i < functions.count; i++) {
        const double *slots = functions.items[i].total.slots.of;
        if (slots_total(slots) >= least_function * total)
            LIST_PUSH(arena, &explanation->inlined,
                      make_cost(arena, &functions.items[i], slots, analysis->cpu));
    }
    arena_free(&scratch);
}
