/* Fitting the advisor to timed programs. */
#pragma once

#include "flags/advisor.h"
#include "train/flags/dataset.h"

/* A program's candidates, each beside its -O2 build. A large program has none. */
typedef struct {
    LIST(BuildFeatures) comparisons;
    LIST(double) gains; /* as timed; NAN where the output was wrong */
} AdvisorSample;

/* Whether the advisor's data needs the executable of `set`. */
bool advisor_needs(const char *set, size_t blocks);

/* One for each program. */
const AdvisorSample *advisor_samples_make(Arena *arena, const FlagDataset *data, const Cpu *cpu,
                                          int threads, Error *error);
/* The comparison of `set`, or NULL. */
const BuildFeatures *advisor_sample_find(const AdvisorSample *sample, const char *set);
/* Copies those of the sample's comparisons that the advisor builds in `mode`, and counts them. */
size_t advisor_sample_candidates(const AdvisorSample *sample, unsigned mode,
                                 BuildFeatures candidates[MOST_BUILDS]);

/* Trains the networks further. The fewer the samples, the closer they stay to their weights. */
bool advisor_refit(Advisor *advisor, const AdvisorSample *samples, size_t count, Error *error);

/* Learns from the programs that `trains` marks, on the caller's thread. The quantiles of its error
 * come from a cross-validation among those programs. */
bool advisor_fit(Arena *arena, const FlagDataset *data, const AdvisorSample *samples,
                 const bool *trains, Advisor *advisor, Error *error);
