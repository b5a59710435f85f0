/* What the networks of each basis start from, and the samples that they are trained on. */
#pragma once

#include "train/forecast/samples.h"
#include "train/forecast/train.h"

const BasisSettings *plan_settings(const TrainRequest *request, Basis basis);

/* Gives the model its vocabulary or its scaling, and the basis its first weights. The compiled
 * basis gets no members if either side has no line graph. */
bool plan_basis(Arena *arena, const TrainRequest *request, const Dataset *dataset, Basis basis,
                Model *model, Error *error);
TrainingJob plan_job(Arena *arena, const TrainRequest *request, const Dataset *dataset, Basis basis,
                     const Model *model);
