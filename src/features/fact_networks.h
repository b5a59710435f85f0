/* The networks that predict the facts of machine code. They are read-only, so threads may share
 * them. */
#pragma once

#include "facts/predicted.h"
#include "features/fact_graph.h"

typedef struct {
    Architecture architecture;
    GgnnShape shape;
    int members; /* whose outputs are averaged; 0 if a model has none */
    float *weights;
} FactNetworks;

/* The number of weights of all the members. */
size_t fact_networks_size(const FactNetworks *networks);
/* One of them, alone. */
FactNetworks fact_networks_member(const FactNetworks *networks, int member);
/* Of their weights. */
uint64_t fact_networks_digest(const FactNetworks *networks);

/* The members' mean outputs for a graph with nodes, in `arena`. */
Readout fact_networks_run(Arena *arena, const FactNetworks *networks, const GgnnInput *input);
/* The facts of every function of a file, in `arena`. */
PredictedFacts fact_networks_predict(Arena *arena, const FactNetworks *networks,
                                     const PlacedInstructions *instructions);
