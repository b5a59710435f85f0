/* Training the advisor, and scoring it in each mode with kernels and applications apart. */
#pragma once

#include "flags/advisor.h"
#include "train/flags/dataset.h"

/* `advisor` comes with its CPU table, and nothing else. */
bool advisor_train(Arena *arena, const FlagDataset *data, int threads, Advisor *advisor,
                   Error *error);

/* By cross-validation over families. */
bool advisor_cross_validate(Arena *arena, const FlagDataset *data, const Cpu *cpu, int threads,
                            FlagScores *scores, Error *error);

/* Fails rather than score a family that `advisor` has learned from. */
bool advisor_score(Arena *arena, const FlagDataset *data, const Advisor *advisor, int threads,
                   FlagScores *scores, Error *error);
