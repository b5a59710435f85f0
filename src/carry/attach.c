/* The linker moves a routine as a whole, apart from its cold part. So it is found in the run by
 * trying each of its name's instructions as the entry, and following both in step. */
#include "carry/attach.h"

#include "carry/edge_counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef const AssemblyInstruction *RanInstruction;
typedef LIST(RanInstruction) RanInstructions;

typedef struct {
    Arena *arena;
    const Result *run;
    CarryProgram *program;
    Map holders; /* by name: its place in `held` */
    LIST(RanInstructions) held;
    Map addresses;       /* by holder and address: an instruction */
    bool *is_claimed;    /* by instruction */
    RanInstruction *ran; /* by site; NULL if it never did */
    int64_t *shifts;     /* by node: from its address to that in the run */
    uint32_t *stack;
    double *taken; /* by node: how often it jumped, in the sample */
    bool *is_seen; /* likewise */
} Attacher;

static const FunctionPlace *function_of(const Assembly *assembly, int64_t scope)
{
    return &assembly->functions.items[assembly->scopes.items[scope].function];
}

static const FunctionPlace *holder_of(const Assembly *assembly, RanInstruction instruction)
{
    return function_of(assembly, assembly_holder(assembly, instruction->scope));
}

static void index_run(Attacher *attacher)
{
    const Assembly *assembly = attacher->run->assembly;
    Arena *arena = attacher->arena;
    EACH_OF(instruction, &assembly->instructions) {
        const FunctionPlace *holder = holder_of(assembly, instruction);
        size_t place = *map_slot(arena, &attacher->holders, holder->name, strlen(holder->name),
                                 attacher->held.count);
        if (place == attacher->held.count)
            LIST_PUSH(arena, &attacher->held, (RanInstructions){0});
        LIST_PUSH(arena, &attacher->held.items[place], instruction);
        int64_t key[] = {(int64_t)place, instruction->address};
        map_slot(arena, &attacher->addresses, key, sizeof key,
                 (size_t)(instruction - assembly->instructions.items));
    }
}

static RanInstruction find_ran(const Attacher *attacher, size_t holder, int64_t address)
{
    int64_t key[] = {(int64_t)holder, address};
    size_t place;
    return map_find(&attacher->addresses, key, sizeof key, &place) && !attacher->is_claimed[place]
               ? &attacher->run->assembly->instructions.items[place]
               : NULL;
}

static bool is_filled_by_linker(const Image *image, const Op *op)
{
    for (uint64_t at = op->address; at < op->address + op->length; at++)
        if (image_is_relocated(image, at))
            return true;
    return false;
}

/* An immediate is printed last. Only its low byte is sure to be printed alike at every width. */
static bool has_same_number(const Op *op, const char *text)
{
    const char *last = strrchr(text, ',');
    if (op_branches(op) || !last || op->visible_operands == 0 ||
        op->visible_operands > COUNT_OF(op->operands) ||
        op->operands[op->visible_operands - 1].kind != OPERAND_NUMBER)
        return true;
    uint64_t mask = op->operands[0].size >= 4 ? UINT32_MAX : UINT8_MAX;
    return ((strtoull(last + 1, NULL, 16) ^ (uint64_t)op->number) & mask) == 0;
}

static bool is_same_instruction(const Image *image, const Op *op, RanInstruction ran)
{
    if (!ran || ran->size != op->length)
        return false;
    return op->operation == OPERATION_NOP || is_filled_by_linker(image, op) ||
           (strstr(ran->text, ZydisMnemonicGetString(op->mnemonic)) &&
            has_same_number(op, ran->text));
}

/* A call or a signal may end the program in any block, but not before its first instruction. */
static bool follow_node(Attacher *attacher, size_t holder, uint32_t number)
{
    const CarryProgram *program = attacher->program;
    const CarryNode *node = &program->nodes.items[number];
    const Image *image = &program->routines.items[node->routine].unit->object.image;
    for (uint32_t i = node->first_site; i < node->end_site; i++) {
        const Op *op = program->sites.items[i].op;
        attacher->ran[i] =
            find_ran(attacher, holder, (int64_t)op->address + attacher->shifts[number]);
        if (i == node->first_site && !attacher->ran[i])
            return true;
        if (!is_same_instruction(image, op, attacher->ran[i]))
            return false;
    }
    return true;
}

static int64_t shift_along(const Attacher *attacher, uint32_t from, const CarryEdge *edge)
{
    const CarryNode *nodes = attacher->program->nodes.items;
    const char *target = strstr(attacher->ran[nodes[from].end_site - 1]->text, " 0x");
    if (!edge->is_jump || nodes[from].code->has_table || !target)
        return attacher->shifts[from];
    return (int64_t)(strtoull(target, NULL, 16) - nodes[edge->to].code->cfg->address);
}

static bool follow_routine(Attacher *attacher, const CarryRoutine *routine, size_t holder,
                           int64_t entry)
{
    uint32_t *stack = attacher->stack;
    const CarryProgram *program = attacher->program;
    size_t depth = 0;
    stack[depth++] = routine->first_node;
    attacher->is_seen[routine->first_node] = true;
    attacher->shifts[routine->first_node] = entry - (int64_t)routine->cfg->address;
    while (depth > 0) {
        uint32_t number = stack[--depth];
        const CarryNode *node = &program->nodes.items[number];
        if (!follow_node(attacher, holder, number))
            return false;
        if (node_size(node) == 0 || !attacher->ran[node->first_site])
            continue;
        EACH_EDGE(edge, program, node)
            if (!attacher->is_seen[edge->to]) {
                attacher->is_seen[edge->to] = true;
                attacher->shifts[edge->to] = shift_along(attacher, number, edge);
                stack[depth++] = edge->to;
            }
    }
    return true;
}

static void forget_routine(Attacher *attacher, const CarryRoutine *routine)
{
    EACH_NODE(node, attacher->program, routine) {
        attacher->is_seen[node - attacher->program->nodes.items] = false;
        memset(attacher->ran + node->first_site, 0, node_size(node) * sizeof *attacher->ran);
    }
}

/* No instruction that goes on to the next one lies just before a routine. */
static bool may_be_entry(const RanInstructions *held, size_t place)
{
    RanInstruction before = place > 0 ? held->items[place - 1] : NULL;
    return !before || before->address + before->size != held->items[place]->address ||
           strstr(before->text, "ret") || strstr(before->text, "jmp") ||
           strstr(before->text, "call");
}

static bool place_at(Attacher *attacher, const CarryRoutine *routine, size_t holder,
                     int64_t address)
{
    const CarryNode *entry = &attacher->program->nodes.items[routine->first_node];
    if (node_size(entry) == 0 ||
        !is_same_instruction(&routine->unit->object.image, entry->code->ops,
                             find_ran(attacher, holder, address)))
        return false;
    if (follow_routine(attacher, routine, holder, address))
        return true;
    forget_routine(attacher, routine);
    return false;
}

/* `address` is where it starts in the run, or NO_VALUE. */
static bool place_routine(Attacher *attacher, const CarryRoutine *routine, int64_t address)
{
    size_t holder;
    if (attacher->is_seen[routine->first_node] ||
        !map_find(&attacher->holders, routine->name, strlen(routine->name), &holder))
        return false;
    if (address != NO_VALUE)
        return place_at(attacher, routine, holder, address);
    const RanInstructions *held = &attacher->held.items[holder];
    for (size_t i = 0; i < held->count; i++)
        if (may_be_entry(held, i) && place_at(attacher, routine, holder, held->items[i]->address))
            return true;
    return false;
}

static double rate_of(RanInstruction ran, int64_t events)
{
    return fmin(fmax((double)events, 0) / fmax((double)ran->cost.of[COST_INSTRUCTIONS], 1), 1);
}

static void mark_word(CarryProgram *program, uint32_t word)
{
    if (word != CARRY_NONE)
        program->bodies.items[program->words.items[word].body].has_run = true;
}

static void take_site(Attacher *attacher, CarrySite *site, RanInstruction ran)
{
    CarryProgram *program = attacher->program;
    CarryNode *node = &program->nodes.items[site->node];
    attacher->is_claimed[ran - attacher->run->assembly->instructions.items] = true;
    node->count = fmax(node->count, (double)ran->cost.of[COST_INSTRUCTIONS]);
    node->mispredicts = rate_of(ran, ran->mispredicts);
    attacher->taken[site->node] = ran->taken == NO_VALUE ? 0.5 : rate_of(ran, ran->taken);
    program->routines.items[node->routine].ran_cycles += (double)ran->cost.of[COST_CYCLES];
    site->misses[0] = rate_of(ran, ran->l1_misses);
    site->misses[2] = rate_of(ran, ran->l3_misses);
    site->misses[1] = fmax(rate_of(ran, ran->l2_misses), site->misses[2]);
    if (site->op->is_repeated)
        site->outside = (double)ran->cost.of[COST_CYCLES] / fmax(node->count, 1);
    mark_word(program, site->word);
    for (size_t i = 0; i < DEEPEST_CONTEXT; i++)
        mark_word(program, site->callers[i]);
}

/* A routine's callees are placed by its calls, since other files may have copies of them. */
static void take_routine(Attacher *attacher, uint32_t first)
{
    CarryProgram *program = attacher->program;
    CarryIndexes placed = {0};
    if (place_routine(attacher, &program->routines.items[first], NO_VALUE))
        LIST_PUSH(attacher->arena, &placed, first);
    for (size_t next = 0; next < placed.count; next++)
        EACH_NODE(node, program, &program->routines.items[placed.items[next]]) {
            RanInstruction last = NULL;
            for (uint32_t i = node->first_site; i < node->end_site && attacher->ran[i]; i++)
                take_site(attacher, &program->sites.items[i], last = attacher->ran[i]);
            const char *target =
                last && node->callee != CARRY_NONE ? strstr(last->text, " 0x") : NULL;
            if (target && place_routine(attacher, &program->routines.items[node->callee],
                                        (int64_t)strtoull(target, NULL, 16)))
                LIST_PUSH(attacher->arena, &placed, node->callee);
        }
}

static void take_routines(Attacher *attacher)
{
    const CarryProgram *program = attacher->program;
    Map copies = {0};
    EACH_OF(routine, &program->routines)
        ++*map_slot(attacher->arena, &copies, routine->name, strlen(routine->name), 0);
    for (int takes_copies = 0; takes_copies < 2; takes_copies++)
        for (uint32_t i = 0; i < program->routines.count; i++) {
            const char *name = program->routines.items[i].name;
            if (takes_copies || *map_slot(attacher->arena, &copies, name, strlen(name), 0) == 1)
                take_routine(attacher, i);
        }
}

/* ---- Calls that leave the program ---- */

typedef struct {
    double cycles, calls;
} LineCalls;

typedef struct {
    Map places;
    LIST(LineCalls) lines;
} OutsideCalls;

static LineCalls *calls_from(Arena *arena, OutsideCalls *all, const char *function, int64_t line)
{
    uint64_t key[] = {hash_bytes(HASH_START, function, strlen(function)), (uint64_t)line};
    size_t place = *map_slot(arena, &all->places, key, sizeof key, all->lines.count);
    if (place == all->lines.count)
        LIST_PUSH(arena, &all->lines, (LineCalls){0});
    return &all->lines.items[place];
}

/* What a callee spends in routines of the program, as through a callback, is left to those. */
static OutsideCalls sum_outside_calls(const Attacher *attacher)
{
    const CallTree *tree = attacher->run->calls;
    const Assembly *assembly = attacher->run->assembly;
    Arena *arena = attacher->arena;
    OutsideCalls all = {0};
    Map own = {0};
    EACH_OF(instruction, &assembly->instructions)
        for (int64_t scope = instruction->scope;
             scope != NO_VALUE && attacher->is_claimed[instruction - assembly->instructions.items];
             scope = assembly->scopes.items[scope].outer)
            function_place_slot(arena, &own, *function_of(assembly, scope), 1);
    const CallContext **exits = ARENA_NEW(arena, const CallContext *, tree->contexts.count);
    bool *is_own = ARENA_NEW(arena, bool, tree->contexts.count);
    for (size_t i = 0; i < tree->contexts.count; i++) {
        const CallContext *context = &tree->contexts.items[i];
        int64_t parent = context->parent;
        is_own[i] =
            *function_place_slot(arena, &own, tree->functions.items[context->function], 0) &&
            (!context->is_inlined || parent == NO_VALUE || is_own[parent]);
        if (is_own[i] || parent == NO_VALUE ||
            !(exits[i] = is_own[parent] ? context : exits[parent]))
            continue;
        int64_t caller = tree->contexts.items[exits[i]->parent].function;
        calls_from(arena, &all, tree->functions.items[caller].name, exits[i]->line)->cycles +=
            (double)run_cost_time(&context->cost);
    }
    return all;
}

static void price_calls(const Attacher *attacher)
{
    const CarryProgram *program = attacher->program;
    OutsideCalls all = sum_outside_calls(attacher);
    for (int pass = 0; pass < 2; pass++)
        EACH_OF(node, &program->nodes) {
            if (node->count == 0 || !node_calls_out(node))
                continue;
            RanInstruction ran = attacher->ran[node->end_site - 1];
            const char *caller = function_of(attacher->run->assembly, ran->scope)->name;
            LineCalls *line = calls_from(attacher->arena, &all, caller, ran->line);
            if (pass == 0)
                line->calls += node->count;
            else
                program->sites.items[node->end_site - 1].outside = line->cycles / line->calls;
        }
}

/* ---- The whole ---- */

static void count_entries(CarryProgram *program)
{
    EACH_OF(routine, &program->routines) {
        routine->entries = program->nodes.items[routine->first_node].count;
        EACH_NODE(node, program, routine)
            EACH_EDGE(edge, program, node)
                routine->entries -=
                    edge->to == routine->first_node ? node->count * edge->chance : 0;
        routine->from_afar = routine->entries = fmax(round(routine->entries), 0);
    }
    EACH_OF(node, &program->nodes)
        if (node->callee != CARRY_NONE) {
            CarryRoutine *callee = &program->routines.items[node->callee];
            callee->from_afar = fmax(callee->from_afar - node->count, 0);
        }
}

/* One that ran and was not found, or that was called and was not found. Padding may run, and is in
 * no block. */
static const char *find_stranger(const Attacher *attacher, const StringList *files)
{
    const Assembly *assembly = attacher->run->assembly;
    EACH_OF(instruction, &assembly->instructions) {
        const FunctionPlace *holder = holder_of(assembly, instruction);
        if (!attacher->is_claimed[instruction - assembly->instructions.items] &&
            strings_contain(files, holder->file) && !strstr(instruction->text, "nop"))
            return holder->name;
    }
    const CarryProgram *program = attacher->program;
    EACH_OF(node, &program->nodes)
        if (node->count > 0 && node->callee != CARRY_NONE && op_calls(node->code->last) &&
            !attacher->is_seen[program->routines.items[node->callee].first_node])
            return program->routines.items[node->callee].name;
    return NULL;
}

const char *carry_attach_run(Arena *arena, const Result *run, const StringList *files,
                             CarryProgram *program)
{
    Attacher attacher = {arena,
                         run,
                         program,
                         .is_claimed = ARENA_NEW(arena, bool, run->assembly->instructions.count),
                         .ran = ARENA_NEW(arena, RanInstruction, program->sites.count),
                         .shifts = ARENA_NEW(arena, int64_t, program->nodes.count),
                         .is_seen = ARENA_NEW(arena, bool, program->nodes.count)};
    attacher.stack = ARENA_NEW(arena, uint32_t, program->nodes.count);
    attacher.taken = ARENA_NEW(arena, double, program->nodes.count);
    index_run(&attacher);
    take_routines(&attacher);
    const char *stranger = find_stranger(&attacher, files);
    if (stranger)
        return stranger;
    edge_counts_infer(arena, program, attacher.taken);
    count_entries(program);
    price_calls(&attacher);
    return NULL;
}
