/* The Callgrind format, version 1, as Valgrind's manual has it. Every name goes by a number after
 * its first use, which also keeps one that begins with a bracket from being misread. */
#include "report/exports/exports.h"

#include "base/text.h"
#include "report/rows.h"
#include "toolchain/command_line.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef LIST(const CallArc *) OutgoingArcs;

typedef struct {
    Buffer *out;
    Arena *arena;
    const RunStacks *stacks;
    Map objects, files, names;
} CallgrindWriter;

static void put_name(const CallgrindWriter *writer, Map *numbers, const char *key, const char *name)
{
    size_t fresh = numbers->count + 1;
    name = *name ? name : "???";
    size_t number = *map_slot(writer->arena, numbers, name, strlen(name), fresh);
    buffer_format(writer->out, "%s=(%zu)%s%s\n", key, number, number == fresh ? " " : "",
                  number == fresh ? text_printable(writer->arena, name) : "");
}

static void put_function(CallgrindWriter *writer, int64_t function, bool is_callee)
{
    const FunctionPlace *place = &writer->stacks->tree->functions.items[function];
    put_name(writer, &writer->objects, is_callee ? "cob" : "ob", place->object);
    put_name(writer, &writer->files, is_callee ? "cfi" : "fl", place->file);
    put_name(writer, &writer->names, is_callee ? "cfn" : "fn", writer->stacks->labels[function]);
}

static void put_events(const CallgrindWriter *writer, const RunCost *cost)
{
    for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++)
        if (writer->stacks->has[event])
            buffer_format(writer->out, " %" PRId64, stack_event_value(cost, event));
    buffer_put_char(writer->out, '\n');
}

static void put_cost(const CallgrindWriter *writer, int64_t line, const RunCost *cost)
{
    buffer_format(writer->out, "%" PRId64, line);
    put_events(writer, cost);
}

/* A line has no count of instructions, so those stay on line 0, with the code that has no line. */
static void put_lines(const CallgrindWriter *writer, const FunctionResult *function, RunCost left)
{
    RunCost whole = left;
    double slots = 0;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        slots += (double)whole.of[kind];
    for (size_t i = 0; function && i < function->lines.count; i++) {
        const LineResult *line = &function->lines.items[i];
        double part = fraction_as_stored(line->weight);
        Shares shares = shares_as_stored(&line->shares);
        RunCost cost =
            run_cost_from_shares(&shares, (uint64_t)llround(part * slots), line->kernel_cycles, 0);
        cost.of[COST_CYCLES] = llround(part * (double)whole.of[COST_CYCLES]);
        for (int kind = 0; kind < COST_KINDS; kind++) {
            cost.of[kind] = cost.of[kind] < left.of[kind] ? cost.of[kind] : left.of[kind];
            left.of[kind] -= cost.of[kind];
        }
        put_cost(writer, line->line, &cost);
    }
    put_cost(writer, 0, &left);
}

/* Readers take a call with a count of 0 for the caller's own cost. */
static void put_call(CallgrindWriter *writer, const CallArc *arc)
{
    put_function(writer, arc->callee, true);
    buffer_format(writer->out, "calls=%" PRId64 " %d\n", arc->count > 0 ? arc->count : 1,
                  writer->stacks->tree->functions.items[arc->callee].line);
    put_cost(writer, arc->line, &arc->cost);
}

static void put_header(const CallgrindWriter *writer, const RunCost *total)
{
    const RunStacks *stacks = writer->stacks;
    Buffer *out = writer->out;
    Arena *arena = writer->arena;
    buffer_put(out, "# callgrind format\nversion: 1\ncreator: perfcast " PERFCAST_VERSION "\n");
    buffer_format(out, "cmd: %s\n",
                  text_printable(arena, command_line_join(arena, &stacks->result->command)));
    StringList notes = notes_for_export(arena, stacks->result, stacks->unit);
    LIST_PUSH(arena, &notes, "A call that is inlined, or was not counted, has a count of 1.");
    for (size_t i = 0; i < notes.count; i++)
        buffer_format(out, "desc: Note: %s\n", notes.items[i]);
    buffer_put(out, "positions: line\n");
    for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++)
        if (stacks->has[event])
            buffer_format(out, "event: %s : %s\n", stack_events[event].word,
                          stack_events[event].title);
    buffer_put(out, "events:");
    for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++)
        if (stacks->has[event])
            buffer_format(out, " %s", stack_events[event].word);
    buffer_put(out, "\nsummary:");
    put_events(writer, total);
}

void export_callgrind(Buffer *out, Arena *arena, const RunStacks *stacks)
{
    CallgrindWriter writer = {out, arena, stacks};
    const FunctionPlaces *places = &stacks->tree->functions;
    CallSums graph = call_tree_sum(arena, stacks->tree);
    const FunctionResult **functions = run_find_functions(arena, stacks->result, places);
    OutgoingArcs *outgoing = ARENA_NEW(arena, OutgoingArcs, places->count);
    for (const CallArc *arc = graph.arcs.items; arc < graph.arcs.items + graph.arcs.count; arc++)
        LIST_PUSH(arena, &outgoing[arc->caller], arc);
    put_header(&writer, &graph.total);
    for (size_t i = 0; i < places->count; i++) {
        buffer_put_char(out, '\n');
        put_function(&writer, (int64_t)i, false);
        put_lines(&writer, functions[i], graph.own[i]);
        for (size_t j = 0; j < outgoing[i].count; j++)
            put_call(&writer, outgoing[i].items[j]);
    }
}
