/* A run in the formats of other viewers. docs/explore.md says what each of them holds. */
#pragma once

#include "report/stacks/run_stacks.h"

void export_folded(Buffer *out, Arena *arena, const RunStacks *stacks, StackEvent event);
void export_callgrind(Buffer *out, Arena *arena, const RunStacks *stacks);
/* It is compressed, so it is not text. */
void export_pprof(Buffer *out, Arena *arena, const RunStacks *stacks);
