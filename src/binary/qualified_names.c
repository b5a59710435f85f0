/* An entry does not point to its parent. But a scope's entries lie between its own offset and its
 * next sibling's, so each unit gets an index of those ranges when a name first needs it. A class's
 * template arguments are left out, so that all its instances count for one source function. */
#include "binary/qualified_names.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_REFERENCES = 16 };

bool qualified_is_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

static char *extend(Arena *arena, const char *prefix, const char *name)
{
    if (!name || !*name)
        return arena_string(arena, prefix);
    return arena_format(arena, "%s%.*s::", prefix, 1 + (int)strcspn(name + 1, "<"), name);
}

/* A function names only the classes that are local to it, such as its lambdas. */
static void index_entries(Arena *arena, RangeIndex *index, Dwarf_Die *parent, const char *prefix,
                          Dwarf_Off end, int depth)
{
    Dwarf_Die entry, next;
    if (depth > MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    for (bool more = true; more; entry = more ? next : entry) {
        more = dwarf_siblingof(&entry, &next) == 0;
        int tag = dwarf_tag(&entry);
        bool is_scope = qualified_is_scope(tag);
        if (!dwarf_haschildren(&entry) ||
            !(is_scope || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block))
            continue;
        Dwarf_Off own_end = more ? dwarf_dieoffset(&next) : end;
        char *inner = extend(arena, prefix, dwarf_diename(&entry));
        if (is_scope)
            ranges_add(arena, index, dwarf_dieoffset(&entry), own_end, inner);
        index_entries(arena, index, &entry, inner, own_end, depth + 1);
    }
}

static bool is_c(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* Code refers to its abstract function, and that to its declaration. */
static Dwarf_Die find_declaration(Dwarf_Die entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    for (int i = 0; i < MAX_REFERENCES &&
                    (dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) ||
                     dwarf_attr(&entry, DW_AT_specification, &attribute)) &&
                    dwarf_formref_die(&attribute, &target);
         i++)
        entry = target;
    return entry;
}

const char *qualified_name(Arena *arena, QualifiedNames *names, Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    Dwarf_Die declaration = find_declaration(*function), unit;
    if (!dwarf_diecu(&declaration, &unit, NULL, NULL) || is_c(&unit))
        return name;
    size_t fresh = names->units.count;
    size_t index = *map_slot(arena, &names->unit_indexes, &unit.addr, sizeof unit.addr, fresh);
    if (index == fresh) {
        RangeIndex scopes = {0};
        index_entries(arena, &scopes, &unit, "", UINT64_MAX, 0);
        ranges_sort(&scopes);
        LIST_PUSH(arena, &names->units, scopes);
    }
    const char *prefix = ranges_find(&names->units.items[index], dwarf_dieoffset(&declaration));
    return prefix ? arena_format(arena, "%s%s", prefix, name) : name;
}
