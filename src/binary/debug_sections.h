/* Handing a file's DWARF to libdw, less what libdw is known to trust too far. */
#pragma once

#include <elfutils/libdw.h>

/* NULL if there is none, or it is damaged in such a way. The caller calls dwarf_end. */
Dwarf *debug_sections_open(Elf *elf);
