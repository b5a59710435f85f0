#include "flags/space.h"

#include <string.h>

#define ALIGNED "-falign-loops=64"
#define UNROLLED "-funroll-loops " ALIGNED

#define WIDE "-O3 " UNROLLED
#define WHOLE WIDE " -flto -finline-limit=300"

static const char *const space_names[] = {"screen", "advisor", "paper"};

static const char *const screened[] = {
    "-O3",
    "-O2 -flto",
    "-O2 -funroll-loops",
    "-O2 -funroll-all-loops",
    "-O2 -funroll-loops --param=max-unroll-times=4",
    "-O2 -fpeel-loops",
    "-O2 -funswitch-loops",
    "-O2 -fsplit-paths",
    "-O2 -ftracer",
    "-O2 -fpredictive-commoning",
    "-O2 -floop-interchange",
    "-O2 -ftree-loop-distribution",
    "-O2 -fvect-cost-model=cheap",
    "-O2 -fvect-cost-model=dynamic",
    "-O2 -fvect-cost-model=unlimited",
    "-O2 -fno-tree-vectorize",
    "-O2 -finline-limit=300",
    "-O2 -falign-functions=64",
    "-O2 -falign-loops=64",
    "-O2 -fipa-pta",
    "-O2 -fschedule-insns -fsched-pressure",
    "-O2 -fprefetch-loop-arrays",
    "-O2 -fno-if-conversion",
    "-O2 -fno-plt",
    "-O2 -march=native -ffp-contract=off",
    "-O3 -march=native -ffp-contract=off",
    "-O3 -march=native -ffp-contract=off -mprefer-vector-width=128",
    "-O2 -ffast-math",
};

static const char *const advised[] = {
    "-O2 " UNROLLED,       "-O3",           "-O3 -funroll-loops", "-O3 -flto", WHOLE,
    WIDE " " NATIVE_FLAGS, CLANG_CANDIDATE,
};

static const char *const advised_for_applications[] = {CLANG_MARK "-O3 -flto"};

static const char *const advised_for_kernels[] = {
    "-O3 " ALIGNED,
    WIDE,
    WIDE " -fvect-cost-model=unlimited",
    WIDE " -fno-tree-vectorize",
    WIDE " " NATIVE_FLAGS " -mprefer-vector-width=128",
    WIDE " -ffast-math",
    WIDE " -march=native -ffast-math",
};

/* No longer timed, but stored models and datasets may name them. */
static const char *const advised_in_stored_data[] = {
    "-O2 " ALIGNED,
    WIDE " --param=max-unroll-times=4",
    "-O3 -funroll-all-loops " ALIGNED,
    WIDE " -fschedule-insns -fsched-pressure",
};

static const char *const candidates[][CANDIDATES] = {
    [0] = {"-O3 -funroll-loops", "-O3 " ALIGNED, "-O2 " UNROLLED,
           WIDE " -fvect-cost-model=unlimited", WHOLE},
    [NEEDS_NATIVE] = {"-O3 " ALIGNED, "-O2 " UNROLLED, WHOLE, WIDE " " NATIVE_FLAGS,
                      WIDE " " NATIVE_FLAGS " -mprefer-vector-width=128"},
    [NEEDS_UNSAFE_MATH] = {"-O3 -funroll-loops", "-O3 " ALIGNED, "-O2 " UNROLLED, WHOLE,
                           WIDE " -ffast-math"},
    [NEEDS_NATIVE | NEEDS_UNSAFE_MATH] = {"-O3 " ALIGNED, "-O2 " UNROLLED, WHOLE,
                                          WIDE " -ffast-math", WIDE " -march=native -ffast-math"},
};

static const char *const paper_flags[PAPER_FLAGS] = {
    "-fivopts",
    "-funsafe-math-optimizations",
    "-finline-functions",
    "-fguess-branch-probability",
    "-ftree-loop-optimize",
    "-funroll-all-loops",
    "-ftree-vectorize",
    "-funroll-loops",
};

/* The paper names only the fourth of its seven. */
const int paper_pairs[PAPER_PAIRS][2] = {{0, 7}, {1, 5}, {2, 3}, {4, 6}, {1, 6}, {0, 4}, {3, 7}};

/* A background is a setting of the six flags outside a pair. An application is built with the four
 * combinations of each of the first pairs, on its background and on the opposite one. So each flag
 * is on in 16 of the 32 builds, and is toggled alone at least 4 times. Three of the backgrounds
 * have the flags of -O2 on, since paper_choose starts there. */
static const unsigned backgrounds[] = {0x16, 0x5d, 0xff, 0xdd};

const char *space_name(Space space)
{
    return space_names[space];
}

bool space_parse(const char *name, Space *space)
{
    for (*space = 0; *space < SPACE_COUNT; ++*space)
        if (strcmp(name, space_names[*space]) == 0)
            return true;
    return false;
}

static bool applications_get(unsigned combination)
{
    for (size_t pair = 0; pair < COUNT_OF(backgrounds); pair++) {
        unsigned others =
            (PAPER_SETS - 1) ^ 1U << paper_pairs[pair][0] ^ 1U << paper_pairs[pair][1];
        unsigned changed = (combination ^ backgrounds[pair]) & others;
        if (changed == 0 || changed == others)
            return true;
    }
    return false;
}

static void add_advised(Arena *arena, bool is_kernel, StringList *sets)
{
    for (size_t i = 0; i < COUNT_OF(advised); i++)
        LIST_PUSH(arena, sets, advised[i]);
    for (size_t i = 0; !is_kernel && i < COUNT_OF(advised_for_applications); i++)
        LIST_PUSH(arena, sets, advised_for_applications[i]);
    for (size_t i = 0; is_kernel && i < COUNT_OF(advised_for_kernels); i++)
        LIST_PUSH(arena, sets, advised_for_kernels[i]);
    if (is_kernel)
        LIST_PUSH(arena, sets, paper_set(arena, PAPER_SETS - 1));
}

StringList space_sets(Arena *arena, Space space, bool is_kernel)
{
    StringList sets = {0};
    LIST_PUSH(arena, &sets, BASELINE_SET);
    for (size_t i = 0; space == SPACE_SCREEN && i < COUNT_OF(screened); i++)
        LIST_PUSH(arena, &sets, screened[i]);
    if (space == SPACE_ADVISOR)
        add_advised(arena, is_kernel, &sets);
    for (unsigned combination = 0; space == SPACE_PAPER && combination < PAPER_SETS; combination++)
        if (is_kernel || applications_get(combination))
            LIST_PUSH(arena, &sets, paper_set(arena, combination));
    return sets;
}

StringList space_known_sets(Arena *arena)
{
    StringList sets = space_sets(arena, SPACE_ADVISOR, true);
    for (size_t i = 0; i < COUNT_OF(advised_in_stored_data); i++)
        LIST_PUSH(arena, &sets, advised_in_stored_data[i]);
    return sets;
}

const char *space_candidate(unsigned allowed, size_t index)
{
    return candidates[allowed][index];
}

const char *flag_set_flags(const char *set)
{
    return strncmp(set, CLANG_MARK, strlen(CLANG_MARK)) == 0 ? set + strlen(CLANG_MARK) : set;
}

bool flag_set_has(const char *set, const char *flag)
{
    size_t length = strlen(flag);
    for (const char *at = strstr(set, flag); at; at = strstr(at + 1, flag))
        if ((at == set || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

unsigned flag_set_needs(const char *set)
{
    bool unsafe =
        flag_set_has(set, "-ffast-math") || flag_set_has(set, paper_flags[PAPER_UNSAFE_FLAG]);
    return (flag_set_has(set, "-march=native") ? NEEDS_NATIVE : 0) |
           (unsafe ? NEEDS_UNSAFE_MATH : 0) | (flag_set_flags(set) != set ? NEEDS_CLANG : 0);
}

StringList flag_set_split(Arena *arena, const char *set)
{
    StringList flags = {0};
    for (char *rest = arena_string(arena, set); rest;) {
        const char *flag = strsep(&rest, " ");
        if (*flag)
            LIST_PUSH(arena, &flags, flag);
    }
    return flags;
}

const char *paper_flag(int flag)
{
    return paper_flags[flag];
}

const char *paper_set(Arena *arena, unsigned combination)
{
    const char *set = BASELINE_SET;
    for (int flag = 0; flag < PAPER_FLAGS; flag++)
        if ((combination | PAPER_USUAL) >> flag & 1)
            set = arena_format(arena, "%s -f%s%s", set, combination >> flag & 1 ? "" : "no-",
                               paper_flags[flag] + strlen("-f"));
    return set;
}

bool paper_combination(const char *set, unsigned *combination)
{
    *combination = 0;
    for (int flag = 0; flag < PAPER_FLAGS; flag++)
        *combination |= (unsigned)flag_set_has(set, paper_flags[flag]) << flag;
    Arena scratch = {0};
    bool same = strcmp(set, paper_set(&scratch, *combination)) == 0;
    arena_free(&scratch);
    return same;
}
