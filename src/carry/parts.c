/* As in a run, inlined code counts for the function that it is written in, and a function's part
 * leaves out what it calls. */
#include "carry/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena, *scratch;
    Map places; /* by name, and by its number among the functions of that name */
    CarriedDiff *diff;
    LIST(uint64_t) texts; /* the hash of the first version's, for each of the diff's functions */
} PartLister;

static double *sum_by_body(Arena *scratch, const Carried *carried, int side)
{
    const CarryProgram *program = &carried->programs[side];
    double cycles = (double)(carried->run->total->cycles + carried->run->total->kernel_cycles);
    double *parts = ARENA_NEW(scratch, double, program->bodies.count);
    EACH_OF(site, &program->sites) {
        const CarryNode *node = &program->nodes.items[site->node];
        uint32_t body = site->word != CARRY_NONE ? program->words.items[site->word].body
                                                 : program->routines.items[node->routine].body;
        double own = carried->costs[side][site->node] - node_outside(program, node) / cycles;
        if (body != CARRY_NONE)
            parts[body] += node->count * (own / node_size(node) +
                                          (site->op->is_repeated ? site->outside / cycles : 0));
    }
    return parts;
}

static uint64_t hash_text(const CarryProgram *program, const CarryBody *body)
{
    uint64_t hash = HASH_START;
    for (uint32_t i = body->first_word; i < body->end_word; i++) {
        const ExpandedToken *token = program->words.items[i].token;
        hash = token_names_source_file(token) ? hash : hash_bytes(hash, token->text, token->size);
    }
    return hash;
}

/* The user's new version comes first, and so gives each function its place. */
static void add_version(PartLister *lister, const CarryProgram *program, const double *parts,
                        bool is_new)
{
    Map copies = {0};
    EACH_OF(body, &program->bodies) {
        const ExpandedToken *name = program->words.items[body->first_word].token;
        size_t size = strlen(body->name), fresh = lister->diff->functions.count;
        uint64_t key[] = {hash_bytes(HASH_START, body->name, size),
                          (*map_slot(lister->scratch, &copies, body->name, size, 0))++};
        size_t place = *map_slot(lister->scratch, &lister->places, key, sizeof key, fresh);
        uint64_t text = hash_text(program, body);
        if (place == fresh) {
            LIST_PUSH(lister->scratch, &lister->texts, text);
            LIST_PUSH(lister->arena, &lister->diff->functions,
                      (CarriedFunction){arena_string(lister->arena, name->file),
                                        arena_string(lister->arena, body->name), name->line,
                                        .code = is_new ? CHANGE_ADDED : CHANGE_REMOVED});
        }
        CarriedFunction *function = &lister->diff->functions.items[place];
        *(is_new ? &function->after : &function->before) = parts[body - program->bodies.items];
        if (place != fresh)
            function->code = lister->texts.items[place] == text ? CHANGE_SAME : CHANGE_EDITED;
    }
}

static double size_of_change(const CarriedFunction *function)
{
    double change = fabs(function->after - function->before);
    return isnan(change) ? fmax(function->before, function->after) : change;
}

static int by_change(const void *left, const void *right)
{
    const CarriedFunction *a = left, *b = right;
    double lead = size_of_change(b) - size_of_change(a);
    return lead != 0            ? (lead > 0) - (lead < 0)
           : a->line != b->line ? a->line - b->line
                                : strcmp(a->name, b->name);
}

void parts_list(Arena *arena, Arena *scratch, const Carried *carried, CarriedDiff *diff)
{
    const double least = 1e-6;
    PartLister lister = {arena, scratch, .diff = diff};
    for (int side = CARRY_NEW; side >= CARRY_OLD; side--) {
        int own = side ^ carried->is_reversed;
        add_version(&lister, &carried->programs[own], sum_by_body(scratch, carried, own), side);
    }
    double scale = carried->is_reversed && diff->has_change ? 1 + diff->change.value : 1;
    size_t kept = 0;
    EACH_OF(function, &diff->functions) {
        function->before *= scale;
        function->after *= scale;
        if (!diff->has_change)
            *(carried->is_reversed ? &function->before : &function->after) = NAN;
        if (fmax(function->before, function->after) >= least)
            diff->functions.items[kept++] = *function;
    }
    diff->functions.count = kept;
    if (kept > 1)
        qsort(diff->functions.items, kept, sizeof *diff->functions.items, by_change);
}
