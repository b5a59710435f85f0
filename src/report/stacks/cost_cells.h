/* The columns that the views by call and by instruction share. */
#pragma once

#include "report/stacks/run_stacks.h"

typedef struct {
    Buffer *out;
    Arena *arena;
    const Result *result;
    View view;
    bool colour;
    int64_t whole; /* the run's time */
} CostTable;

double cost_weight(const CostTable *table, const RunCost *cost);
/* As in "  12.3%", or as many blanks for what rounds to nothing. */
void cost_put_weight(const CostTable *table, double weight);
/* The same, with a ~ if it is rough. */
void cost_put_arc_weight(const CostTable *table, const CallArc *arc);
/* Each appends nothing for a run that has no shares. */
void cost_put_share_headings(const CostTable *table);
void cost_put_shares(const CostTable *table, const RunCost *cost);
/* In STALL_WIDTH columns: the bottleneck of these shares, with its percentage. `shares` may be
 * NULL.
 */
enum { STALL_WIDTH = 16 };
void cost_put_stall(const CostTable *table, const Shares *shares, bool is_kernel_bound);

/* Each ends a row of CSV. */
void cost_put_csv_headings(const CostTable *table, const char *count_heading);
void cost_put_csv(const CostTable *table, const RunCost *cost);
/* A comma, and the number unless it is NO_VALUE. */
void cost_put_csv_count(const CostTable *table, int64_t count);
/* Where the figures come from, `note`, and the run's warnings. */
void cost_put_notes(const CostTable *table, const char *note);
