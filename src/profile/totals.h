/* Sums what instructions cost into functions and lines, for a run or a what-if replay. */
#pragma once

#include "profile/profile.h"
#include "records/result.h"

/* A counted run has no level 2, so it keeps all of Front-End under SLOT_FETCH_LATENCY and all of
 * Back-End under SLOT_MEMORY. Sampling noise can make a count slightly negative. */
typedef struct {
    double of[SLOT_KIND_COUNT];
} Slots;

void slots_add(Slots *sum, const double parts[SLOT_KIND_COUNT], double factor);

typedef struct {
    int line;
    Slots slots;
    double kernel_cycles;
} LineTotal;

/* Zeroed is empty. */
typedef struct {
    Slots slots;
    double kernel_cycles;
    LIST(LineTotal) lines;
    Map line_indexes;
} FunctionTotal;

/* A `line` of 0 is unknown, and counts only for the function. */
void function_total_add(Arena *arena, FunctionTotal *function, int line,
                        const double slots[SLOT_KIND_COUNT]);

typedef struct {
    Arena *scratch;
    const Profile *profile;
    Origin origin;
    FunctionTotal *functions; /* one for each of the profile's */
    Slots whole;
} ProfileTotals;

ProfileTotals profile_totals_create(Arena *scratch, const Profile *profile, Origin origin);
void profile_totals_add(ProfileTotals *sums, const InstructionProfile *site, const Slots *slots);
/* At least one kind of slot must be positive. */
Shares profile_totals_shares(const ProfileTotals *sums, const Slots *slots);
/* A function's names, its shares if it has slots, and its lines, all in `arena`. */
FunctionResult profile_totals_result(Arena *arena, const ProfileTotals *sums, size_t function);

/* Sorts by falling cycles, the kernel's included. */
void functions_sort(Result *result);
/* Sorts by falling weight. */
void lines_sort(LineResults lines);
