/* From a user's paths to an explanation of every function in them. */
#pragma once

#include "code/compiled_unit.h"
#include "explain/explain.h"
#include "project/predict/predict.h"
#include "source/lines.h"
#include "toolchain/compiler.h"

typedef struct {
    PredictRequest files;
    const Compiler *compiler;
    Assumptions assumptions;
    bool keeps_cold; /* the findings in code that the whole program is unlikely to run much */
} ExplainRequest;

/* Each function first gets a forecast. If its file compiles and it has a loop, a what-if replay
 * then takes that forecast's place. The function with the costliest finding comes first. Fails as
 * project_predict does, and if no function has one of the assumptions' names. */
bool project_explain(Arena *arena, const ExplainRequest *request, Result *result,
                     StringList *warnings, Error *error);

/* That for one file: replays take the place of the forecasts in `result`, and add their findings,
 * unsorted and with none suppressed; but with the file's own `lines`, a comment at a call holds for
 * a header's loop that is inlined there. Appends the names of the assumptions' values that it met.
 */
void explain_compiled_unit(Arena *arena, const Assumptions *assumptions, const CompiledUnit *unit,
                           const SourceLines *lines, Result *result, StringList *used);

/* Fails, and says so, unless each of the assumptions' values is among `used`. */
bool assumptions_check_used(const Assumptions *assumptions, const StringList *used, Error *error);
