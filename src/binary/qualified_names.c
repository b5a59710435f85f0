/* A name is that of the function's symbol, demangled, so that it is the same without -g. GCC gives
 * no symbol for a local function, whose name is then made of its scopes' names.
 *
 * An entry does not point to its parent. But a scope's entries lie between its own offset and its
 * next sibling's, so each unit gets an index of those ranges when a name first needs it. */
#include "binary/qualified_names.h"

#include "binary/clone_names.h"
#include "records/function_names.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_REFERENCES = 16 };

bool qualified_is_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

typedef struct {
    Dwarf_Die entry;
    const char *prefix;
} NamedScope;

static const char *extend(Arena *arena, const char *prefix, const char *name)
{
    return name && *name ? arena_format(arena, "%s%s::", prefix, name) : prefix;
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
        const char *inner = extend(arena, prefix, dwarf_diename(&entry));
        if (is_scope)
            ranges_add(arena, index, dwarf_dieoffset(&entry), own_end,
                       arena_copy(arena, &(NamedScope){entry, inner}, sizeof(NamedScope)));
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

/* NULL in C, or outside all scopes. */
static NamedScope *find_scope(Arena *arena, QualifiedNames *names, Dwarf_Die *function)
{
    Dwarf_Die declaration = find_declaration(*function), unit;
    if (!dwarf_diecu(&declaration, &unit, NULL, NULL) || is_c(&unit))
        return NULL;
    size_t fresh = names->units.count;
    size_t index = *map_slot(arena, &names->unit_indexes, &unit.addr, sizeof unit.addr, fresh);
    if (index == fresh) {
        RangeIndex scopes = {0};
        index_entries(arena, &scopes, &unit, "", UINT64_MAX, 0);
        ranges_sort(&scopes);
        LIST_PUSH(arena, &names->units, scopes);
    }
    return ranges_find(&names->units.items[index], dwarf_dieoffset(&declaration));
}

/* Rust's usual symbols lack the arguments of a generic function, which its entry's name has. */
static const char *name_of_symbol(Arena *arena, const char *symbol, const char *name)
{
    const char *whole = name_demangle(arena, symbol), *arguments = name ? strchr(name, '<') : NULL;
    bool lacks_arguments =
        arguments && !strpbrk(whole + strlen(whole) - 1, ">)") && strstr(symbol, "17h");
    return lacks_arguments ? arena_format(arena, "%s%s", whole, arguments) : whole;
}

const char *qualified_name(Arena *arena, QualifiedNames *names, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(function);
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (!symbol || (strncmp(symbol, "_Z", 2) != 0 && strncmp(symbol, "_R", 2) != 0)) {
        const NamedScope *scope = find_scope(arena, names, function);
        return scope ? arena_format(arena, "%s%s", scope->prefix, name) : name;
    }
    size_t index =
        *map_slot(arena, &names->symbol_indexes, &symbol, sizeof symbol, names->demangled.count);
    if (index == names->demangled.count)
        LIST_PUSH(
            arena, &names->demangled,
            name_of_symbol(arena, arena_copy(arena, symbol, clone_symbol_length(symbol)), name));
    return names->demangled.items[index];
}

Dwarf_Die *qualified_placed_entry(Arena *arena, QualifiedNames *names, Dwarf_Die *function)
{
    NamedScope *scope = dwarf_hasattr_integrate(function, DW_AT_decl_line)
                            ? NULL
                            : find_scope(arena, names, function);
    return scope && dwarf_tag(&scope->entry) != DW_TAG_namespace ? &scope->entry : function;
}
