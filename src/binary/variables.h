/* The variables that DWARF says are in scope at an address of code. Where there is no such
 * variable, the result has no type. */
#pragma once

#include "binary/debug.h"
#include "binary/types.h"

/* The pointer that a general register holds, by the number that instructions encode. `types` is
 * for the same file as `debug`. */
Member variables_in_register(DebugInfo *debug, Types *types, uint64_t address, unsigned number);
Member variables_named(DebugInfo *debug, Types *types, uint64_t address, const char *name);
/* The only local pointer to a struct of this size, which is not 0. */
Member variables_pointing_to(DebugInfo *debug, Types *types, uint64_t address,
                             uint64_t struct_size);
