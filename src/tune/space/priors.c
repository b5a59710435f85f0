#include "tune/space/options.h"

#include <string.h>

typedef struct {
    const char *flags;
    Prior prior[DOMAIN_COUNT];
} PriorRow;

static const PriorRow rows[] = {
/* Fitted to measurements. */
#include "tune/space/priors.inc"
    /* Guessed, since the measurements cover only safe flags. */
    {PROFILE_FLAG, {{0.6F, 0.2F}, {0.9F, 0.05F}}},
    {NATIVE_FLAGS, {{0.5F, 0.2F}, {0.4F, 0.2F}}},
    {"-march=native", {{0.6F, 0.2F}, {0.4F, 0.2F}}},
    {"-ffast-math", {{0.4F, 0.05F}, {0.2F, 0.05F}}},
    {"-mprefer-vector-width=128", {{0.15F, 0.3F}, {0.15F, 0.1F}}},
    {"-mtune=generic", {{0.2F, 0.2F}, {0.2F, 0.2F}}},
    {"-fno-unroll-loops", {{0.15F, 0.4F}, {0.15F, 0.2F}}},
};

Prior prior_of_choice(const char *flags, Domain domain)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].flags, flags) == 0)
            return rows[i].prior[domain];
    return (Prior){0.08F, 0.1F};
}
