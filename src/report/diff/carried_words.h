/* What a carried run says, as plain text in an arena, for the terminal and the editor. */
#pragma once

#include "report/diff/diff_words.h"

#define CARRIED_SUBJECT "the whole program"

/* What follows the verdict, as in ", about +6.1% cycles (+3.0% to +9.2%)"; or "". */
const char *carried_size(Arena *arena, const CarriedDiff *carried);
/* The verdict and its size, in lower case and with no full stop. */
const char *carried_summary(Arena *arena, const CarriedDiff *carried);
/* As in "from 31.0% to 37.1% of the old run". */
const char *carried_parts(Arena *arena, const CarriedFunction *function);
DiffFields carried_fields(Arena *arena, const CarriedDiff *carried);
/* Sentences on where the figures come from. */
const char *carried_method(Arena *arena, const CarriedDiff *carried);
