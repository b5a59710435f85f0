/* Everything that decides what `perfcast train` makes of its data. */
#pragma once

#include "forecast/model.h"
#include "nn/fit.h"

/* X(member, integer or real, name, default, least, most, help). scripts/train-forecast has the
 * shipped model's. */
// clang-format off
#define TRAIN_SETTINGS(X)                                                                          \
    X(source.architecture.width, integer, "width", 64, 1, GGNN_MAX_WIDTH, "of a node's state")     \
    X(source.architecture.layers, integer, "layers", 1, 1, GGNN_MAX_LAYERS, "stacked GGNN layers") \
    X(source.architecture.steps, integer, "steps", 3, 1, GGNN_MAX_STEPS,                           \
      "of message passing in a layer")                                                             \
    X(source.members, integer, "members", 1, 1, MOST_MEMBERS, "source networks to average")        \
    X(source.noise.dropout, real, "dropout", 0.05, 0, 0.95, "of each layer's input")                \
    X(source.noise.symbol_dropout, real, "token-dropout", 0.8, 0, 1, "of a function's sub-tokens") \
    X(source.epochs, integer, "epochs", 12, 1, 1e5, "at most")                                     \
    X(source.learning_rate, real, "learning-rate", 0.004, 1e-9, 1, "at its peak")                  \
    X(source.weight_decay, real, "weight-decay", 0.03, 0, 10, "of AdamW")                          \
    X(vocabulary_size, integer, "vocabulary-size", 1000, 256, 1e6, "sub-tokens to learn")          \
    X(max_nodes, integer, "max-nodes", 2000, 1, GRAPH_MAX_NODES,                                   \
      "larger graphs are scored but not learned from")                                             \
    X(compiled.architecture.width, integer, "compiled-width", 32, 1, GGNN_MAX_WIDTH,               \
      "--compiled-X is --X for the compiled networks")                                              \
    X(compiled.architecture.layers, integer, "compiled-layers", 2, 1, GGNN_MAX_LAYERS, "")         \
    X(compiled.architecture.steps, integer, "compiled-steps", 3, 1, GGNN_MAX_STEPS, "")            \
    X(compiled.members, integer, "compiled-members", 6, 1, MOST_MEMBERS, "")                       \
    X(compiled.noise.dropout, real, "compiled-dropout", 0.1, 0, 0.95, "")                          \
    X(compiled.noise.symbol_dropout, real, "compiled-symbol-dropout", 0.3, 0, 1, "")               \
    X(compiled.noise.number_dropout, real, "compiled-number-dropout", 0.3, 0, 0.95, "")            \
    X(compiled.epochs, integer, "compiled-epochs", 10, 1, 1e5, "")                                 \
    X(compiled.learning_rate, real, "compiled-learning-rate", 0.003, 1e-9, 1, "")                  \
    X(compiled.weight_decay, real, "compiled-weight-decay", 0.13, 0, 10, "")                       \
    X(alone, real, "alone", 0.25, 0, 1, "the part of the functions to learn from without their program") \
    X(facts.architecture.width, integer, "fact-width", 32, 1, GGNN_MAX_WIDTH,                      \
      "--fact-X is --X for the fact networks")                                                     \
    X(facts.architecture.layers, integer, "fact-layers", 2, 1, GGNN_MAX_LAYERS, "")                \
    X(facts.architecture.steps, integer, "fact-steps", 2, 1, GGNN_MAX_STEPS, "")                   \
    X(facts.members, integer, "fact-members", 2, 0, MOST_MEMBERS, "0, or at least 2")              \
    X(facts.noise.dropout, real, "fact-dropout", 0.05, 0, 0.95, "")                                \
    X(facts.noise.symbol_dropout, real, "fact-word-dropout", 0.4, 0, 1, "of the words in names")   \
    X(facts.epochs, integer, "fact-epochs", 5, 1, 1e5, "")                                         \
    X(facts.learning_rate, real, "fact-learning-rate", 0.005, 1e-9, 1, "")                         \
    X(facts.weight_decay, real, "fact-weight-decay", 0.1, 0, 10, "")                               \
    X(fact_own_weight, real, "fact-own-weight", 0.1, 0, 100, "") \
    X(balance, real, "fact-balance", 0.5, 0, 1, "1 makes small programs count about as large ones") \
    X(loss_weights.places, real, "line-weight", 0.3, 0, 100, "of the lines' labels in the loss")       \
    X(loss_weights.bins, real, "interval-weight", 0.1, 0, 100, "of each share's histogram")            \
    X(loss_weights.flag, real, "cost-weight", 0.5, 0, 100, "of the function's cost")                   \
    X(own_weight, real, "own-weight", 1, 0, 100, "of our own programs' functions")                 \
    X(stalled_weight, real, "stalled-weight", 2.5, 0.01, 100,                                        \
      "of functions over 30% Bad Speculation or Back-End at -O2")                                \
    X(idle, real, "idle", 0.4, 0, 1, "the part of the sampled idle functions to learn from")       \
    X(teacher_weight, real, "teacher-weight", 0.5, 0, 1, "of a teacher's prediction, blended with the label")  \
    X(fit.batch, integer, "batch", 16, 1, 1e5, "functions in a batch")                             \
    X(fit.accumulation, integer, "accumulation", 2, 1, 1e4, "batches in a step")                   \
    X(fit.averaging, real, "averaging", 0.995, 0, 0.99999, "decay of the weights' moving average")   \
    X(fit.patience, integer, "patience", 16, 1, 1e6, "validations without a lower error")          \
    X(fit.seed, integer, "seed", 1, 0, 2e9, "of every random choice")
// clang-format on

/* For the networks of one basis, or the fact networks. */
typedef struct {
    Architecture architecture;
    int members, epochs;
    double learning_rate, weight_decay;
    GgnnNoise noise;
} BasisSettings;

typedef struct {
    BasisSettings source, compiled, facts;
    int vocabulary_size, max_nodes;
    double own_weight, stalled_weight, idle, alone, fact_own_weight, balance, teacher_weight;
    LossWeights loss_weights;
    FitSettings fit; /* less what each basis sets */
} TrainSettings;

static inline TrainSettings train_defaults(void)
{
    TrainSettings settings = {0};
#define X(member, type, name, preset, least, most, help) settings.member = (preset);
    TRAIN_SETTINGS(X)
#undef X
    return settings;
}
