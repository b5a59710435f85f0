#include "nn/isa.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const Isa *const isa_table[] = {
#if defined(__x86_64__)
    &isa_avx512, &isa_avx2,
#elif defined(__aarch64__)
    &isa_neon,
#endif
    &isa_plain, NULL};

static const Isa *choose(const char *wanted)
{
    const Isa *const *first = isa_table;
    for (const Isa *const *each = isa_table; wanted && *each; each++)
        if (strcmp((*each)->name, wanted) == 0)
            first = each;
    for (; *first; first++)
        if ((*first)->is_usable())
            return *first;
    return &isa_plain;
}

const Isa *isa_chosen(void)
{
    static const Isa *_Atomic chosen;
    if (!chosen)
        chosen = choose(getenv("PERFCAST_KERNELS"));
    return chosen;
}
