#include "diff/version_pair.h"

#include <string.h>

enum { SAMPLE = 4000 };

/* The sizes that are fixed for one version are passed on to the other, and back again if that fixed
 * more. */
bool version_pair_open(Arena *arena, const Assumptions *assumptions,
                       const FunctionVersion versions[2], VersionPair *pair)
{
    pair->assumptions = assumptions;
    AssumedValues *shared = ARENA_NEW(arena, AssumedValues, 1);
    for (size_t i = 0; i < assumptions->values.count; i++)
        LIST_PUSH(arena, shared, assumptions->values.items[i]);
    const int order[] = {OLD_VERSION, NEW_VERSION, OLD_VERSION};
    for (size_t i = 0, known = 0; i < COUNT_OF(order) && (i < 2 || shared->count > known); i++) {
        FunctionAnalysis *analysis = &pair->analyses[order[i]];
        known = shared->count;
        if (!whatif_open(arena, versions[order[i]].code, assumptions->cpu,
                         versions[order[i]].function, shared, analysis))
            return false;
        whatif_list_fixed(analysis, shared);
    }
    int64_t least =
        pair->analyses[pair->analyses[NEW_VERSION].size < pair->analyses[OLD_VERSION].size].size;
    pair->options = (ScenarioOptions){assumptions->size ? assumptions->size : least, SAMPLE};
    return true;
}

SyntheticInput *version_input(const SyntheticInputs *synthetic, const char *name)
{
    for (size_t i = 0; i < synthetic->inputs.count; i++)
        if (strcmp(synthetic->inputs.items[i].name, name) == 0)
            return &synthetic->inputs.items[i];
    return NULL;
}

/* Copies to `own` the bounds that the code of `other` puts on its sizes. Returns whether any
 * changed. */
static bool adopt_limits(SyntheticInputs *own, const SyntheticInputs *other)
{
    bool has_changed = false;
    for (const SyntheticInput *input = other->inputs.items;
         input < other->inputs.items + other->inputs.count; input++) {
        SyntheticInput *same = input->most ? version_input(own, input->name) : NULL;
        if (same && (!same->most || same->most > input->most)) {
            same->most = input->most;
            has_changed = true;
        }
    }
    return has_changed;
}

double version_pair_replay(VersionPair *pair, Scenario cases[2])
{
    for (int side = OLD_VERSION; side <= NEW_VERSION; side++)
        cases[side] = whatif_worst_case_in_bounds(&pair->analyses[side], pair->options);
    for (int side = OLD_VERSION; side <= NEW_VERSION; side++) {
        if (adopt_limits(pair->analyses[side].synthetic, pair->analyses[!side].synthetic))
            cases[side] = whatif_worst_case(&pair->analyses[side], pair->options);
        assumptions_apply(pair->assumptions, &pair->analyses[side], &cases[side]);
    }
    return cases[OLD_VERSION].cost.cycles / cases[NEW_VERSION].cost.cycles;
}
