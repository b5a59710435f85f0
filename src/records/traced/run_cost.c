#include "records/traced/run_cost.h"

#include <math.h>

static int64_t as_count(uint64_t count)
{
    return count < LARGEST_COUNT ? (int64_t)count : LARGEST_COUNT;
}

RunCost run_cost_from_shares(const Shares *shares, uint64_t cycles, uint64_t kernel_cycles,
                             uint64_t instructions)
{
    const double *of = shares->of;
    double latency = fmin(shares->has_level_2 ? shares->fetch_latency : 1, of[SHARE_FRONT_END]);
    double memory = fmin(shares->has_level_2 ? shares->memory : 1, of[SHARE_BACK_END]);
    double parts[SLOT_KIND_COUNT] = {
        of[SHARE_RETIRING],        latency, of[SHARE_FRONT_END] - latency,
        of[SHARE_BAD_SPECULATION], memory,  of[SHARE_BACK_END] - memory};
    RunCost cost = {
        {[COST_CYCLES] = as_count(cycles), as_count(kernel_cycles), as_count(instructions)}};
    double carry = 0;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        cost.of[kind] = round_with_carry(parts[kind] * (double)cost.of[COST_CYCLES], &carry);
    return cost;
}

void run_cost_add(RunCost *sum, const RunCost *part)
{
    for (int kind = 0; kind < COST_KINDS; kind++)
        sum->of[kind] += part->of[kind];
}

bool run_cost_add_checked(RunCost *sum, const RunCost *part)
{
    run_cost_add(sum, part);
    for (int kind = 0; kind < COST_KINDS; kind++)
        if (sum->of[kind] > LARGEST_COUNT)
            return false;
    return true;
}

int64_t run_cost_time(const RunCost *cost)
{
    return cost->of[COST_CYCLES] + cost->of[COST_KERNEL_CYCLES];
}

int64_t run_cost_of_share(const RunCost *cost, Share share)
{
    const int64_t *of = cost->of;
    const int64_t amounts[SHARE_COUNT] = {
        of[SLOT_RETIRING], of[SLOT_FETCH_LATENCY] + of[SLOT_FETCH_BANDWIDTH],
        of[SLOT_BAD_SPECULATION], of[SLOT_MEMORY] + of[SLOT_CORE]};
    return amounts[share];
}

bool run_cost_shares(const RunCost *cost, Shares *shares)
{
    double slots[SLOT_KIND_COUNT];
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        slots[kind] = (double)cost->of[kind];
    if (slots_total(slots) > 0)
        *shares = shares_from_slots(slots);
    return slots_total(slots) > 0;
}

int64_t round_with_carry(double amount, double *carry)
{
    int64_t whole = amount > 0 ? llround(fmax(amount + *carry, 0)) : 0;
    *carry += amount - (double)whole;
    return whole;
}
