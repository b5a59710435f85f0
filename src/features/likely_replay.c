/* Short walks start from the blocks in proportion to their predicted work, step over calls, and
 * enter the function again where it returns. Each case is replayed at both 16-byte halves of a
 * fetch window, since only the linker will settle which it gets. */
#include "features/likely_replay.h"

#include "base/random.h"
#include "code/aliases.h"
#include "code/forced_replay.h"

#include <math.h>
#include <string.h>

enum { PLACEMENTS = 2, FUNCTION_ALIGNMENT = 16, WALK_LENGTH = 250 };
enum { FEWEST_WALKS = 2, MOST_WALKS = 16, INSTRUCTIONS_A_WALK = 40, LARGEST_BLOCK = 4096 };

/* The fractions that have built up since the last time. */
typedef struct {
    float taken, mispredict, misses[MISS_LEVELS];
} OwedEvents;

typedef struct {
    Arena *scratch;
    const Image *image;
    const CodeFunction *function;
    const HostFunction *host;
    const PredictedInstruction *facts; /* of the file */
    Simulator *simulator;
    Block **blocks;
    OwedEvents *owed; /* for each of the host's instructions */
    uint64_t shift;   /* of the code */
    bool is_at_best;
    Random random;
    Aliases aliases;
    uint64_t addresses[2 * LARGEST_BLOCK];
    uint8_t hits[2 * LARGEST_BLOCK];
} LikelyWalker;

static bool is_due(float *owed, float rate, bool may)
{
    *owed += rate;
    bool due = may && *owed >= 1;
    *owed -= (float)due;
    return due;
}

static bool can_replay(const LikelyWalker *walker, uint32_t block)
{
    return block != CFG_NONE && walker->function->blocks[block].count > 0 &&
           walker->function->blocks[block].count <= LARGEST_BLOCK;
}

/* A prefetch gets no address, since the caches that it would fill are bypassed. */
static void deal_accesses(LikelyWalker *walker, const CodeBlock *code, uint32_t first)
{
    size_t count = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        const Op *op = &code->ops[i];
        uint64_t address = aliases_step(&walker->aliases, op);
        float *owed = walker->owed[first + i - walker->host->first].misses;
        unsigned level = HIT_L1;
        for (unsigned j = 0; !walker->is_at_best && j < MISS_LEVELS; j++)
            level += is_due(&owed[j], walker->facts[first + i].misses[j], level == j);
        for (int j = 0; j < op->loads + op->stores; j++, count++) {
            walker->addresses[count] = op->operation == OPERATION_PREFETCH ? 0 : address;
            walker->hits[count] = j > 0 ? HIT_L1 : (uint8_t)level;
        }
    }
    if (op_calls(code->last))
        aliases_skip_call(&walker->aliases);
}

/* Of a table's targets, each in proportion to its predicted runs. */
static uint32_t draw_target(LikelyWalker *walker, const FlowEdge *edges, size_t count)
{
    uint32_t chosen = CFG_NONE;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double runs = can_replay(walker, edges[i].to)
                          ? walker->facts[walker->host->starts[edges[i].to]].runs
                          : 0;
        total += runs;
        chosen = random_unit(&walker->random) * total < runs ? edges[i].to : chosen;
    }
    return chosen;
}

/* Returns the block that follows. */
static uint32_t run_block(LikelyWalker *walker, uint32_t number)
{
    const CodeBlock *code = &walker->function->blocks[number];
    uint32_t first = walker->host->starts[number], last = first + code->count - 1;
    OwedEvents *owed = &walker->owed[last - walker->host->first];
    size_t count;
    const FlowEdge *edges = code_edges(walker->function, number, &count);
    uint32_t next =
        op_is_conditional_jump(code->last)
            ? (is_due(&owed->taken, walker->facts[last].taken, true) ? code->target : code->next)
            : draw_target(walker, edges, count);
    next = can_replay(walker, next) ? next : 0;
    deal_accesses(walker, code, first);
    bool is_wrong =
        !walker->is_at_best && is_due(&owed->mispredict, walker->facts[last].mispredicts, true);
    simulator_run(walker->simulator,
                  &(BlockRun){walker->blocks[number], code->count, code->access_count,
                              walker->addresses,
                              walker->function->blocks[next].cfg->address + walker->shift, NULL,
                              walker->hits, is_wrong});
    return next;
}

static void walk_from(LikelyWalker *walker, uint32_t number)
{
    aliases_reset(&walker->aliases, random_next(&walker->random));
    for (uint32_t done = 0; done < WALK_LENGTH && can_replay(walker, number);) {
        done += walker->function->blocks[number].count;
        number = run_block(walker, number);
    }
}

static void place_blocks(LikelyWalker *walker)
{
    memset(walker->hits, HIT_L1, sizeof walker->hits);
    for (uint32_t i = 0; i < walker->function->cfg->blocks.count; i++) {
        const CodeBlock *code = &walker->function->blocks[i];
        if (!can_replay(walker, i))
            continue;
        walker->blocks[i] =
            forced_replay_add_block(walker->scratch, walker->simulator, walker->image, code,
                                    code->cfg->address + walker->shift);
        simulator_warm(walker->simulator,
                       &(BlockRun){walker->blocks[i], code->count, .forced_hits = walker->hits});
    }
}

static void walk_all(LikelyWalker *walker, const PlacedInstructions *instructions, double phase)
{
    const HostFunction *host = walker->host;
    double work = 0,
           walks = fmin(FEWEST_WALKS + (double)host->count / INSTRUCTIONS_A_WALK, MOST_WALKS);
    for (uint32_t i = host->first; i < host->first + host->count; i++)
        work += walker->facts[i].slots[SHARE_RETIRING];
    double gap = work / walks, due = gap * phase;
    for (uint32_t i = host->first; gap > 0 && i < host->first + host->count; i++) {
        due -= walker->facts[i].slots[SHARE_RETIRING];
        while (due < 0) {
            walk_from(walker, instructions->all.items[i].block);
            due += gap;
        }
    }
}

/* `executions` is for each instruction, and then for each case. */
static void gather_costs(const LikelyWalker *walker, LikelyCost *costs, double *executions)
{
    for (uint32_t block = 0; block < walker->function->cfg->blocks.count; block++)
        for (uint32_t i = 0; can_replay(walker, block) && i < walker->function->blocks[block].count;
             i++) {
            size_t at = walker->host->starts[block] + i - walker->host->first;
            InstructionCost cost = block_cost(walker->blocks[block], i);
            executions[LIKELY_CASES * at + walker->is_at_best] += (double)cost.executions;
            for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
                costs[at].slots[walker->is_at_best][kind] += (double)cost.slots[kind];
        }
}

/* Both cases of a placement take the same walks. */
static void start_case(LikelyWalker *walker, int placement, int which)
{
    uint64_t start = (uint64_t)(1 + LIKELY_CASES * placement + which) << 32;
    walker->shift =
        start + (uint64_t)placement * FUNCTION_ALIGNMENT - walker->function->cfg->address;
    walker->is_at_best = which == LIKELY_AT_BEST;
    walker->random = (Random){(uint64_t)placement + 1};
    for (OwedEvents *owed = walker->owed; owed < walker->owed + walker->host->count; owed++) {
        *owed =
            (OwedEvents){(float)random_unit(&walker->random), (float)random_unit(&walker->random)};
        for (size_t level = 0; level < MISS_LEVELS; level++)
            owed->misses[level] = (float)random_unit(&walker->random);
    }
}

const LikelyCost *likely_replay(Arena *arena, const PlacedInstructions *instructions,
                                const PredictedFacts *facts, const Cpu *cpu, uint32_t host)
{
    const Code *code = instructions->compiled->code;
    size_t count = instructions->hosts[host].count;
    Arena scratch = {0};
    Cpu small = forced_replay_cpu(cpu);
    LikelyCost *costs = ARENA_NEW(arena, LikelyCost, count);
    double *executions = ARENA_NEW(&scratch, double, (LIKELY_CASES * count));
    LikelyWalker *walker = ARENA_NEW(&scratch, LikelyWalker, 1);
    *walker = (LikelyWalker){&scratch,
                             &code->object->image,
                             &code->functions[host],
                             &instructions->hosts[host],
                             facts->instructions,
                             simulator_create(&small),
                             ARENA_NEW(&scratch, Block *, code->functions[host].cfg->blocks.count),
                             ARENA_NEW(&scratch, OwedEvents, count)};
    for (int placement = 0; placement < PLACEMENTS; placement++)
        for (int which = 0; which < LIKELY_CASES; which++) {
            start_case(walker, placement, which);
            place_blocks(walker);
            walk_all(walker, instructions, (placement + 0.5) / PLACEMENTS);
            gather_costs(walker, costs, executions);
        }
    for (size_t i = 0; i < count; i++) {
        costs[i].weight = executions[LIKELY_CASES * i] > 0;
        for (int which = 0; which < LIKELY_CASES; which++)
            for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
                costs[i].slots[which][kind] /= fmax(executions[LIKELY_CASES * i + which], 1);
    }
    simulator_destroy(walker->simulator);
    arena_free(&scratch);
    return costs;
}

void likely_cost_add(LikelyCost *sum, const LikelyCost *cost, double weight)
{
    sum->weight += weight * cost->weight;
    for (int which = 0; which < LIKELY_CASES; which++)
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            sum->slots[which][kind] += weight * cost->slots[which][kind];
}

float *likely_cost_describe(float *out, const LikelyCost *cost)
{
    for (int which = 0; which < LIKELY_CASES; which++) {
        double slots = slots_total(cost->slots[which]);
        for (size_t kind = 0; kind < SLOT_KIND_COUNT; kind++)
            *out++ = (float)(cost->slots[which][kind] / slots);
        *out++ = (float)log1p(slots / cost->weight);
    }
    return out;
}

const char *likely_feature_name(Arena *arena, size_t index)
{
    static const char *const kinds[SLOT_KIND_COUNT + 1] = {
        "retiring", "fetch_latency", "fetch_bandwidth", "bad_speculation", "memory",
        "core",     "slots"};
    return arena_format(arena, "%s_%s", index < COUNT_OF(kinds) ? "likely" : "at_best",
                        kinds[index % COUNT_OF(kinds)]);
}
