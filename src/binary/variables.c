#include "binary/variables.h"

#include <dwarf.h>
#include <string.h>

enum { DEEPEST_BLOCK = 64 };

typedef struct {
    Types *types;
    uint64_t address;
    const char *name; /* or NULL, to go by the register or the size */
    unsigned dwarf_register;
    uint64_t struct_size;   /* of what it points to; or 0 */
    const char *other_than; /* a name, with a size */
} VariableQuery;

static bool is_wanted(const VariableQuery *query, Dwarf_Die *entry)
{
    if (query->name)
        return dwarf_diename(entry) && strcmp(dwarf_diename(entry), query->name) == 0;
    if (query->struct_size) {
        Member variable = types_describe(query->types, entry);
        return variable.type->kind == TYPE_POINTER && variable.type->target->kind == TYPE_STRUCT &&
               variable.type->target->size == query->struct_size &&
               strcmp(variable.name, query->other_than) != 0;
    }
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    return dwarf_getlocation_addr(dwarf_attr(entry, DW_AT_location, &attribute), query->address,
                                  &steps, &count, 1) == 1 &&
           count == 1 && steps->atom == DW_OP_reg0 + query->dwarf_register;
}

/* A pointer to `void` says nothing, and the same register may be another variable too. */
static Member search(const VariableQuery *query, Dwarf_Die *scope, int depth)
{
    Member found = {0};
    Dwarf_Die entry;
    for (int end = dwarf_child(scope, &entry); end == 0 && !found.type;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_lexical_block && depth < DEEPEST_BLOCK &&
            dwarf_haspc(&entry, query->address) == 1)
            found = search(query, &entry, depth + 1);
        if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) || !is_wanted(query, &entry))
            continue;
        Member variable = types_describe(query->types, &entry);
        if (query->name ||
            (variable.type->kind == TYPE_POINTER && variable.type->target->kind != TYPE_UNKNOWN))
            found = variable;
    }
    return found;
}

static Member search_scopes(DebugInfo *debug, const VariableQuery *query)
{
    DebugScopes scopes = debug_scopes(debug, query->address);
    Member found = {0};
    /* No global variable is in a register. */
    for (int i = 0; !found.type && i < scopes.count - !query->name; i++)
        found = search(query, &scopes.entries[i], 0);
    return found;
}

Member variables_in_register(DebugInfo *debug, Types *types, uint64_t address, unsigned number)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    return search_scopes(debug, &(VariableQuery){types, address, NULL, dwarf_numbers[number]});
}

Member variables_named(DebugInfo *debug, Types *types, uint64_t address, const char *name)
{
    return search_scopes(debug, &(VariableQuery){types, address, name});
}

Member variables_pointing_to(DebugInfo *debug, Types *types, uint64_t address, uint64_t struct_size)
{
    VariableQuery query = {types, address, .struct_size = struct_size, .other_than = ""};
    Member first = search_scopes(debug, &query);
    query.other_than = first.name;
    return first.type && !search_scopes(debug, &query).type ? first : (Member){0};
}
