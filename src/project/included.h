/* What a C file compiles beyond what its own text shows. */
#pragma once

#include "code/compiled_unit.h"
#include "records/result.h"
#include "source/source.h"

typedef LIST(Skipped) SkippedList;

/* What results call the file at `path`, which `includer` includes. It is relative if that is, and
 * the file lies below the current folder. */
const char *included_name(Arena *arena, const char *path, const char *includer);

/* The project's functions that the compiler gave code to and that `source` does not list. Their
 * files are as the compiler names them, and NULL for its own. In `arena`. */
SkippedList included_missed(Arena *arena, const CompiledUnit *unit, const EmittedFunctions *emitted,
                            const Source *source);
/* Adds those to `result`, for the file `includer`; with a name `only`, just those called that. */
void included_skip(Arena *arena, const SkippedList *missed, const char *includer, const char *only,
                   Result *result);
