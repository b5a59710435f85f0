/* From a user's program to recommended flags. The result lives in `arena`. */
#pragma once

#include "flags/advisor.h"
#include "flags/paper.h"
#include "project/advise/program.h"
#include "records/advice.h"

/* `allowed` has the NEEDS_ bits that the user gave leave for. */
bool project_advise(Arena *arena, Program *program, const Advisor *advisor, unsigned allowed,
                    Advice *advice, Error *error);
bool project_advise_as_paper(Arena *arena, Program *program, const PaperModel *model,
                             unsigned allowed, Advice *advice, Error *error);

/* Writes the saved run of `project_dir`, which may be NULL, to `path` as a profile for
 * Clang. The flags name that file. */
bool project_advise_by_profile(Arena *arena, Program *program, const char *project_dir,
                               const char *path, Advice *advice, Error *error);
