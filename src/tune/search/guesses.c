/* The order is that of the usual gain for the time that a lever takes to build. Each stage starts
 * from what the ones before have found. */
#include "tune/search/guesses.h"

#include "tune/pgo.h"
#include "tune/space/set_parts.h"

#include <string.h>

enum { MOST_SUGGESTIONS = 4 };

/* Each compiler takes the flags that it has. */
static const char *const suggestions[RULE_COUNT] = {
    [RULE_FAILED_FORWARDING] = "-fno-tree-vectorize -fno-slp-vectorize",
    [RULE_PREDICTABLE_CMOV] = "-fno-if-conversion -fno-if-conversion2",
    [RULE_UNPREDICTABLE_BRANCH] = ("--param=max-rtl-if-conversion-unpredictable-cost=120 "
                                   "-fno-split-paths -mllvm -x86-cmov-converter=false"),
    [RULE_MISSED_INLINING] = "-flto -finline-limit=300",
    [RULE_CALL_OVERHEAD] = "-flto -finline-limit=1000 -mllvm -inline-threshold=1500",
    [RULE_NOT_VECTORIZED] = "-fvect-cost-model=unlimited",
    [RULE_ALIASING] = "-flto -fipa-pta",
    [RULE_SPILLS] = "-fira-loop-pressure -mllvm -disable-machine-licm",
    [RULE_INTERPRETER_DISPATCH] =
        "-fno-crossjumping -fno-gcse --param=max-goto-duplication-insns=32",
    [RULE_JUMP_ERRATUM] = "-Wa,-mbranches-within-32B-boundaries -mbranches-within-32B-boundaries",
    [RULE_TAKEN_BRANCHES] = "-ftracer",
    [RULE_LARGE_CODE] = "-O2",
    [RULE_LARGE_LOOP] = "-O2 -fno-unroll-loops",
};

/* Chosen by bench/tune/openings.py. They differ widely, since the best of several unlike sets beats
 * the best of several that are good on average. */
static const char *const openings[] = {
    "-O2 -flto -falign-loops=1 -finline-limit=1000 -fno-tree-vectorize -ftree-loop-if-convert "
    "-fno-jump-tables -fno-tree-coalesce-vars --param=inline-min-speedup=3",
    "-flto -finline-limit=1000 -fno-tree-slp-vectorize -ftracer -fno-crossjumping "
    "-fno-tree-coalesce-vars -minline-all-stringops",
    "-funroll-loops -flto -falign-jumps=32 -finline-limit=300 -fno-tree-vectorize -ftracer "
    "-ftree-loop-if-convert -fno-tree-coalesce-vars",
    "-O2 -funroll-all-loops -flto -falign-loops=64 -fvect-cost-model=very-cheap -fschedule-insns "
    "-fsched-pressure -fno-crossjumping",
};

static Selection best_of(const Tuner *tuner)
{
    return tuner->history.candidates.items[history_best(&tuner->history)].selection;
}

/* Plain -O3, with the compiler, the heap and the profile of the best so far. */
static Selection best_levers(const Tuner *tuner)
{
    Selection levers = best_of(tuner);
    for (size_t i = 0; i < tuner->space.count; i++) {
        const Choice *choice = &tuner->space.items[i];
        levers.has[i] &= choice->option->is_lever || strcmp(choice->name, PROFILE_FLAG) == 0;
    }
    return levers;
}

static void add(Tuner *tuner, Selections *list, Selection base, const char *set)
{
    LIST_PUSH(tuner->arena, list, selection_with(&tuner->space, base, set));
}

/* They need only a link. */
static bool try_heaps(Tuner *tuner, Error *error)
{
    Selections list = {0};
    for (size_t i = 0; i < tuner->space.count; i++)
        if (tuner->space.items[i].option->needs & NEEDS_ALL)
            add(tuner, &list, best_of(tuner), tuner->space.items[i].name);
    return search_try(tuner, &list, error);
}

/* With one of the compilers, and no profile. */
static Selection with_compiler(const Tuner *tuner, Selection selection,
                               const TunedCompiler *compiler)
{
    for (size_t i = 0; i < tuner->space.count; i++) {
        const Choice *choice = &tuner->space.items[i];
        if (choice_is_compiler(choice))
            selection.has[i] = compiler->command && strcmp(choice->name + strlen(COMPILER_SETTING),
                                                           compiler->command) == 0;
        selection.has[i] &= strcmp(choice->name, PROFILE_FLAG) != 0;
    }
    return selection;
}

static void add_compilers(Tuner *tuner, Selections *list, Selection base, const char *set)
{
    for (size_t i = 0; i < tuner->compilers.count; i++)
        if (!tuner->compilers.items[i].is_ignored)
            add(tuner, list, with_compiler(tuner, base, &tuner->compilers.items[i]), set);
}

static bool try_compilers(Tuner *tuner, const char *set, Error *error)
{
    Selections list = {0};
    add_compilers(tuner, &list, best_levers(tuner), set);
    return search_try(tuner, &list, error);
}

static bool try_best_with(Tuner *tuner, const char *set, Error *error)
{
    Selections list = {0};
    add(tuner, &list, best_of(tuner), set);
    return search_try(tuner, &list, error);
}

static bool try_levers(Tuner *tuner, Error *error)
{
    unsigned allowed = tuner->request->allowed;
    bool compares = tuner->compilers.count > 1, profiles = allowed & NEEDS_PROFILE;
    return try_heaps(tuner, error) && (!compares || try_compilers(tuner, "", error)) &&
           (!profiles || (try_compilers(tuner, PROFILE_FLAG " -flto", error) &&
                          try_compilers(tuner, PROFILE_FLAG, error))) &&
           (!compares || try_compilers(tuner, "-flto", error));
}

static bool try_suggestions(Tuner *tuner, Error *error)
{
    const Findings *findings = tuner->request->findings;
    bool is_met[RULE_COUNT] = {0};
    Selections list = {0};
    for (size_t i = 0; findings && i < findings->count && list.count < MOST_SUGGESTIONS; i++) {
        Rule rule = findings->items[i].rule;
        if (!suggestions[rule] || is_met[rule])
            continue;
        is_met[rule] = true;
        add(tuner, &list, best_of(tuner), suggestions[rule]);
        LIST_PUSH(tuner->arena, &tuner->followed, rule_name(rule));
    }
    return search_try(tuner, &list, error);
}

/* The advisor's candidates can be run here, so its network need not predict them. */
static void add_advised(Tuner *tuner, Selections *list, Selection base)
{
    unsigned mode = tuner->request->allowed & (ADVISOR_MODES - 1);
    add(tuner, list, base, tuner->request->advisor->fixed_sets[mode][tuner->domain]);
    for (size_t i = CANDIDATES; i-- > 0;)
        add(tuner, list, base, space_candidate(mode, i));
}

/* Another level would need another profile. */
static void add_openings(Tuner *tuner, Selections *list, Selection base)
{
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        add(tuner, list, base, openings[i]);
        list->items[list->count - 1].has[LEVEL_CHOICE] &= !pgo_is_used(&tuner->space, &base);
    }
}

/* Among safe flags, the advisor's sets are much alike on an application. */
static Selections first_sets(Tuner *tuner, Selection base)
{
    Selections list = {0};
    bool is_application = tuner->domain == DOMAIN_APPLICATIONS || tuner->has_several_sources;
    if (!is_application || tuner->request->allowed & (ADVISOR_MODES - 1))
        add_advised(tuner, &list, base);
    if (is_application) {
        add_openings(tuner, &list, base);
        add(tuner, &list, base, tuner->request->advisor->fixed_sets[0][tuner->domain]);
    }
    return list;
}

static bool try_first_sets(Tuner *tuner, Error *error)
{
    Selections list = first_sets(tuner, best_levers(tuner));
    return search_try(tuner, &list, error);
}

Selection guesses_first(Tuner *tuner)
{
    return first_sets(tuner, (Selection){0}).items[0];
}

Selections guesses_without_timing(Tuner *tuner)
{
    Selections list = {0};
    Selection plain = {0};
    if (tuner->request->allowed & NEEDS_PROFILE)
        add_compilers(tuner, &list, plain, PROFILE_FLAG " -flto");
    add_compilers(tuner, &list, plain, "-flto");
    add_advised(tuner, &list, plain);
    add_compilers(tuner, &list, plain, "");
    return list;
}

bool guesses_try(Tuner *tuner, Error *error)
{
    unsigned allowed = tuner->request->allowed;
    return try_levers(tuner, error) && try_suggestions(tuner, error) &&
           try_first_sets(tuner, error) &&
           (!(allowed & NEEDS_NATIVE) || try_best_with(tuner, NATIVE_FLAGS, error)) &&
           (!(allowed & NEEDS_PROFILE) || try_best_with(tuner, PROFILE_FLAG, error));
}
