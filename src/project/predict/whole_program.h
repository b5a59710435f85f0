/* All the C files of a build, compiled and joined, so that each function can be forecast in its
 * place among the others. It lives in an arena and is read-only, so threads may share it. */
#pragma once

#include "code/compiled_unit.h"
#include "features/line_graph.h"
#include "project/predict/predict.h"

typedef struct WholeProgram WholeProgram;

/* NULL where the request is for files alone, or has no build, no compiler, or no model that
 * predicts facts. So it is too for a few files of a large build, unless it insists; `warnings` then
 * says so. `input_count` is the number of files that are being forecast. */
const WholeProgram *whole_program_read(Arena *arena, const PredictRequest *request,
                                       size_t input_count, StringList *warnings);

typedef struct {
    const ProgramFlow *flow; /* NULL if the file is not in the program, or has changed since */
    size_t unit;
    size_t function_count;
    const PassedValues *parameters; /* for each of its functions */
} ProgramPlace;

/* The place of the file that `compile` is of, whose `kept_as` it sets if its object is at hand. The
 * request's key, if it has one, is then valid for that object.
 * Takes NULL for the program. */
ProgramPlace whole_program_find(const WholeProgram *program, CompileRequest *compile);
/* The line graph of one of that file's functions as it is in the program, in `arena`; or `alone`
 * itself if the file has no place. Takes NULL for that. */
const LineGraph *whole_program_place(Arena *arena, ProgramPlace place, const LineGraph *alone);
