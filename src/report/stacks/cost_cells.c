#include "report/stacks/cost_cells.h"

#include "report/rows.h"
#include "report/share_style.h"

#include <inttypes.h>
#include <string.h>

static bool has_shares(const CostTable *table)
{
    return table->result->total != NULL;
}

double cost_weight(const CostTable *table, const RunCost *cost)
{
    return table->whole > 0 ? (double)run_cost_time(cost) / (double)table->whole : 0;
}

static void put_marked_weight(const CostTable *table, double weight, const char *mark)
{
    buffer_format(table->out, " %7s",
                  weight >= 0.00005 ? arena_format(table->arena, "%s%.*f%%", mark,
                                                   weight < 0.00995 ? 2 : 1, 100 * weight)
                                    : "");
}

void cost_put_weight(const CostTable *table, double weight)
{
    put_marked_weight(table, weight, "");
}

void cost_put_arc_weight(const CostTable *table, const CallArc *arc)
{
    put_marked_weight(table, cost_weight(table, &arc->cost), arc->is_rough ? "~" : "");
}

static const ShareColumn *columns_of(const CostTable *table)
{
    return table->view.level_2 ? level_2_columns : level_1_columns;
}

void cost_put_share_headings(const CostTable *table)
{
    for (const ShareColumn *column = columns_of(table); has_shares(table) && column->heading;
         column++)
        buffer_format(table->out, "  %s", column->heading);
}

void cost_put_shares(const CostTable *table, const RunCost *cost)
{
    Shares shares;
    bool is_known = run_cost_shares(cost, &shares);
    for (const ShareColumn *column = columns_of(table); has_shares(table) && column->heading;
         column++)
        if (is_known)
            buffer_format(table->out, " %*d%%", (int)strlen(column->heading),
                          share_column_percent(column, &shares));
        else
            buffer_format(table->out, "  %*s", (int)strlen(column->heading), "");
}

void cost_put_stall(const CostTable *table, const Shares *shares, bool is_kernel_bound)
{
    Share stall = shares ? shares_bottleneck(shares, table->result->workload_class) : SHARE_NONE;
    if (is_kernel_bound || stall == SHARE_NONE) {
        buffer_format(table->out, "  %-*s", STALL_WIDTH - 2, is_kernel_bound ? "Kernel" : "");
        return;
    }
    const ShareColumn *column = share_column_of(shares, stall, table->view.level_2);
    buffer_format(table->out, "  %s%-9s %3d%%%s", table->colour ? share_styles[stall].colour : "",
                  column->heading, share_column_percent(column, shares),
                  table->colour ? PLAIN : "");
}

void cost_put_csv_headings(const CostTable *table, const char *count_heading)
{
    buffer_put(table->out, ",weight");
    if (has_shares(table))
        buffer_format(table->out, ",cycles,kernel_cycles,%s", count_heading);
    for (Share share = 0; has_shares(table) && share < SHARE_COUNT; share++)
        buffer_format(table->out, ",%s", share_key(share));
    for (Subshare subshare = 0; has_shares(table) && subshare < SUBSHARE_COUNT; subshare++)
        buffer_format(table->out, ",%s", subshare_key(subshare));
    buffer_put_char(table->out, '\n');
}

void cost_put_csv_count(const CostTable *table, int64_t count)
{
    buffer_put_char(table->out, ',');
    if (count != NO_VALUE)
        buffer_format(table->out, "%" PRId64, count);
}

void cost_put_csv(const CostTable *table, const RunCost *cost)
{
    buffer_format(table->out, ",%.6f", cost_weight(table, cost));
    for (int kind = COST_CYCLES; has_shares(table) && kind < COST_KINDS; kind++)
        cost_put_csv_count(table, cost->of[kind]);
    Shares shares;
    int parts[SHARE_COUNT + SUBSHARE_COUNT];
    bool is_known = run_cost_shares(cost, &shares);
    if (is_known) {
        shares_round(&shares, STORED_PARTS, parts);
        shares_round_subshares(&shares, STORED_PARTS, parts + SHARE_COUNT);
    }
    for (size_t i = 0; has_shares(table) && i < COUNT_OF(parts); i++)
        if (is_known)
            buffer_format(table->out, ",%.4f", (double)parts[i] / STORED_PARTS);
        else
            buffer_put_char(table->out, ',');
    buffer_put_char(table->out, '\n');
}

void cost_put_notes(const CostTable *table, const char *note)
{
    const Result *result = table->result;
    prose_put(table->out, 0,
              arena_format(table->arena, "%s %s", notes_on_source(table->arena, result), note));
    buffer_put(table->out, result->warnings.count > 0 ? "\n" : "");
    report_warnings(table->out, &result->warnings);
}
