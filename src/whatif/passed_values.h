/* What a function's callers pass it, as assumptions about its parameters. */
#pragma once

#include "code/argument_values.h"
#include "whatif/synthetic_inputs.h"

/* `given`, which prevail, after what `passed` tells of the parameters. In `arena`. */
AssumedValues passed_values_assume(Arena *arena, const Signature *signature,
                                   const PassedValues *passed, const AssumedValues *given);
