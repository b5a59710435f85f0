/* Puts what is worth keeping of a run's facts into its result, in `arena`. */
#pragma once

#include "explain/run/review.h"
#include "records/result.h"

/* NULL if the result does not list it. */
FunctionResult *summary_find_function(const Result *result, const ProfileFunction *function);
/* Each hot function's costly instructions, and its limit if it has no finding. */
void summary_add_functions(Arena *arena, const RunReview *review, Result *result);
void summary_add_data(Arena *arena, const RunReview *review, Result *result);
