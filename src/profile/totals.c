#include "profile/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double slots_sum(const Slots *slots)
{
    double sum = 0;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        sum += slots->of[kind];
    return sum;
}

void slots_add(Slots *sum, const double parts[SLOT_KIND_COUNT], double factor)
{
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        sum->of[kind] += factor * parts[kind];
}

Ledger ledger_create(Arena *scratch, const Profile *profile, Origin origin)
{
    return (Ledger){scratch, profile, origin,
                    ARENA_NEW(scratch, FunctionTotal, profile->functions.count)};
}

void ledger_charge(Ledger *ledger, const InstructionProfile *site, const Slots *slots)
{
    FunctionTotal *function = &ledger->functions[site->nest->functions[0]];
    slots_add(&function->slots, slots->of, 1);
    slots_add(&ledger->whole.slots, slots->of, 1);
    if (site->line == 0)
        return;
    size_t key[] = {site->nest->functions[0], site->line}, fresh = function->lines.count;
    size_t index = *map_slot(ledger->scratch, &ledger->line_indexes, key, sizeof key, fresh);
    if (index == fresh)
        LIST_PUSH(ledger->scratch, &function->lines, (LineTally){.line = site->line});
    slots_add(&function->lines.items[index].slots, slots->of, 1);
}

Shares ledger_shares(const Ledger *ledger, const Slots *slots)
{
    double amounts[SLOT_KIND_COUNT];
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        amounts[kind] = fmax(slots->of[kind], 0);
    Shares shares = shares_from_slots(amounts);
    if (ledger->origin == ORIGIN_COUNTED)
        shares = shares_from_amounts(shares.of);
    return shares;
}

FunctionResult ledger_summarize(Arena *arena, const Ledger *ledger, size_t function)
{
    const ProfileFunction *names = &ledger->profile->functions.items[function];
    const FunctionTotal *tally = &ledger->functions[function];
    FunctionResult result = {.file = arena_string(arena, names->file),
                             .name = arena_string(arena, names->name),
                             .line = names->line,
                             .origin = ledger->origin,
                             .basis = BASIS_COMPILED,
                             .object = arena_string(arena, names->object)};
    double slots = slots_sum(&tally->slots);
    if (slots <= 0)
        return result;
    result.shares = ledger_shares(ledger, &tally->slots);
    for (size_t i = 0; i < tally->lines.count; i++) {
        const LineTally *line = &tally->lines.items[i];
        double weight = fmin(slots_sum(&line->slots) / slots, 1);
        if (weight > 0)
            LIST_PUSH(arena, &result.lines,
                      (LineResult){line->line, weight, ledger_shares(ledger, &line->slots)});
    }
    order_lines(&result);
    return result;
}

static int compare_functions(const void *left, const void *right)
{
    const FunctionResult *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    int order = strcmp(a->name, b->name);
    order = order != 0 ? order : strcmp(a->file, b->file);
    return order != 0 ? order : strcmp(a->object, b->object);
}

void order_functions(Result *result)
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

void order_lines(FunctionResult *function)
{
    if (function->lines.count > 1)
        qsort(function->lines.items, function->lines.count, sizeof(LineResult), compare_lines);
}
