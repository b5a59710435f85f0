/* Sums what instructions cost into functions and lines, for either kind of run. */
#pragma once

#include "profile/profile.h"
#include "records/result.h"

/* In a counted run, a whole share is kept under its first half, and may be a little negative. */
typedef struct {
    double of[SLOT_KIND_COUNT];
} Slots;

double slots_sum(const Slots *slots);
void slots_add(Slots *sum, const double parts[SLOT_KIND_COUNT], double factor);

typedef struct {
    int line;
    Slots slots;
} LineTally;

typedef struct {
    Slots slots;
    LIST(LineTally) lines;
} FunctionTotal;

typedef struct {
    Arena *scratch;
    const Profile *profile;
    Origin origin;
    FunctionTotal *functions; /* one for each of the profile's */
    FunctionTotal whole;
    Map line_indexes;
} Ledger;

Ledger ledger_create(Arena *scratch, const Profile *profile, Origin origin);
void ledger_charge(Ledger *ledger, const InstructionProfile *site, const Slots *slots);
/* Some kind of the slots must be positive. */
Shares ledger_shares(const Ledger *ledger, const Slots *slots);
/* A function's names, its shares if it has slots, and its lines, all in `arena`. */
FunctionResult ledger_summarize(Arena *arena, const Ledger *ledger, size_t function);

/* Puts a run's functions in order of falling cycles, and a function's lines of falling weight. */
void order_functions(Result *result);
void order_lines(FunctionResult *function);
