/* The names of functions, from an ELF file's symbol tables. */
#pragma once

#include "binary/ranges.h"

#include <libelf.h>

typedef struct {
    const char *name;
    const char *file; /* the source file of a static function that shares its name; or else "" */
} FunctionSymbol;

/* `detached` is the file's separate debug file, or NULL. The index lives in `arena`, and keeps no
 * pointer into either. */
RangeIndex symbols_read(Arena *arena, Elf *elf, Elf *detached);
/* The function at `address`, named without any suffix such as ".cold" or ".isra.0"; or NULL. */
const FunctionSymbol *symbols_find(const RangeIndex *symbols, uint64_t address);
