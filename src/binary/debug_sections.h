/* Opens a file's DWARF with libdw, after checking for damage that libdw does not check for. */
#pragma once

#include <elfutils/libdw.h>

/* NULL if there is none, or it has such damage. The caller calls dwarf_end. */
Dwarf *debug_sections_open(Elf *elf);
