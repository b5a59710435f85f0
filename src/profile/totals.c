#include "profile/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void slots_add(Slots *sum, const double parts[SLOT_KIND_COUNT], double factor)
{
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        sum->of[kind] += factor * parts[kind];
}

static LineTotal *line_total(Arena *arena, FunctionTotal *function, int line)
{
    size_t fresh = function->lines.count;
    size_t index = *map_slot(arena, &function->line_indexes, &line, sizeof line, fresh);
    if (index == fresh)
        LIST_PUSH(arena, &function->lines, (LineTotal){.line = line});
    return &function->lines.items[index];
}

void function_total_add(Arena *arena, FunctionTotal *function, int line,
                        const double slots[SLOT_KIND_COUNT])
{
    slots_add(&function->slots, slots, 1);
    if (line != 0)
        slots_add(&line_total(arena, function, line)->slots, slots, 1);
}

ProfileTotals profile_totals_create(Arena *scratch, const Profile *profile, Origin origin)
{
    return (ProfileTotals){scratch, profile, origin,
                           ARENA_NEW(scratch, FunctionTotal, profile->functions.count)};
}

void profile_totals_add(ProfileTotals *sums, const InstructionProfile *site, const Slots *slots)
{
    FunctionTotal *function = &sums->functions[inline_stack_innermost(site->inline_stack)];
    function_total_add(sums->scratch, function, site->line, slots->of);
    slots_add(&sums->whole, slots->of, 1);
    function->kernel_cycles += site->kernel_cycles;
    if (site->line != 0 && site->kernel_cycles > 0)
        line_total(sums->scratch, function, site->line)->kernel_cycles += site->kernel_cycles;
}

Shares profile_totals_shares(const ProfileTotals *sums, const Slots *slots)
{
    double amounts[SLOT_KIND_COUNT];
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        amounts[kind] = fmax(slots->of[kind], 0);
    Shares shares = shares_from_slots(amounts);
    if (sums->origin == ORIGIN_COUNTED)
        shares = shares_from_amounts(shares.of);
    return shares;
}

FunctionResult profile_totals_result(Arena *arena, const ProfileTotals *sums, size_t function)
{
    const ProfileFunction *names = &sums->profile->functions.items[function];
    const FunctionTotal *total = &sums->functions[function];
    FunctionResult result = {.file = arena_string(arena, names->file),
                             .name = arena_string(arena, names->name),
                             .line = names->line,
                             .origin = sums->origin,
                             .basis = BASIS_COMPILED,
                             .object = arena_string(arena, names->object)};
    result.kernel_cycles = (uint64_t)llround(total->kernel_cycles);
    double slots = slots_total(total->slots.of);
    if (slots <= 0)
        return result;
    result.shares = profile_totals_shares(sums, &total->slots);
    for (size_t i = 0; i < total->lines.count; i++) {
        const LineTotal *line = &total->lines.items[i];
        double weight = fmin(slots_total(line->slots.of) / slots, 1);
        if (weight > 0)
            LIST_PUSH(arena, &result.lines,
                      (LineResult){line->line, weight, profile_totals_shares(sums, &line->slots),
                                   (uint64_t)llround(line->kernel_cycles)});
    }
    lines_sort(result.lines);
    return result;
}

static int compare_functions(const void *left, const void *right)
{
    const FunctionResult *a = left, *b = right;
    if (a->cycles + a->kernel_cycles != b->cycles + b->kernel_cycles)
        return a->cycles + a->kernel_cycles < b->cycles + b->kernel_cycles ? 1 : -1;
    int order = strcmp(a->name, b->name);
    order = order != 0 ? order : strcmp(a->file, b->file);
    return order != 0 ? order : strcmp(a->object, b->object);
}

void functions_sort(Result *result)
{
    if (result->functions.count > 1)
        qsort(result->functions.items, result->functions.count, sizeof(FunctionResult),
              compare_functions);
}

static int compare_lines(const void *left, const void *right)
{
    const LineResult *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->line - b->line;
}

void lines_sort(LineResults lines)
{
    if (lines.count > 1)
        qsort(lines.items, lines.count, sizeof(LineResult), compare_lines);
}
