/* A run's findings beside the source as it is now. A finding's anchor finds its line again, for as
 * long as only comments and white space change in its function. */
#pragma once

#include "records/result.h"
#include "source/lines.h"

/* Drops those that a comment turns off. If it `moves` the others, they and their functions get the
 * lines that they have now, though the run's other figures do not. */
void run_findings_check(Arena *arena, Result *run, bool moves);
/* Keeps only the functions of this name. Fails if there is none. */
bool run_findings_choose(Result *run, const char *function, Error *error);
/* The saved findings of `function`, in `arena`, on the lines that `source` has for them. Those that
 * a comment turns off are left out. */
Findings run_findings_carry(Arena *arena, const SavedFindings *saved, const SourceLines *source,
                            const FunctionResult *function);
