/* The rules. Each function looks at one loop, and adds to the context's findings. */
#pragma once

#include "explain/rule_context.h"

void check_memory(RuleContext *context, uint32_t loop);
void check_branches(RuleContext *context, uint32_t loop);
void check_exit(RuleContext *context, uint32_t loop);
void check_chains(RuleContext *context, uint32_t loop);
void check_core(RuleContext *context, uint32_t loop);
void check_vectors(RuleContext *context, uint32_t loop);
/* All of those. */
void check_all(RuleContext *context, uint32_t loop);

/* A loop with fewer iterations than this in a call is brief. */
enum { LEAST_ITERATIONS = 200 };

/* Applies `check` to each loop that takes enough of the function's time. */
void rules_apply(RuleContext *context, void (*check)(RuleContext *context, uint32_t loop));
