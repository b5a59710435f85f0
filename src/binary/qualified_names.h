/* A function's name with the namespaces and classes that declare it, as in `geometry::Mesh::draw`.
 */
#pragma once

#include "base/map.h"
#include "binary/ranges.h"

#include <elfutils/libdw.h>

/* Zeroed is empty. It serves one Dwarf, and lives in the arena of the calls below. */
typedef struct {
    Map unit_indexes;
    LIST(RangeIndex) units; /* from an entry's offset to the prefix of the names there */
    Map symbol_indexes;     /* by the address that libdw gives */
    StringList demangled;
} QualifiedNames;

/* Whether entries with this tag give their name to the functions in them. */
bool qualified_is_scope(int tag);
/* `function` has a name. In C that is all there is to it. */
const char *qualified_name(Arena *arena, QualifiedNames *names, Dwarf_Die *function);
/* The entry that says where the function is declared. For a lambda of GCC's that is its class. */
Dwarf_Die *qualified_placed_entry(Arena *arena, QualifiedNames *names, Dwarf_Die *function);
