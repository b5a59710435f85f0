/* What a loop costs, what a fix would gain, and whether that is worth a finding. The worst case is
 * the facts as they are. In the best case all data is in L1 and every branch is predicted. */
#pragma once

#include "explain/rule_context.h"

typedef struct {
    double best, worst;    /* the speed-up of `scope` in each case */
    double saved;          /* cycles of a call, in the worst case */
    uint32_t scope;        /* the outermost loop around the fixed one, in the same function */
    bool counts_best_case; /* it is worth a finding even if large data would hide it */
} Gain;

/* The cycles of a loop in one call, and in one iteration. */
double loop_cycles(const RuleContext *context, uint32_t loop, bool is_best_case);
double loop_iteration_cycles(const RuleContext *context, uint32_t loop, bool is_best_case);
/* The cycles that `ideal` saves in one call. */
double loop_saved_cycles(const RuleContext *context, uint32_t loop, bool is_best_case,
                         Idealization ideal);

/* By experiment. The best case is tried only if the worst case gains. */
Gain gain_from_experiment(const RuleContext *context, uint32_t loop, Idealization ideal);
/* From the cycles that the loop would save in each case. */
Gain gain_from_savings(const RuleContext *context, uint32_t loop, double best, double worst);

/* Adds `finding`, if it has a line and gains enough. The loop's sizes are added to what it assumes,
 * which may be NULL. */
void rule_report(RuleContext *context, Finding finding, Gain gain);
