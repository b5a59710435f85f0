/* What the fact networks start from, and the samples that each is trained on. */
#pragma once

#include "train/facts/fact_job.h"
#include "train/forecast/train.h"

/* Gives `facts` its first weights, in `arena`, and each member a job, in `scratch`. There are no
 * members if some would have nothing to learn from. It builds the programs. */
bool fact_plan(Arena *arena, Arena *scratch, const TrainRequest *request, const Dataset *dataset,
               FactNetworks *facts, FactJob **jobs, Error *error);
