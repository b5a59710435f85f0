/* What a function passes to each of its callees, as far as its own code shows. */
#pragma once

#include "code/code.h"

enum { INTEGER_ARGUMENTS = 6 }; /* those that the System V ABI passes in registers */

typedef enum {
    PASSED_UNKNOWN,
    PASSED_NUMBER,    /* `value`, or at most that */
    PASSED_BLOCK,     /* the start of a variable or an allocation of at most `value` bytes */
    PASSED_PARAMETER, /* the caller's own, whose register is number `value` */
} PassedKind;

typedef struct {
    int32_t kind, value;
} PassedValue;

typedef struct {
    PassedValue of[INTEGER_ARGUMENTS];
} PassedValues;

/* One for each of the function's calls, in `arena`. */
PassedValues *argument_values_find(Arena *arena, const Code *code, const CodeFunction *function);
/* What may be either of the two. */
PassedValue passed_value_join(PassedValue a, PassedValue b);
