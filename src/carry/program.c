#include "carry/program.h"

#include "binary/clone_names.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    CarryProgram *program;
    Map bodies;   /* by the hash of their text */
    Map pointers; /* the names that are used other than to call or declare a function */
    const ExpandedUnit *unit;
    size_t unit_number;
    uint32_t *words; /* by the unit's token: one more than its word, or 0 */
} ProgramBuilder;

/* One past the brace that closes the function whose name is this token. */
static size_t find_body_end(const ExpandedUnit *unit, size_t name)
{
    size_t depth = 0;
    for (size_t i = name; i < unit->tokens.count; i++) {
        depth += token_is(&unit->tokens.items[i], "{");
        if (depth > 0 && token_is(&unit->tokens.items[i], "}") && --depth == 0)
            return i + 1;
    }
    return unit->tokens.count;
}

static void add_body(ProgramBuilder *builder, const char *name, size_t first)
{
    CarryProgram *program = builder->program;
    const ExpandedToken *tokens = builder->unit->tokens.items;
    size_t end = find_body_end(builder->unit, first);
    uint64_t key[] = {HASH_START, end - first};
    for (size_t i = first; i < end; i++)
        key[0] = hash_bytes(key[0], tokens[i].text, tokens[i].size);
    size_t body =
        *map_slot(builder->arena, &builder->bodies, key, sizeof key, program->bodies.count);
    if (body == program->bodies.count) {
        uint32_t start = (uint32_t)program->words.count;
        LIST_PUSH(builder->arena, &program->bodies,
                  (CarryBody){name, start, start + (uint32_t)(end - first)});
        for (size_t i = first; i < end; i++)
            LIST_PUSH(builder->arena, &program->words, (CarryWord){&tokens[i], (uint32_t)body});
    }
    for (size_t i = first; i < end; i++)
        builder->words[i] = program->bodies.items[body].first_word + (uint32_t)(i - first) + 1;
}

static bool is_own_token(const ExpandedUnit *unit, int line)
{
    return line > 0 && (size_t)line <= unit->tokens.count &&
           !unit->tokens.items[line - 1].is_opaque;
}

static uint32_t find_word(ProgramBuilder *builder, const CodePlace *place, int line)
{
    if (!place->function || !is_own_token(builder->unit, place->function_line))
        return CARRY_NONE;
    if (!builder->words[place->function_line - 1])
        add_body(builder, place->function, (size_t)place->function_line - 1);
    return is_own_token(builder->unit, line) ? builder->words[line - 1] - 1 : CARRY_NONE;
}

/* What is inlined from a system header counts for the call. */
static void add_site(ProgramBuilder *builder, const Op *op)
{
    CarryProgram *program = builder->program;
    CodePlaces places = object_locate(&builder->unit->object, op->address);
    CarrySite site = {op, (uint32_t)program->nodes.count, CARRY_NONE};
    memset(site.callers, 0xff, sizeof site.callers);
    for (int i = 0, depth = 0; i < places.count; i++) {
        uint32_t word = find_word(builder, &places.items[i], places.items[i].source.line);
        if (site.word == CARRY_NONE)
            site.word = word;
        else if (word != CARRY_NONE && depth < DEEPEST_CONTEXT)
            site.callers[depth++] = word;
    }
    LIST_PUSH(builder->arena, &program->sites, site);
}

static void add_node(ProgramBuilder *builder, const CodeFunction *function, uint32_t number,
                     uint32_t first_routine)
{
    CarryProgram *program = builder->program;
    const CodeBlock *block = &function->blocks[number];
    uint32_t first_node = (uint32_t)program->nodes.count - number;
    CarryNode node = {block,
                      (uint32_t)program->routines.count,
                      .first_site = (uint32_t)program->sites.count,
                      .first_edge = (uint32_t)program->edges.count,
                      .callee = CARRY_NONE,
                      .counterpart = CARRY_NONE};
    if (block->call && block->call->function != CFG_NONE)
        node.callee = first_routine + block->call->function;
    for (uint32_t i = 0; i < block->count; i++)
        add_site(builder, &block->ops[i]);
    size_t count;
    const FlowEdge *edges = code_edges(function, number, &count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(builder->arena, &program->edges,
                  (CarryEdge){first_node + edges[i].to, edges[i].kind != FLOW_NEXT});
    node.end_site = (uint32_t)program->sites.count;
    node.end_edge = (uint32_t)program->edges.count;
    node.stop = count == 0;
    LIST_PUSH(builder->arena, &program->nodes, node);
}

static void add_routine(ProgramBuilder *builder, const CfgFunction *cfg, uint32_t first_routine)
{
    CarryProgram *program = builder->program;
    const CodeFunction *function = code_function(builder->unit->code, cfg);
    CodePlaces places = object_locate(&builder->unit->object, cfg->address);
    const CodePlace *place = &places.items[places.count - 1];
    uint32_t word = find_word(builder, place, place->function_line);
    CarryRoutine routine = {arena_copy(builder->arena, cfg->name, clone_symbol_length(cfg->name)),
                            cfg,
                            builder->unit,
                            builder->unit_number,
                            word < program->words.count ? program->words.items[word].body
                                                        : CARRY_NONE,
                            (uint32_t)program->nodes.count,
                            .twin = CARRY_NONE,
                            .namesake = CARRY_NONE};
    for (uint32_t i = 0; i < cfg->blocks.count; i++)
        add_node(builder, function, i, first_routine);
    routine.end_node = (uint32_t)program->nodes.count;
    LIST_PUSH(builder->arena, &program->routines, routine);
}

static void add_unit(ProgramBuilder *builder, const ExpandedUnit *unit)
{
    uint32_t first_routine = (uint32_t)builder->program->routines.count;
    builder->unit = unit;
    builder->words = ARENA_NEW(builder->arena, uint32_t, unit->tokens.count);
    EACH_OF(function, &unit->object.cfg.functions)
        add_routine(builder, function, first_routine);
    for (size_t i = 0; i + 1 < unit->tokens.count; i++) {
        const ExpandedToken *token = &unit->tokens.items[i];
        if (token_is_name(token) && !token_is(token + 1, "(") &&
            !(token_is(token + 1, ")") && i + 2 < unit->tokens.count && token_is(token + 2, "(")))
            map_slot(builder->arena, &builder->pointers, token->text, token->size, 0);
    }
}

/* Joins the calls between units, as the linker would. */
static void link_units(ProgramBuilder *builder)
{
    CarryProgram *program = builder->program;
    Map symbols = {0};
    EACH_OF(routine, &program->routines) {
        const char *symbol = routine->cfg->name;
        map_slot(builder->arena, &symbols, symbol, strlen(symbol),
                 (size_t)(routine - program->routines.items));
        routine->is_pointed_to = map_find(&builder->pointers, symbol, strlen(symbol), NULL);
    }
    EACH_OF(node, &program->nodes) {
        const char *name = node->code->call ? node->code->call->name : NULL;
        size_t routine;
        if (!name || !map_find(&symbols, name, strlen(name), &routine))
            continue;
        node->callee = (uint32_t)routine;
        if (!program->routines.items[routine].cfg->returns && op_calls(node->code->last)) {
            node->end_edge = node->first_edge;
            node->stop = 1;
        }
    }
}

CarryProgram carry_program_build(Arena *arena, const ExpandedUnits *units)
{
    CarryProgram program = {*units};
    ProgramBuilder builder = {arena, &program};
    for (; builder.unit_number < units->count; builder.unit_number++)
        if (units->items[builder.unit_number])
            add_unit(&builder, units->items[builder.unit_number]);
    link_units(&builder);
    return program;
}

double program_work(const CarryProgram *program)
{
    double work = 0;
    EACH_OF(node, &program->nodes)
        work += node->count * node_size(node);
    return work;
}

/* A routine's calls of itself are in its counts already. */
double *program_include_callees(Arena *arena, const CarryProgram *program, const double *own)
{
    enum { CALL_DEPTHS = 8 };
    double *calls = ARENA_NEW(arena, double, program->routines.count);
    double *costs = ARENA_NEW(arena, double, program->nodes.count);
    for (int depth = 0; depth < CALL_DEPTHS; depth++)
        for (uint32_t i = 0; i < program->routines.count; i++) {
            const CarryRoutine *routine = &program->routines.items[i];
            double sum = 0;
            for (uint32_t k = routine->first_node; k < routine->end_node; k++) {
                const CarryNode *node = &program->nodes.items[k];
                costs[k] =
                    own[k] +
                    (node->callee != CARRY_NONE && node->callee != i ? calls[node->callee] : 0);
                sum += node->count * costs[k];
            }
            calls[i] = routine->entries > 0 ? fmin(sum, 1) / routine->entries : 0;
        }
    return costs;
}

/* ---- Twins ---- */

/* Addresses do not count, and nor do the numbers that an error reports, such as its line. */
static uint64_t hash_node(uint64_t hash, const CarryProgram *program, const CarryNode *node)
{
    const CarryRoutine *routine = &program->routines.items[node->routine];
    EACH_SITE(site, program, node) {
        const Op *op = site->op;
        bool has_number = !op_branches(op) && !node->code->never_returns;
        uint64_t parts[] = {op->mnemonic,
                            op->reads,
                            op->writes,
                            op->base,
                            op->index,
                            op->size,
                            has_number ? (uint64_t)op->number : 0,
                            op->is_absolute ? 0 : (uint64_t)op->displacement};
        hash = op->operation == OPERATION_NOP ? hash : hash_bytes(hash, parts, sizeof parts);
    }
    EACH_EDGE(edge, program, node)
        hash = hash_bytes(hash, &(uint32_t){edge->to - routine->first_node}, sizeof(uint32_t));
    const char *callee = node->callee != CARRY_NONE ? program->routines.items[node->callee].name
                         : node->code->call         ? node->code->call->name
                                                    : NULL;
    return hash_bytes(hash, callee ? callee : "", callee ? strlen(callee) + 1 : 1);
}

static uint64_t hash_routine(const CarryProgram *program, const CarryRoutine *routine)
{
    uint64_t hash = hash_bytes(HASH_START, routine->name, strlen(routine->name));
    EACH_NODE(node, program, routine)
        hash = hash_node(hash, program, node);
    return hash;
}

/* From the closest tie to the loosest. */
typedef enum { TIE_TWIN_IN_UNIT, TIE_SYMBOL_IN_UNIT, TIE_TWIN, TIE_SYMBOL, TIE_COUNT } Tie;

static void pair_routines(Arena *arena, CarryProgram programs[2], Tie tie)
{
    bool are_twins = tie == TIE_TWIN_IN_UNIT || tie == TIE_TWIN;
    Map olds = {0};
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        for (uint32_t i = 0; i < programs[side].routines.count; i++) {
            CarryRoutine *routine = &programs[side].routines.items[i];
            if (routine->namesake != CARRY_NONE)
                continue;
            const char *symbol = routine->cfg->name;
            uint64_t key[] = {are_twins ? hash_routine(&programs[side], routine)
                                        : hash_bytes(HASH_START, symbol, strlen(symbol)),
                              tie < TIE_TWIN ? routine->unit_number : 0};
            size_t place = *map_slot(arena, &olds, key, sizeof key, side ? CARRY_NONE : i);
            CarryRoutine *old =
                side && place != CARRY_NONE ? &programs[CARRY_OLD].routines.items[place] : NULL;
            if (!old || old->namesake != CARRY_NONE)
                continue;
            routine->namesake = (uint32_t)place;
            old->namesake = i;
            routine->twin = are_twins ? routine->namesake : CARRY_NONE;
            old->twin = are_twins ? i : CARRY_NONE;
        }
}

void carry_find_twins(Arena *arena, CarryProgram programs[2])
{
    for (Tie tie = 0; tie < TIE_COUNT; tie++)
        pair_routines(arena, programs, tie);
}
