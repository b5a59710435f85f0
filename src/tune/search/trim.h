/* Trimming the best set down to the flags that matter. */
#pragma once

#include "tune/search/effects.h"
#include "tune/tuner.h"

/* One flag of the winner, or several if the budget did not allow telling them apart. */
typedef struct {
    LIST(size_t) choices;
    size_t with, without; /* candidates that differ in just these; `without` may be NONE */
} FlagGroup;

typedef struct {
    size_t winner; /* a candidate */
    LIST(FlagGroup) groups;
} TrimResult;

bool trim_best(Tuner *tuner, const Effects *effects, TrimResult *trimmed, Error *error);
