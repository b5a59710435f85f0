/* Scoring the sets of flags that a model chose, beside the baselines. */
#pragma once

#include "records/flag_scores.h"
#include "train/flags/dataset.h"

/* The set that needs no more than `allowed` and is fastest in geometric mean over the programs of
 * `domain` that `trains` marks. A set counts as -O2 for a program that has no times under it, and
 * is passed over if some program was not swept with it. */
const char *best_fixed_set(const FlagDataset *data, const bool *trains, Domain domain,
                           unsigned allowed);

/* `set` is the model's choice. Its `expected` is left as NAN. */
ProgramSpeedups speedup_metrics_program(const TimedProgram *program, const char *set,
                                        const char *fixed_set, unsigned allowed);

/* Fills the figures of `scores` from its programs, of which there must be some. */
void speedup_metrics_summarize(SpeedupScores *scores);
