/* Two flags conflict if they set one option in different ways, or if the table says so. */
#include "flags/conflicts.h"

#include "base/text.h"

#include <string.h>

#define NO_VECTORS "-fno-vectorize -fno-tree-vectorize -fno-tree-loop-vectorize"
#define NO_SLP "-fno-slp-vectorize -fno-tree-slp-vectorize"

static const struct {
    const char *ours, *theirs;
} CONFLICTS[] = {
    {"-funroll-* -fpeel-loops -floop-unroll-and-jam --param=*unroll*", "-fno-unroll-*"},
    {"-fno-unroll-*", "-funroll-*"},
    {"-finline-* --param=*inline*", "-fno-inline -fno-inline-functions"},
    {"-finline-limit=*", "--param=max-inline-insns-*"},
    {"--param=max-inline-insns-*", "-finline-limit=*"},
    {"-ftree-vectorize -fvect-cost-model=*", NO_VECTORS},
    {"-ftree-vectorize", NO_SLP},
    {NO_VECTORS " " NO_SLP, "-fvectorize -fslp-vectorize -ftree-*vectorize"},
    {"-mprefer-vector-width=*", "-mprefer-avx128"},
    /* These go together, to keep a native build from fusing. */
    {"-march=native -ffp-contract=off -mno-fma* -mno-avx512f",
     "-march=* -mfma* -mavx512* -mavx10* -mxop"},
    {"-ffast-math -funsafe-math-optimizations",
     "-fno-fast-math -fno-unsafe-math-optimizations -fno-associative-math -fno-reciprocal-math "
     "-fsigned-zeros -ftrapping-math -frounding-math -fsignaling-nans -ffp-model=strict "
     "-ffp-model=precise"},
    {"-ffast-math", "-fmath-errno -fno-finite-math-only -fhonor-* -fexcess-precision=standard"},
};

/* The option that a flag sets: "-funroll-loops" for -fno-unroll-loops, "--param=X" for
 * --param=X=1. */
static const char *option_of(Arena *arena, const char *flag)
{
    if (text_matches(flag, "-[fm]no-*"))
        flag = arena_format(arena, "%.2s%s", flag, flag + strlen("-fno-"));
    size_t start = text_matches(flag, "--param=*") ? strlen("--param=") : 0;
    return arena_copy(arena, flag, start + strcspn(flag + start, "="));
}

/* The last of `own` that sets the same option as `flag`, or NULL. */
static const char *last_setting(const char *flag, const StringList *own)
{
    Arena scratch = {0};
    const char *option = option_of(&scratch, flag), *last = NULL;
    for (size_t i = 0; i < own->count; i++)
        if (strcmp(option_of(&scratch, own->items[i]), option) == 0)
            last = own->items[i];
    arena_free(&scratch);
    return last;
}

const char *flag_conflict(const char *flag, const StringList *own)
{
    for (size_t i = 0; i < COUNT_OF(CONFLICTS); i++) {
        const char *conflict = text_matches(flag, CONFLICTS[i].ours)
                                   ? options_find_last(own, CONFLICTS[i].theirs)
                                   : NULL;
        if (conflict && strcmp(last_setting(conflict, own), conflict) == 0)
            return conflict;
    }
    const char *last = last_setting(flag, own);
    return last && strcmp(last, flag) != 0 ? last : NULL;
}

StringList flags_undone_by_level(Arena *arena, const StringList *own)
{
    StringList undone = {0};
    for (size_t i = 0; i < own->count; i++)
        if (text_matches(own->items[i], NO_VECTORS " " NO_SLP) &&
            last_setting(own->items[i], own) == own->items[i])
            LIST_PUSH(arena, &undone, own->items[i]);
    return undone;
}
