#include "features/program/program_graph.h"

#include <math.h>
#include <string.h>

static const FunctionSummary no_function;

static void list_functions(Arena *arena, ProgramGraph *graph, Map *exported)
{
    for (uint32_t unit = 0; unit < graph->unit_count; unit++) {
        const UnitSummary *summary = &graph->units[unit];
        graph->firsts[unit] = (uint32_t)graph->functions.count;
        for (const FunctionSummary *function = summary->functions.items;
             function < summary->functions.items + summary->functions.count; function++) {
            const char *name = summary->names.items + function->name;
            bool is_main = strcmp(name, "main") == 0;
            if (!function->is_static)
                map_slot(arena, exported, name, strlen(name), graph->functions.count);
            graph->has_main |= is_main;
            LIST_PUSH(arena, &graph->functions,
                      (ProgramFunction){function, unit, function->is_address_taken, is_main});
        }
    }
    LIST_PUSH(arena, &graph->functions, (ProgramFunction){&no_function, SUMMARY_NONE});
}

static uint32_t find_exported(const Map *exported, const UnitSummary *unit, uint32_t name)
{
    size_t index = SUMMARY_NONE;
    map_find(exported, unit->names.items + name, strlen(unit->names.items + name), &index);
    return (uint32_t)index;
}

static void add_call(Arena *arena, ProgramGraph *graph, ProgramCall call)
{
    LIST_PUSH(arena, &graph->functions.items[call.caller].calls, call);
    LIST_PUSH(arena, &graph->functions.items[call.callee].callers, call);
}

static void link_calls(Arena *arena, ProgramGraph *graph, const Map *exported)
{
    uint32_t pointers = (uint32_t)graph->functions.count - 1;
    for (uint32_t caller = 0; caller < pointers; caller++) {
        const ProgramFunction *function = &graph->functions.items[caller];
        const UnitSummary *unit = &graph->units[function->unit];
        for (uint32_t i = 0; i < function->summary->call_count; i++) {
            const CallSummary *call = &unit->calls.items[function->summary->first_call + i];
            uint32_t callee =
                call->callee != SUMMARY_NONE ? graph->firsts[function->unit] + call->callee
                : call->name != SUMMARY_NONE ? find_exported(exported, unit, call->name)
                                             : pointers;
            if (callee != SUMMARY_NONE)
                add_call(arena, graph, (ProgramCall){caller, callee, call, call->runs});
        }
    }
}

/* Each target takes more than an even part of the calls, since a few of them get most. */
static void link_pointers(Arena *arena, ProgramGraph *graph, const Map *exported)
{
    for (const UnitSummary *unit = graph->units; unit < graph->units + graph->unit_count; unit++)
        for (size_t i = 0; i < unit->addressed.count; i++) {
            uint32_t target = find_exported(exported, unit, unit->addressed.items[i]);
            if (target != SUMMARY_NONE)
                graph->functions.items[target].is_address_taken = true;
        }
    uint32_t pointers = (uint32_t)graph->functions.count - 1;
    double targets = 0;
    for (uint32_t i = 0; i < pointers; i++)
        targets += graph->functions.items[i].is_address_taken;
    for (uint32_t i = 0; i < pointers; i++)
        if (graph->functions.items[i].is_address_taken)
            add_call(arena, graph, (ProgramCall){pointers, i, NULL, 1 / sqrt(targets)});
}

ProgramGraph program_graph_join(Arena *arena, const UnitSummary *units, size_t count, bool is_whole)
{
    ProgramGraph graph = {units, count, ARENA_NEW(arena, uint32_t, count), .is_whole = is_whole};
    Map exported = {0};
    list_functions(arena, &graph, &exported);
    link_calls(arena, &graph, &exported);
    link_pointers(arena, &graph, &exported);
    for (size_t i = 0; !(is_whole && graph.has_main) && i + 1 < graph.functions.count; i++)
        graph.functions.items[i].is_entry |= !graph.functions.items[i].summary->is_static;
    return graph;
}
