#include "simulate/emulation.h"

#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Below this, `long double` is taken to format or parse a few numbers, and not to affect the
 * control flow. */
enum { MANY_X87_INSTRUCTIONS = 1000 };
/* The part of a run that code chosen by CPUID must have, to be worth a note. */
static const double LEAST_CHOSEN = 0.1;

/* Of the x87's opcodes, the odd ones only load, store and convert, but for D9 F0 to D9 FF. */
InstructionKind emulation_classify(const uint8_t *code, size_t length)
{
    size_t rex = length > 0 && (code[0] & 0xf0) == 0x40;
    if (length < rex + 2)
        return INSTRUCTION_OTHER;
    uint8_t first = code[rex], second = code[rex + 1];
    if ((first & 0xf9) == 0xd8 || (first == 0xd9 && second >= 0xf0))
        return INSTRUCTION_X87;
    if (first == 0x0f && second == 0xa2)
        return INSTRUCTION_CPUID;
    return first == 0xc4 || first == 0xc5 ? INSTRUCTION_VEX : INSTRUCTION_OTHER;
}

static const ProfileFunction *function_of(const Profile *profile, const InstructionProfile *site)
{
    return &profile->functions.items[inline_stack_outermost(site->inline_stack)];
}

static void review_x87(Arena *arena, Warnings *warnings, const Profile *profile, uint64_t all)
{
    const InstructionProfile *busiest = NULL;
    uint64_t count = 0;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        if (site->kind != INSTRUCTION_X87)
            continue;
        count += site->executions;
        busiest = busiest && busiest->executions >= site->executions ? busiest : site;
    }
    if (!busiest || count == 0)
        return;
    bool is_much = count >= MANY_X87_INSTRUCTIONS && count >= all / MANY_X87_INSTRUCTIONS;
    warnings_add(
        arena, warnings, is_much ? WARNING_FLOATING_POINT : WARNING_LONG_DOUBLE,
        "`%s` %s `long double`, to which Valgrind gives only the precision of `double`. %s",
        function_of(profile, busiest)->name,
        is_much ? "computes in" : "does a little arithmetic in",
        is_much ? "Results and iteration counts may differ from a native run's."
                : "Some last digits may differ from a native run's.");
}

/* Those of the host's features that libraries have faster code for, and that Valgrind hides. */
static const char *list_hidden_features(Arena *arena)
{
    const char *list = "";
#ifdef __x86_64__
    unsigned unused, ebx = 0, ecx = 0;
    __get_cpuid_count(7, 0, &unused, &ebx, &ecx, &unused);
    const char *const names[] = {ebx & bit_AVX512F ? "AVX-512" : NULL, ebx & bit_SHA ? "SHA" : NULL,
                                 ebx & bit_ADX ? "ADX" : NULL, ecx & bit_VAES ? "VAES" : NULL,
                                 ecx & bit_GFNI ? "GFNI" : NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            list = arena_format(arena, "%s%s%s", list, *list ? ", " : "", names[i]);
#endif
    (void)arena;
    return list;
}

static uint64_t count_vex(const Profile *profile, const char *object)
{
    uint64_t count = 0;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        if (site->kind == INSTRUCTION_VEX && function_of(profile, site)->object == object)
            count += site->executions;
    }
    return count;
}

/* A file that runs CPUID and then AVX2 or BMI code most likely dispatches on CPU features.
 */
static void review_features(Arena *arena, Warnings *warnings, const Profile *profile, uint64_t all)
{
    const char *hidden = list_hidden_features(arena), *last = NULL;
    for (size_t i = 0; *hidden && i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        const char *object = function_of(profile, site)->object;
        if (site->kind != INSTRUCTION_CPUID || object == last)
            continue;
        last = object;
        if ((double)count_vex(profile, object) >= LEAST_CHOSEN * (double)all)
            warnings_add(arena, warnings, WARNING_CPU_FEATURES,
                         "`%s` checks for CPU features, and Valgrind hides some of this machine's "
                         "features (%s). Natively it may choose other code.",
                         basename(object), hidden);
    }
}

static void review_sanitizers(Arena *arena, Warnings *warnings, const Profile *profile)
{
    static const char *const runtimes[][2] = {{"__asan_", "AddressSanitizer"},
                                              {"__tsan_", "ThreadSanitizer"},
                                              {"__msan_", "MemorySanitizer"},
                                              {"__lsan_", "LeakSanitizer"}};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        for (size_t j = 0; j < profile->functions.count; j++)
            if (strncmp(profile->functions.items[j].name, runtimes[i][0], strlen(runtimes[i][0])) ==
                0) {
                warnings_add(arena, warnings, WARNING_SANITIZER,
                             "The program is built with %s, which does not work under Valgrind. "
                             "Measure a build without -fsanitize.",
                             runtimes[i][1]);
                return;
            }
}

void emulation_review(Arena *arena, Warnings *warnings, const Profile *profile)
{
    uint64_t all = 0;
    for (size_t i = 0; i < profile->sites.count; i++)
        all += profile->sites.items[i]->executions;
    review_sanitizers(arena, warnings, profile);
    review_x87(arena, warnings, profile, all);
    review_features(arena, warnings, profile, all + 1);
}
