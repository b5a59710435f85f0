/* What a function's machine code is, wherever it and its data lie in the file. */
#pragma once

#include "code/code.h"

/* Covers the functions in the file that it calls, and the constants and initial values that it
 * reads. The line numbers that `assert` reports do not count. */
uint64_t fingerprint_function(Code *code, const CfgFunction *function);
