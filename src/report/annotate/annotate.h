/* A run's figures beside a function's code. */
#pragma once

#include "report/stacks/cost_cells.h"

/* The source of each function that has the view's name. */
void report_source(CostTable table);
/* The assembly of those, or else of the costliest function, as text. CSV has them all. */
void report_assembly(CostTable table, bool as_csv);

/* Its name, its place and its figures, as two lines. */
void annotate_put_heading(const CostTable *table, const FunctionResult *function);
/* Which of `count` rows to show: all if they are few, or the view asks for that, and otherwise
 * those within `reach` of one that `matters`. */
bool *annotate_choose_rows(const CostTable *table, const bool *matters, size_t count, size_t reach);
