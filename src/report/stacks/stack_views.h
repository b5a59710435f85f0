/* Who calls whom, for a result that has stacks. Each appends text or CSV. */
#pragma once

#include "report/stacks/cost_cells.h"

/* The callers and callees of the view's function, or else of the costliest ones. */
void report_callers(CostTable table, bool as_csv);
/* The costliest stacks of a simulated run. */
void report_stacks(CostTable table, bool as_csv);
/* As in "1,024 calls" or "inlined"; "" if that is unknown. */
const char *describe_arc_count(Arena *arena, const CallArc *arc);
