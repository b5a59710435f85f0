#include "project/advise/allowed_flags.h"

#include "base/text.h"
#include "flags/conflicts.h"
#include "flags/fma.h"
#include "flags/space.h"
#include "toolchain/command_line.h"
#include "toolchain/option_rules.h"

#include <string.h>

#define LOOSE_MATH                                                                                 \
    "-ffast-math -funsafe-math-optimizations -fassociative-math -ffp-model=fast "                  \
    "-ffp-model=aggressive"
#define STRICT_MATH "-fno-fast-math -fno-unsafe-math-optimizations -fno-associative-math"

/* One file's choice is enough, since the advice is for all of them. Clang's link vectorizes
 * whatever its compiles were told. */
static bool overrides(AllowedFlags *filter, const char *flag)
{
    if (strcmp(flag, "-flto") == 0 && filter->repeated.count > 0) {
        strings_add_once(filter->arena, &filter->respected, filter->repeated.items[0]);
        return true;
    }
    for (size_t i = 0; i < filter->program->units.count; i++) {
        const char *conflict = flag_conflict(flag, &filter->program->units.items[i].choices);
        if (conflict) {
            strings_add_once(filter->arena, &filter->respected, conflict);
            return true;
        }
    }
    return false;
}

/* Its build has given up exact results already. */
static bool has_loose_math(const ProgramUnit *unit)
{
    const char *last = options_find_last(&unit->choices, LOOSE_MATH " " STRICT_MATH);
    return last && text_matches(last, LOOSE_MATH);
}

static bool has_level(const Program *program, const char *levels)
{
    for (size_t i = 0; i < program->units.count; i++)
        if (text_matches(program->units.items[i].arguments.level, levels))
            return true;
    return false;
}

static void inspect_unit(AllowedFlags *filter, const ProgramUnit *unit)
{
    const Compiler *compiler = filter->program->compiler;
    StringList undone = flags_undone_by_level(filter->arena, &unit->arguments.of[ARGUMENT_FLAG]);
    for (size_t i = 0; i < undone.count && compiler->is_clang; i++)
        strings_add_once(filter->arena, &filter->repeated, undone.items[i]);
    if (!has_loose_math(unit) &&
        (!filter->strictest || fma_is_unrestricted(compiler, &unit->choices)))
        filter->strictest = unit;
}

AllowedFlags allowed_flags_open(Arena *arena, const Program *program, unsigned allowed)
{
    AllowedFlags filter = {arena, program, allowed};
    if (allowed & NEEDS_NATIVE && overrides(&filter, "-march=native"))
        filter.allowed &= ~(unsigned)NEEDS_NATIVE;
    if (allowed & NEEDS_UNSAFE_MATH && overrides(&filter, "-funsafe-math-optimizations"))
        filter.allowed &= ~(unsigned)NEEDS_UNSAFE_MATH;
    for (size_t i = 0; i < program->units.count; i++)
        inspect_unit(&filter, &program->units.items[i]);
    if (!(filter.allowed & NEEDS_UNSAFE_MATH) && has_level(program, "fast"))
        filter.obstacle = "The build's -Ofast stands, since another level would change its "
                          "floating-point results. To allow that, pass --unsafe-math.";
    return filter;
}

static bool judge(AllowedFlags *filter, const char *flag, bool is_accepted)
{
    if (overrides(filter, flag))
        return false;
    if (is_accepted || compiler_accepts(filter->program->compiler, &(StringList){&flag, 1}))
        return true;
    LIST_PUSH(filter->arena, &filter->refused, flag);
    return false;
}

const char *allowed_flags_filter(AllowedFlags *filter, const char *set)
{
    StringList flags = flag_set_split(filter->arena, set), kept = {0};
    bool all = compiler_accepts(filter->program->compiler, &flags);
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        size_t *verdict = map_slot(filter->arena, &filter->verdicts, flag, strlen(flag), SIZE_MAX);
        if (*verdict == SIZE_MAX)
            *verdict = judge(filter, flag, all);
        if (*verdict)
            LIST_PUSH(filter->arena, &kept, flag);
    }
    return command_line_join(filter->arena, &kept);
}

const char *allowed_flags_complete(const AllowedFlags *filter, const char *part)
{
    StringList flags =
        flag_set_split(filter->arena, fma_disable(filter->arena, part, filter->program->compiler));
    strings_append(filter->arena, &flags, &filter->repeated);
    return command_line_join(filter->arena, &flags);
}

bool allowed_flags_suit_any_compiler(const AllowedFlags *filter)
{
    return !filter->obstacle && filter->respected.count == 0;
}

void allowed_flags_inspect(AllowedFlags *filter, const char *executable)
{
    if (!filter->program->has_code)
        filter->obstacle = "These files hold no code, so there is nothing to advise.";
    filter->fuses =
        filter->fuses ||
        (filter->strictest && fma_is_optimizers_choice(executable, filter->program->compiler,
                                                       &filter->strictest->choices));
    if (filter->fuses && !filter->obstacle && !(filter->allowed & NEEDS_UNSAFE_MATH))
        filter->obstacle = "The build stays as it is: it lets the compiler fuse multiplies with "
                           "adds, so other flags could change its floating-point results. To allow "
                           "that, pass --unsafe-math.";
}

const char *allowed_flags_own_level(const AllowedFlags *filter)
{
    const Program *program = filter->program;
    const char *level = program->units.items[0].arguments.level;
    for (size_t i = 1; i < program->units.count; i++)
        if (strcmp(program->units.items[i].arguments.level, level) != 0)
            return "";
    return arena_format(filter->arena, "-O%s", level);
}

static void note_flags(Arena *arena, StringList *notes, const char *opening,
                       const StringList *flags)
{
    if (flags->count > 0)
        LIST_PUSH(arena, notes,
                  arena_format(arena, "%s: %s", opening, command_line_join(arena, flags)));
}

void allowed_flags_describe(const AllowedFlags *filter, const char *set, StringList *notes)
{
    Arena *arena = filter->arena;
    const Program *program = filter->program;
    note_flags(arena, notes, "Left out, since the compiler does not accept them", &filter->refused);
    note_flags(arena, notes, "Nothing was tried that would override the build's own",
               &filter->respected);
    if (has_level(program, "s z"))
        LIST_PUSH(arena, notes, "The build asks for small code, which these flags give up.");
    bool is_loose =
        flag_set_needs(set) & NEEDS_UNSAFE_MATH || filter->fuses || has_level(program, "fast");
    for (size_t i = 0; i < program->units.count; i++)
        is_loose = is_loose || has_loose_math(&program->units.items[i]);
    if (flag_set_needs(set) & NEEDS_NATIVE)
        LIST_PUSH(arena, notes, "The program may not run on another kind of CPU.");
    if (is_loose)
        LIST_PUSH(arena, notes, "Floating-point results may change.");
    if (flag_set_has(set, "-flto"))
        LIST_PUSH(arena, notes, "Link with the same flags.");
}
