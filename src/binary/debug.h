/* Functions, inlined bodies and lines, from the DWARF inside an ELF file. */
#pragma once

#include "base/arena.h"
#include "binary/binary.h"

#include <elfutils/libdw.h>

typedef struct DebugInfo DebugInfo;

/* NULL if no DWARF describes any code. `arena` and `elf` outlive it. */
DebugInfo *debug_open(Arena *arena, Elf *elf);
/* Takes NULL too. */
void debug_close(DebugInfo *debug);

/* As binary_line. */
SourceLine debug_line(DebugInfo *debug, uint64_t address);
/* Fills `places` as binary_locate describes, or returns false if no function covers `address`. */
bool debug_locate(DebugInfo *debug, uint64_t address, CodePlaces *places);

/* The functions around an address, from the innermost inlined one outwards, and then its unit. */
typedef struct {
    Dwarf_Die entries[MAX_PLACES + 1];
    int count;
} DebugScopes;

DebugScopes debug_scopes(DebugInfo *debug, uint64_t address);

/* Both are "" if unknown. */
typedef struct {
    const char *file;     /* that the compiler was given */
    const char *producer; /* the compiler, and perhaps its options */
} CompileUnit;

/* The one that `address` was compiled in. */
CompileUnit debug_unit(DebugInfo *debug, uint64_t address);
/* The file of each unit that has code, in the arena of `debug`. One may be there several times. */
StringList debug_unit_files(DebugInfo *debug);
