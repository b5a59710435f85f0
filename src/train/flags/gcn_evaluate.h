/* Training the paper's model of flags, and scoring it as the paper does. */
#pragma once

#include "records/flag_scores.h"
#include "train/flags/gcn_tasks.h"

bool gcn_train(Arena *arena, const FlagDataset *data, const GcnSettings *settings, int threads,
               PaperModel *model, Error *error);

/* Scores every task, and the speed-ups of the sets that the predictions lead to: within each domain
 * and pooled by cross-validation over families, and across domains. With `only`, it stays within
 * the domain of that name. */
bool gcn_evaluate(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                  const char *only, int threads, FlagScores *scores, Error *error);
