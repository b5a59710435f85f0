/* Every guess that the rules make about data they have not seen. Assumed facts are a worst case,
 * and these say where real data is seldom that bad, so that a finding would mostly be wrong. Better
 * evidence needs no such guess: a function that takes facts doubts them only if they are assumed.
 */
#pragma once

#include "explain/rule_context.h"

/* The least speed-up, in the worst case, that is worth a user's time. A finding that needs the data
 * to be bad must promise more than one that holds for any data. */
double prior_least_gain(Rule rule);
/* The same, for a finding that only the best case supports. */
double prior_least_best_case_gain(void);

/* ---- Memory ---- */

/* Whether a chain of pointers is likely to be long, or followed often, enough to matter. */
bool prior_chases_pointers(const RuleContext *context, const AccessFacts *access);
/* Whether an index from data is likely to miss the caches as often as the facts say. */
bool prior_gathers(const RuleContext *context, const AccessFacts *access);
/* Whether the rows that an outer loop picks by data are likely to be scattered. */
bool prior_picks_rows(const RuleContext *context, const AccessFacts *access);
bool prior_trusts_stride(const AccessFacts *access);
/* Whether data that is read again and again is likely to be too large for the caches. */
bool prior_outgrows_cache(const RuleContext *context, const AccessFacts *access);

/* ---- Branches ---- */

/* Whether `branch`, the worst of `count` such in `loop`, is likely to cost what the facts say. */
bool prior_mispredicts(const RuleContext *context, const BranchFacts *branch, uint32_t loop,
                       int count);
/* Whether the trip count of a short inner loop is likely to follow no pattern. */
bool prior_mispredicts_exit(const RuleContext *context, uint32_t loop);
/* Whether the items that `branch` tests could be handled in another order. */
bool prior_may_be_reordered(const RuleContext *context, const BranchFacts *branch, uint32_t loop);

/* ---- Computation ---- */

/* The cycles that a dependence chain must have for its loop to be likely to run long. */
int prior_shortest_recurrence(const RuleContext *context, uint32_t loop);
/* Whether the library call that ends `call` is likely to be overhead, and not the loop's work. */
bool prior_call_is_avoidable(const LoopFacts *loop, const BlockFacts *call);

/* ---- Vectors ---- */

/* Whether a body of that many instructions is likely to vectorize once its obstacle is gone. */
bool prior_may_vectorize(double instructions);
/* Whether the access goes round a few bytes, as through a key, so that one vector holds them. */
bool prior_reads_pattern(const AccessFacts *access);
/* Whether the data of a loop, in which `access` moves, may as well be small as large. */
bool prior_may_fit_cache(const RuleContext *context, const AccessFacts *access);
/* Whether a search through elements of `width` bytes is likely to end too soon for vectors. */
bool prior_search_is_brief(const LoopFacts *loop, unsigned width);
