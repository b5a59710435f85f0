/* Builds test programs, and measures them. */
#pragma once

#include "measure/measure.h"
#include "support/support.h"

/* Compiles the file `source` into the scratch folder, unless `program` is already there. */
void compile_program(const char *flags, const char *source, const char *program);
/* `command` is a program in the scratch folder and its arguments, separated by spaces. */
Result measure_command(MeasureRequest request, const char *command);
/* The result that a command has saved in the scratch folder. */
Result read_saved_result(const char *name);
/* NULL if there is no such function. */
const FunctionResult *find_measured(const Result *result, const char *name);
/* Fails the test if there is none. */
const FunctionResult *get_measured(const Result *result, const char *name);
