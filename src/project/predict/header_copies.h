/* Many files may compile one function of a header. The result has it once. */
#pragma once

#include "project/predict/file.h"

/* Whether a copy of `function`, which is in an included file and has its basis, could still be the
 * one that is kept. Any thread may ask. It only saves work: no result depends on who asks first. */
bool header_copies_may_keep(PredictJob *job, const FileTask *task, const FunctionResult *function);

/* Takes the other copies out of the parts' results, and gives each file one name. */
void header_copies_choose(FileTask *tasks, size_t count);
