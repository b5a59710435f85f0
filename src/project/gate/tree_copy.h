/* Fills the stage's copy of the tree. Nothing is written in the user's tree or repository. */
#pragma once

#include "project/gate/stage.h"

#include <stdint.h>

/* With the files of `commit`, as a checkout would have them. If it is NULL, with the working
 * tree's files that git does not ignore, less what earlier builds left there. */
bool tree_copy_fill(const GateStage *stage, const char *commit, Error *error);

/* A hash of what the files and folders `inputs` hold, but for the folders outside the tree. */
uint64_t tree_copy_hash_inputs(const GateStage *stage, const StringList *inputs);
/* Adds those of them that the built copy lacks, and gives all its files one time of change. */
bool tree_copy_prepare_run(const GateStage *stage, const StringList *inputs, Error *error);
