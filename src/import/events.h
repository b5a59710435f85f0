/* Finds the events that an export has counts of, and the formula that suits them. */
#pragma once

#include "import/rows.h"
#include "records/topdown_formulas.h"

/* The event that VTune or perf spells as `name`. One that a modifier such as cmask turns into
 * another count, or that was counted on an efficient core, is EVENT_NONE. */
TopDownEvent event_find(Arena *arena, const char *name);

/* The formula for the events in the bit set `present`. If there is none, returns NULL and names
 * the events that the nearest one lacks. */
const EventFormula *event_formula(Arena *arena, unsigned present, const char **missing);
/* Describes counts that `tool` reported. */
ImportNote event_note(Arena *arena, const EventFormula *formula, const char *tool);
/* Sets the figures of `row`, or its problem. An unknown count is NAN. */
void event_fill_row(Arena *arena, const EventFormula *formula, const double counts[EVENT_COUNT],
                    ImportRow *row);
