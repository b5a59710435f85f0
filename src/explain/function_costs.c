#include "explain/function_costs.h"

#include <stdlib.h>
#include <string.h>

static const double least_op = 1e-5, least_portion = 0.002, least_line = 0.01;

/* Of a line, or for line 0 of the whole function. */
typedef struct {
    const char *function;
    int line;
    double slots[SLOT_KIND_COUNT];
} Sum;

typedef struct {
    Arena arena;
    Map places;
    LIST(Sum) sums;
} Ledger;

static void add(Ledger *ledger, const char *function, int line, const OpCost *cost)
{
    uintptr_t key[] = {(uintptr_t)function, (uintptr_t)line};
    size_t place = *map_slot(&ledger->arena, &ledger->places, key, sizeof key, ledger->sums.count);
    if (place == ledger->sums.count)
        LIST_PUSH(&ledger->arena, &ledger->sums, (Sum){function, line});
    for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
        ledger->sums.items[place].slots[kind] += cost->slots[kind];
}

static int by_falling_weight(const void *left, const void *right)
{
    const LineResult *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->line - b->line;
}

static FunctionCost make_portion(Arena *arena, const Ledger *ledger, const char *name,
                                 const double *slots, const Cpu *cpu)
{
    double total = slots_total(slots);
    FunctionCost portion = {name, shares_from_slots(slots), total / cpu_issue_width(cpu)};
    for (const Sum *sum = ledger->sums.items; sum < ledger->sums.items + ledger->sums.count; sum++)
        if (sum->line > 0 && strcmp(sum->function, name) == 0 &&
            slots_total(sum->slots) >= least_line * total)
            LIST_PUSH(arena, &portion.lines,
                      (LineResult){sum->line, slots_total(sum->slots) / total,
                                   shares_from_slots(sum->slots)});
    if (portion.lines.count > 1)
        qsort(portion.lines.items, portion.lines.count, sizeof(LineResult), by_falling_weight);
    return portion;
}

void portions_find(Arena *arena, const FunctionAnalysis *analysis, const ReplayCost *cost,
                   Explanation *explanation)
{
    Ledger ledger = {0};
    const char *name = analysis->function->cfg->name;
    double total = slots_total(cost->slots);
    for (const OpCost *op = cost->ops.items; op < cost->ops.items + cost->ops.count; op++) {
        if (slots_total(op->slots) < least_op * total)
            continue;
        CodePlaces places = object_locate(analysis->code->object, op->op->address);
        for (const CodePlace *place = places.items;
             place < places.items + places.count && place->function; place++) {
            add(&ledger, place->function, 0, op);
            if (place->line > 0)
                add(&ledger, place->function, place->line, op);
        }
    }
    explanation->own = make_portion(arena, &ledger, name, cost->slots, analysis->cpu);
    for (const Sum *sum = ledger.sums.items; sum < ledger.sums.items + ledger.sums.count; sum++)
        if (sum->line == 0 && strcmp(sum->function, name) != 0 &&
            slots_total(sum->slots) >= least_portion * total)
            LIST_PUSH(arena, &explanation->inlined,
                      make_portion(arena, &ledger, sum->function, sum->slots, analysis->cpu));
    arena_free(&ledger.arena);
}
