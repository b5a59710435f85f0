#include "diff/static_diff.h"

#include "code/fingerprint.h"
#include "diff/abstain.h"

#include <math.h>

static void judge(Arena *arena, VersionPair *pair, FunctionDiff *diff)
{
    Scenario cases[2];
    double best[2];
    version_pair_replay(pair, cases);
    DiffSide *sides[] = {&diff->before, &diff->after};
    for (int side = OLD_VERSION; side <= NEW_VERSION; side++) {
        const ReplayCost *cost = &cases[side].cost;
        best[side] = whatif_replay(&pair->analyses[side], &cases[side].trace,
                                   (Experiment){.is_best_case = true})
                         .cycles;
        if (!cases[side].trace.is_cut && cost->cycles > 0)
            *sides[side] = (DiffSide){true, shares_from_slots(cost->slots), cost->cycles};
    }
    if (diff->before.is_known && diff->after.is_known) {
        diff->speedup = diff->before.cycles / diff->after.cycles;
        diff->best_case_speedup = best[OLD_VERSION] / best[NEW_VERSION];
    }
    diff->assumes = assumed_sizes_describe(arena, pair->analyses[NEW_VERSION].synthetic,
                                           &cases[NEW_VERSION].trace, 0);
    diff->reason = abstain_reason(arena, pair, cases, diff->best_case_speedup);
}

void static_diff_compare(Arena *arena, const Assumptions *assumptions, FunctionVersion old,
                         FunctionVersion new, FunctionDiff *diff, StringList *used)
{
    diff->speedup = diff->best_case_speedup = NAN;
    diff->verdict = VERDICT_UNCHANGED;
    if (fingerprint_function(old.code, old.function) ==
        fingerprint_function(new.code, new.function))
        return;
    Arena scratch = {0};
    VersionPair pair;
    diff->reason = ABSTAIN_UNKNOWN_PARAMETERS;
    if (version_pair_open(&scratch, assumptions, (FunctionVersion[]){old, new}, &pair)) {
        judge(arena, &pair, diff);
        for (int side = OLD_VERSION; side <= NEW_VERSION; side++)
            assumptions_list_used(arena, assumptions, pair.analyses[side].synthetic, used);
    }
    arena_free(&scratch);
    diff->verdict = diff->reason        ? VERDICT_UNCLEAR
                    : diff->speedup > 1 ? VERDICT_FASTER
                                        : VERDICT_SLOWER;
    double best = diff->best_case_speedup;
    if (!diff->reason && speedup_is_reversed(diff->speedup, best))
        diff->warning =
            arena_format(arena, "with its data in cache and its branches predictable it is %s %s",
                         ratio_text(arena, fmax(best, 1 / best)), best > 1 ? "faster" : "slower");
}
