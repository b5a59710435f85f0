/* Functions, inlined bodies and lines, from the DWARF inside an ELF file. */
#pragma once

#include "base/arena.h"
#include "binary/binary.h"

#include <libelf.h>

typedef struct DebugInfo DebugInfo;

/* NULL if no DWARF describes any code. `arena` and `elf` outlive it. */
DebugInfo *debug_open(Arena *arena, Elf *elf);
/* Takes NULL too. */
void debug_close(DebugInfo *debug);

/* As binary_line. */
SourceLine debug_line(DebugInfo *debug, uint64_t address);
/* Fills `places` as binary_locate describes, or returns false if no function covers `address`. */
bool debug_locate(DebugInfo *debug, uint64_t address, CodePlaces *places);

/* Both are "" if unknown. */
typedef struct {
    const char *file;     /* that the compiler was given */
    const char *producer; /* the compiler, and perhaps its options */
} CompileUnit;

/* The one that `address` was compiled in. */
CompileUnit debug_unit(DebugInfo *debug, uint64_t address);
