#include "features/fact_networks.h"

#include "base/hash.h"
#include "nn/kernels.h"

#include <math.h>
#include <string.h>

enum { DIGESTED_WEIGHTS = 1024 };
static const float largest_logarithm = 16;

size_t fact_networks_size(const FactNetworks *networks)
{
    return networks->members ? (size_t)networks->members * ggnn_weight_count(&networks->shape) : 0;
}

FactNetworks fact_networks_member(const FactNetworks *networks, int member)
{
    return (FactNetworks){networks->architecture, networks->shape, 1,
                          networks->weights + (size_t)member * ggnn_weight_count(&networks->shape)};
}

/* Each step of training changes the readout, which comes last. */
uint64_t fact_networks_digest(const FactNetworks *networks)
{
    size_t count = networks->members ? ggnn_weight_count(&networks->shape) : 0;
    size_t last = count < DIGESTED_WEIGHTS ? count : DIGESTED_WEIGHTS;
    uint64_t hash = HASH_START;
    for (int member = 0; member < networks->members; member++)
        hash = hash_bytes(hash, fact_networks_member(networks, member).weights + count - last,
                          last * sizeof(float));
    return hash;
}

Readout fact_networks_run(Arena *arena, const FactNetworks *networks, const GgnnInput *input)
{
    size_t outputs = readout_head_size(networks->shape.readout), nodes = input->node_count;
    Readout mean = {.outputs = ARENA_NEW(arena, float, outputs),
                    .places = ARENA_NEW(arena, float, (nodes * SHARE_COUNT)),
                    .marks = ARENA_NEW(arena, float, (nodes * MARK_COUNT))};
    float part = 1 / (float)networks->members;
    for (int member = 0; member < networks->members; member++) {
        Readout own = ggnn_predict(arena, &networks->shape,
                                   fact_networks_member(networks, member).weights, input);
        add_scaled(mean.outputs, own.outputs, part, outputs);
        add_scaled(mean.places, own.places, part, nodes * SHARE_COUNT);
        add_scaled(mean.marks, own.marks, part, nodes * MARK_COUNT);
    }
    return mean;
}

static float chance_of(float logit)
{
    return 1 / (1 + expf(-logit));
}

static float count_of(float logarithm)
{
    return expf(fminf(logarithm, largest_logarithm));
}

/* The last instruction is the one that may mispredict or miss, so the stalls of those are its own.
 */
static void spread_strand(PredictedInstruction *instructions, const Strand *strand,
                          const float *marks, const float *places)
{
    PredictedInstruction each = {fmaxf(count_of(marks[MARK_RUNS]) - (float)LEAST_MARKED_RUNS,
                                       (float)LEAST_MARKED_RUNS / 10)};
    PredictedInstruction *last = &instructions[strand->count - 1];
    bool is_lasts[SHARE_COUNT] = {[SHARE_BAD_SPECULATION] = strand->can_mispredict,
                                  [SHARE_BACK_END] = strand->ends_in_access};
    for (Share share = 0; share < SHARE_COUNT; share++)
        each.slots[share] = is_lasts[share] ? 0 : places[share] / (float)strand->count;
    for (uint32_t i = 0; i < strand->count; i++)
        instructions[i] = each;
    for (Share share = 0; share < SHARE_COUNT; share++)
        last->slots[share] = is_lasts[share] ? places[share] : last->slots[share];
    last->taken = strand->ends_in_branch ? chance_of(marks[MARK_TAKEN]) : 0;
    last->mispredicts = strand->can_mispredict ? chance_of(marks[MARK_MISPREDICTS]) : 0;
    for (size_t level = 0; strand->ends_in_access && level < MISS_LEVELS; level++)
        last->misses[level] = chance_of(marks[MARK_L1_MISSES + level]);
}

static void predict_host(Arena *scratch, const FactNetworks *networks,
                         const PlacedInstructions *instructions, uint32_t host,
                         const PredictedFacts *facts)
{
    FactGraph graph = fact_graph_build(scratch, scratch, instructions, host);
    if (graph.input.node_count == 0)
        return;
    const CfgFunction *cfg = instructions->compiled->code->functions[host].cfg;
    Readout readout = fact_networks_run(scratch, networks, &graph.input);
    memcpy(facts->functions[host].shares, readout.outputs, sizeof facts->functions->shares);
    facts->functions[host].heat = readout.outputs[readout_flag_at(networks->shape.readout)];
    float *trips = ARENA_NEW(scratch, float, cfg->loops.count);
    for (size_t node = 0; node < graph.input.node_count; node++) {
        const Strand *strand = &graph.strands[node];
        const float *marks = readout.marks + node * MARK_COUNT;
        spread_strand(facts->instructions + strand->first, strand, marks,
                      readout.places + node * SHARE_COUNT);
        if (strand->heads_loop)
            trips[cfg->blocks.items[instructions->all.items[strand->first].block].loop] =
                fmaxf(count_of(marks[MARK_TRIPS]), 1);
    }
    const HostFunction *own = &instructions->hosts[host];
    for (uint32_t i = own->first; i < own->first + own->count; i++) {
        uint32_t loop = cfg->blocks.items[instructions->all.items[i].block].loop;
        facts->instructions[i].trips = loop == CFG_NONE ? 0 : trips[loop];
    }
}

PredictedFacts fact_networks_predict(Arena *arena, const FactNetworks *networks,
                                     const PlacedInstructions *instructions)
{
    size_t hosts = instructions->compiled->code->object->cfg.functions.count;
    PredictedFacts facts = {ARENA_NEW(arena, PredictedFunction, hosts),
                            ARENA_NEW(arena, PredictedInstruction, instructions->all.count)};
    Arena scratch = {0};
    for (uint32_t host = 0; host < hosts; host++) {
        arena_reset(&scratch);
        predict_host(&scratch, networks, instructions, host, &facts);
    }
    arena_free(&scratch);
    return facts;
}
