/* Finds the separate file that holds a stripped ELF file's symbols and DWARF. */
#pragma once

#include <libelf.h>
#include <stdbool.h>

typedef struct {
    Elf *elf; /* NULL if there is none */
    int descriptor;
    bool from_system; /* a package put it in /usr/lib/debug */
} DebugFile;

/* Looks for the debug file of `elf`, which is read from `descriptor`, by its build ID and by its
 * .gnu_debuglink. One that is of another build is passed over, with a note. */
DebugFile debug_file_open(Elf *elf, int descriptor);
void debug_file_close(DebugFile *file);
