/* Many short walks start from nodes in proportion to their work. Each choice follows a sequence
 * that covers its range evenly, so a short sample has the right rates. The code is placed at each
 * 16-byte offset of a cache line in turn, since only the linker will settle that. */
#include "carry/sampling.h"

#include "base/random.h"
#include "code/aliases.h"
#include "code/forced_replay.h"

#include <math.h>

enum { PLACEMENTS = 4, WALKS = 120, WALK_LENGTH = 1000, LEAD_IN = 150, DEEPEST_STACK = 64 };

typedef struct {
    Block *block;
    double choice, step; /* where its sequence stands, and how it moves */
    double owed_mispredict;
    double slots, passes;
} SampledNode;

typedef struct {
    Arena *arena;
    const CarryProgram *program;
    Simulator *simulator;
    SampledNode *nodes;
    double *owed_misses; /* by site */
    uint64_t *places;    /* by routine: its address, or 0 */
    uint64_t free_address, offset;
    CarryIndexes *callers; /* by routine */
    Random random;
    Aliases aliases;
    uint32_t stack[DEEPEST_STACK], depth;
    uint64_t *addresses;
    uint8_t *hits;
} PathSampler;

static uint64_t address_of(PathSampler *sampler, const CarryNode *node)
{
    const CarryRoutine *routine = &sampler->program->routines.items[node->routine];
    uint64_t *place = &sampler->places[node->routine];
    if (!*place) {
        uint64_t size = 0;
        EACH_NODE(own, sampler->program, routine)
            size += own->code->cfg->size + 16;
        *place = sampler->free_address + sampler->offset;
        sampler->free_address += (size / LINE_SIZE + 2) * LINE_SIZE;
    }
    return *place + node->code->cfg->address - routine->cfg->address;
}

static Block *make_block(PathSampler *sampler, const CarryNode *node)
{
    const CodeBlock *code = node->code;
    const Image *image = &sampler->program->routines.items[node->routine].unit->object.image;
    Block *block = forced_replay_add_block(sampler->arena, sampler->simulator, image, code,
                                           address_of(sampler, node));
    simulator_warm(sampler->simulator,
                   &(BlockRun){block, code->count, .forced_hits = sampler->hits});
    return block;
}

static uint8_t deal_hit(const CarrySite *site, double *owed)
{
    unsigned level = HIT_L1;
    for (unsigned i = 0; i < MISS_LEVELS && site->misses[i] > 0; i++) {
        owed[i] += site->misses[i];
        bool is_due = level == i && owed[i] >= 1;
        owed[i] -= is_due;
        level += is_due;
    }
    return (uint8_t)level;
}

/* A prefetch gets no address, since the caches that it would fill are bypassed. */
static void deal_accesses(PathSampler *sampler, const CarryNode *node)
{
    size_t count = 0;
    for (uint32_t i = node->first_site; i < node->end_site; i++) {
        const CarrySite *site = &sampler->program->sites.items[i];
        uint64_t address = aliases_step(&sampler->aliases, site->op);
        for (int k = 0; k < site->op->loads + site->op->stores; k++, count++) {
            sampler->addresses[count] = site->op->operation == OPERATION_PREFETCH ? 0 : address;
            sampler->hits[count] =
                k > 0 ? HIT_L1 : deal_hit(site, sampler->owed_misses + (size_t)MISS_LEVELS * i);
        }
    }
}

/* NULL if it takes none. */
static const CarryEdge *choose_edge(const PathSampler *sampler, const CarryNode *node)
{
    SampledNode *own = &sampler->nodes[node - sampler->program->nodes.items];
    own->choice += own->step - (own->choice + own->step >= 1);
    double left = own->choice;
    const CarryEdge *last = NULL;
    EACH_EDGE(edge, sampler->program, node) {
        last = edge;
        if ((left -= edge->chance) < 0)
            break;
    }
    return last;
}

/* The rarer way takes most of the blame. */
static bool deal_mispredict(SampledNode *own, const CarryNode *node, const CarryEdge *edge)
{
    double rate = node->mispredicts;
    if (rate > 0 && node_ways(node) == 2) {
        double rare = fmax(fmin(edge->chance, 1 - edge->chance), 1e-12);
        double of_rare = fmin(rate * (1 - rare) / rare, 1);
        rate = edge->chance < 0.5 ? of_rare : (rate - of_rare * rare) / (1 - rare);
    }
    own->owed_mispredict += rate;
    bool is_due = own->owed_mispredict >= 1;
    own->owed_mispredict -= is_due;
    return is_due;
}

/* A walk that started inside a routine returns to any of its callers, by their counts. */
static uint32_t draw_caller(PathSampler *sampler, uint32_t routine)
{
    const CarryProgram *program = sampler->program;
    double left = random_unit(&sampler->random) * program->routines.items[routine].entries;
    EACH_OF(caller, &sampler->callers[routine])
        if ((left -= program->nodes.items[*caller].count) < 0)
            return *caller;
    return CARRY_NONE;
}

static uint32_t return_from(PathSampler *sampler, uint32_t routine)
{
    for (int tail_calls = 0; tail_calls < DEEPEST_STACK; tail_calls++) {
        uint32_t caller =
            sampler->depth > 0 ? sampler->stack[--sampler->depth] : draw_caller(sampler, routine);
        if (caller == CARRY_NONE)
            break;
        const CarryNode *node = &sampler->program->nodes.items[caller];
        if (!node->code->call->is_tail && node_ways(node) > 0)
            return sampler->program->edges.items[node->first_edge].to;
        routine = node->routine;
    }
    return CARRY_NONE;
}

static uint32_t find_next(PathSampler *sampler, const CarryNode *node, const CarryEdge *edge)
{
    bool calls = node->code->call && op_calls(node->code->last);
    if (node->callee != CARRY_NONE && (calls || !edge) && sampler->depth < DEEPEST_STACK) {
        if (calls)
            sampler->stack[sampler->depth++] = (uint32_t)(node - sampler->program->nodes.items);
        return sampler->program->routines.items[node->callee].first_node;
    }
    if (calls)
        aliases_skip_call(&sampler->aliases);
    return edge ? edge->to : return_from(sampler, node->routine);
}

static bool can_replay(const CarryNode *node)
{
    return node_size(node) > 0 && node_size(node) < UINT16_MAX / 2;
}

static uint32_t run_node(PathSampler *sampler, uint32_t number, bool counts)
{
    const CarryNode *nodes = sampler->program->nodes.items, *node = &nodes[number];
    SampledNode *own = &sampler->nodes[number];
    own->block = own->block ? own->block : make_block(sampler, node);
    deal_accesses(sampler, node);
    const CarryEdge *edge = choose_edge(sampler, node);
    uint32_t next = find_next(sampler, node, edge);
    uint64_t address = next == CARRY_NONE ? 0 : address_of(sampler, &nodes[next]);
    if (edge && !edge->is_jump && op_is_conditional_jump(node->code->last))
        address = address_of(sampler, node) + node->code->cfg->size;
    simulator_run(sampler->simulator,
                  &(BlockRun){own->block, node_size(node), node->code->access_count,
                              sampler->addresses, address, NULL, sampler->hits,
                              deal_mispredict(own, node, edge)});
    own->slots += counts ? (double)simulator_pass_time(sampler->simulator) : 0;
    own->passes += counts;
    return next;
}

/* A routine that is only called from afar is entered again when it returns. */
static void walk_from(PathSampler *sampler, uint32_t number)
{
    const CarryProgram *program = sampler->program;
    aliases_reset(&sampler->aliases, random_next(&sampler->random));
    sampler->depth = 0;
    for (uint32_t done = 0; done < WALK_LENGTH && can_replay(&program->nodes.items[number]);) {
        const CarryNode *node = &program->nodes.items[number];
        number = run_node(sampler, number, done >= LEAD_IN);
        number = number == CARRY_NONE ? program->routines.items[node->routine].first_node : number;
        done += node_size(node);
    }
}

static void sample_placement(PathSampler *sampler, const Cpu *cpu, uint64_t placement)
{
    const CarryProgram *program = sampler->program;
    sampler->simulator = simulator_create(cpu);
    sampler->places = ARENA_NEW(sampler->arena, uint64_t, program->routines.count);
    sampler->free_address = UINT64_C(1) << 32;
    sampler->offset = placement * LINE_SIZE / PLACEMENTS;
    double gap = program_work(program) / WALKS, due = gap * ((double)placement + 0.5) / PLACEMENTS;
    for (uint32_t i = 0; i < program->nodes.count; i++)
        sampler->nodes[i].block = NULL;
    for (uint32_t i = 0; gap > 0 && i < program->nodes.count; i++) {
        due -= program->nodes.items[i].count * node_size(&program->nodes.items[i]);
        for (int walks = 0; due < 0 && walks < WALKS; walks++) {
            walk_from(sampler, i);
            due += gap;
        }
    }
    simulator_destroy(sampler->simulator);
}

/* A node that no walk reached gets the mean pace. */
static void set_cycles(CarryProgram *program, const SampledNode *sampled, int width)
{
    double slots = 0, work = 0;
    for (size_t i = 0; i < program->nodes.count; i++) {
        slots += sampled[i].slots;
        work += sampled[i].passes * node_size(&program->nodes.items[i]);
    }
    EACH_OF(node, &program->nodes) {
        const SampledNode *own = &sampled[node - program->nodes.items];
        node->cycles =
            (own->passes > 0 ? own->slots / own->passes : node_size(node) * slots / fmax(work, 1)) /
            width;
    }
}

/* A continued fraction of small terms is far from every simple ratio, so its multiples spread out.
 */
static double even_step(Random *random)
{
    double step = 0;
    for (int i = 0; i < 24; i++)
        step = 1 / (1 + (double)random_below(random, 2) + step);
    return step;
}

static void prepare(PathSampler *sampler)
{
    const CarryProgram *program = sampler->program;
    size_t most = 1;
    for (uint32_t i = 0; i < program->nodes.count; i++) {
        const CarryNode *node = &program->nodes.items[i];
        most = node->code->access_count > most ? node->code->access_count : most;
        sampler->nodes[i].choice = random_unit(&sampler->random);
        sampler->nodes[i].step = even_step(&sampler->random);
        sampler->nodes[i].owed_mispredict = random_unit(&sampler->random);
        if (node->callee != CARRY_NONE && node->count > 0)
            LIST_PUSH(sampler->arena, &sampler->callers[node->callee], i);
    }
    for (size_t i = 0; i < MISS_LEVELS * program->sites.count; i++)
        sampler->owed_misses[i] = random_unit(&sampler->random);
    sampler->addresses = ARENA_NEW(sampler->arena, uint64_t, most);
    sampler->hits = ARENA_NEW(sampler->arena, uint8_t, most);
}

void sampling_cost_nodes(const Cpu *cpu, CarryProgram *program)
{
    Arena arena = {0};
    Cpu small = forced_replay_cpu(cpu);
    PathSampler sampler = {
        &arena, program, .nodes = ARENA_NEW(&arena, SampledNode, program->nodes.count),
        .owed_misses = ARENA_NEW(&arena, double, MISS_LEVELS * program->sites.count),
        .callers = ARENA_NEW(&arena, CarryIndexes, program->routines.count)};
    prepare(&sampler);
    for (uint64_t placement = 0; placement < PLACEMENTS; placement++)
        sample_placement(&sampler, &small, placement);
    set_cycles(program, sampler.nodes, cpu_issue_width(cpu));
    arena_free(&arena);
}
