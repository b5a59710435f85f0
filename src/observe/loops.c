/* A loop is a strongly connected part of the control flow that the windows showed. Without the
 * edges back to its header, the parts that are still connected are the loops inside it. This needs
 * no dominators, so it also works on a graph with gaps. */
#include "observe/observer.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST_LOOP = 8, FEW_ENTRIES = 8 };

/* Of Tarjan's search. */
typedef struct {
    uint32_t order, low; /* 0 until it is reached */
    uint32_t next_edge;
    bool is_open;
    double entries;
} LoopNode;

typedef LIST(ObservedInstructions) Components;

typedef struct {
    ObservedRun *run;
    LoopNode *nodes; /* by an instruction's number */
    ObservedInstructions path, open;
    uint32_t order;
} LoopFinder;

/* Within its function, so a call leads to what follows it. Past the last, the count is negative. */
static ObservedEdge successor(const ObservedInstruction *instruction, size_t index)
{
    if (op_branches(&instruction->op) && !op_calls(&instruction->op))
        return index < instruction->targets.count ? instruction->targets.items[index]
                                                  : (ObservedEdge){NULL, -1};
    return (ObservedEdge){instruction->next, index == 0 ? instruction->sampled : -1};
}

static void reach(LoopFinder *finder, ObservedInstruction *instruction)
{
    finder->order++;
    finder->nodes[instruction->number] = (LoopNode){finder->order, finder->order, 0, true};
    LIST_PUSH(finder->run->arena, &finder->path, instruction);
    LIST_PUSH(finder->run->arena, &finder->open, instruction);
}

static void close_component(LoopFinder *finder, const ObservedInstruction *root, Components *found)
{
    ObservedInstructions members = {0};
    bool is_alone = finder->open.items[finder->open.count - 1] == root;
    for (ObservedInstruction *member = NULL; member != root;) {
        member = finder->open.items[--finder->open.count];
        finder->nodes[member->number].is_open = false;
        if (!is_alone)
            LIST_PUSH(finder->run->arena, &members, member);
    }
    if (!is_alone)
        LIST_PUSH(finder->run->arena, found, members);
}

static void search_from(LoopFinder *finder, ObservedInstruction *start, Components *found)
{
    const ObservedLoop *around = start->loop;
    for (reach(finder, start); finder->path.count > 0;) {
        ObservedInstruction *at = finder->path.items[finder->path.count - 1];
        LoopNode *node = &finder->nodes[at->number];
        ObservedEdge edge = successor(at, node->next_edge++);
        const LoopNode *other = edge.to ? &finder->nodes[edge.to->number] : NULL;
        if (edge.count < 0) {
            if (--finder->path.count > 0) {
                LoopNode *parent =
                    &finder->nodes[finder->path.items[finder->path.count - 1]->number];
                parent->low = node->low < parent->low ? node->low : parent->low;
            }
            if (node->low == node->order)
                close_component(finder, at, found);
        } else if (!other || edge.to->holder != at->holder || edge.to->loop != around ||
                   (around && edge.to == around->header)) {
            continue;
        } else if (!other->order) {
            reach(finder, edge.to);
        } else if (other->is_open && other->order < node->low) {
            node->low = other->order;
        }
    }
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = (*(ObservedInstruction *const *)left)->number,
             b = (*(ObservedInstruction *const *)right)->number;
    return (a > b) - (a < b);
}

/* Windows seldom see a long loop begin. But if its last instruction is its only way out, the one
 * after that has an exact count. */
static double count_trips(const LoopFinder *finder, const ObservedLoop *loop,
                          const ObservedInstructions *members, double entries)
{
    const ObservedInstruction *header = loop->header, *last = members->items[members->count - 1];
    if (observed_rate(header, entries) * header->samples >= FEW_ENTRIES)
        return header->sampled / entries;
    const InstructionProfile *after = profile_find_site(finder->run->profile, last->site->object,
                                                        last->site->offset + last->op.length);
    bool has_one_exit = after && after->executions > 0 && op_is_conditional_jump(&last->op);
    EACH_OBSERVED(member, members)
        has_one_exit &=
            member == last || !op_is_conditional_jump(&member->op) || member->targets.count > 1;
    if (has_one_exit)
        return header->executions / fmax((double)after->executions, entries);
    return entries > 0 && header->sampled / entries < FEW_ENTRIES ? header->sampled / entries
                                                                  : INFINITY;
}

static void find_loops(LoopFinder *finder, const ObservedInstructions *instructions, int depth);

/* Its header is where it is most often entered, or else its first instruction. */
static void build_loop(LoopFinder *finder, ObservedLoop *loop, const ObservedInstructions *members,
                       int depth)
{
    double entries = 0;
    loop->header = members->items[0];
    EACH_OBSERVED(member, members) {
        entries += finder->nodes[member->number].entries;
        if (finder->nodes[member->number].entries > finder->nodes[loop->header->number].entries)
            loop->header = member;
    }
    loop->trips = count_trips(finder, loop, members, entries);
    if (depth < DEEPEST_LOOP)
        find_loops(finder, members, depth + 1);
    EACH_OBSERVED(member, members) {
        loop->has_inner_loops |= member->loop != loop;
        if (member->loop != loop)
            continue;
        LIST_PUSH(finder->run->arena, &loop->body, member);
        loop->instructions += observed_rate(loop->header, member->sampled);
        loop->calls += op_calls(&member->op) ? observed_rate(loop->header, member->sampled) : 0;
        loop->cycles += member->cycles;
    }
}

static void find_loops(LoopFinder *finder, const ObservedInstructions *instructions, int depth)
{
    ObservedRun *run = finder->run;
    Components found = {0};
    ObservedLoop *around = instructions->count > 0 ? instructions->items[0]->loop : NULL;
    EACH_OBSERVED(instruction, instructions)
        finder->nodes[instruction->number] = (LoopNode){0};
    EACH_OBSERVED(instruction, instructions)
        if (!finder->nodes[instruction->number].order)
            search_from(finder, instruction, &found);
    for (ObservedInstructions *members = found.items; members < found.items + found.count;
         members++) {
        ObservedLoop *loop = ARENA_NEW(run->arena, ObservedLoop, 1);
        loop->parent = around;
        LIST_PUSH(run->arena, &run->loops, loop);
        qsort(members->items, members->count, sizeof(void *), by_number);
        EACH_OBSERVED(member, members)
            member->loop = loop;
    }
    EACH_OBSERVED(instruction, instructions) {
        ObservedEdge edge;
        for (size_t i = 0; (edge = successor(instruction, i)).count >= 0; i++)
            if (edge.to && edge.to->holder == instruction->holder && edge.to->loop &&
                edge.to->loop != instruction->loop && edge.to->loop->parent == around)
                finder->nodes[edge.to->number].entries += edge.count;
    }
    for (ObservedInstructions *members = found.items; members < found.items + found.count;
         members++)
        build_loop(finder, members->items[0]->loop, members, depth);
}

void observe_loops(ObservedRun *run)
{
    LoopFinder finder = {run, ARENA_NEW(run->arena, LoopNode, run->instructions.count)};
    for (size_t i = 0; i < run->profile->functions.count; i++)
        find_loops(&finder, &run->functions[i].held, 1);
}
