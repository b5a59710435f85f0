/* The names of functions and variables, from an ELF file's symbol tables. */
#pragma once

#include "binary/ranges.h"

#include <libelf.h>

typedef struct {
    const char *name;
    const char *file; /* the source file of a static function that shares its name; or else "" */
    const char *demangled; /* NULL until it is needed */
    uint64_t address, size;
} FunctionSymbol;

/* `detached` is the file's separate debug file, or NULL. The index lives in `arena`, and keeps no
 * pointer into either. */
RangeIndex symbols_read(Arena *arena, Elf *elf, Elf *detached);
/* The function at `address`, named without any suffix such as ".cold" or ".isra.0"; or NULL. */
FunctionSymbol *symbols_find(const RangeIndex *symbols, uint64_t address);
/* Of a function that has this name; or 0. */
uint64_t symbols_address(const RangeIndex *symbols, const char *name);
/* As binary_import. The name lives as long as `elf` and `symbols`. */
const char *symbols_import(Elf *elf, const RangeIndex *symbols, uint64_t address);
/* An index of GlobalVariables, in `arena`. Their names live as long as `elf`. */
RangeIndex symbols_read_variables(Arena *arena, Elf *elf);
