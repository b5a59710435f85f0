/* Two versions of a function, replayed with the same sizes, so that their costs are for the same
 * work. */
#pragma once

#include "whatif/assumptions.h"

typedef struct {
    Code *code;
    const CfgFunction *function;
} FunctionVersion;

enum { OLD_VERSION, NEW_VERSION };

typedef struct {
    const Assumptions *assumptions;
    FunctionAnalysis analyses[2];
    ScenarioOptions options; /* of the next replay */
} VersionPair;

/* It lives in `arena`. False if the parameters of either version are unknown. */
bool version_pair_open(Arena *arena, const Assumptions *assumptions,
                       const FunctionVersion versions[2], VersionPair *pair);
/* Replays both in the worst case. Returns the old version's cycles over the new one's. */
double version_pair_replay(VersionPair *pair, Scenario cases[2]);

/* NULL if it has no input of that name. */
SyntheticInput *version_input(const SyntheticInputs *synthetic, const char *name);
