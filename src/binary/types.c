#include "binary/types.h"

#include "binary/debug_sections.h"

#include <dwarf.h>
#include <string.h>

enum { DEEPEST = 200 };

const Type type_unknown = {TYPE_UNKNOWN};

struct Types {
    Arena *arena;
    Map by_entry; /* from an entry's offset */
    LIST(Type *) types;
    Map signature_names, variable_names, variable_addresses;
    LIST(Signature) signatures;
    Members variables;
};

static const Type *type_of(Types *types, Dwarf_Die *entry, int depth);

static const char *name_of(Types *types, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    return name ? arena_string(types->arena, name) : "";
}

/* A bit-field has no place in bytes, and counts for the word that it starts in. */
static uint64_t offset_of(Dwarf_Die *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    if (dwarf_formudata(dwarf_attr(member, DW_AT_data_bit_offset, &attribute), &offset) == 0)
        return offset / 32 * 4;
    dwarf_formudata(dwarf_attr(member, DW_AT_data_member_location, &attribute), &offset);
    return offset;
}

static Members members_of(Types *types, Dwarf_Die *parent, int tag, int depth)
{
    Members members = {0};
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry))
        if ((dwarf_tag(&entry) == tag || dwarf_tag(&entry) == DW_TAG_inheritance) &&
            !dwarf_hasattr(&entry, DW_AT_declaration))
            LIST_PUSH(types->arena, &members,
                      (Member){name_of(types, &entry), type_of(types, &entry, depth + 1),
                               offset_of(&entry)});
    return members;
}

static TypeKind kind_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    switch (dwarf_tag(entry)) {
    case DW_TAG_base_type:
        dwarf_formudata(dwarf_attr(entry, DW_AT_encoding, &attribute), &encoding);
        return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? TYPE_FLOAT
                                                                            : TYPE_INTEGER;
    case DW_TAG_enumeration_type:
        return TYPE_INTEGER;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return TYPE_POINTER;
    case DW_TAG_subroutine_type:
        return TYPE_FUNCTION;
    case DW_TAG_array_type:
        return TYPE_ARRAY;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return dwarf_hasattr(entry, DW_AT_declaration) ? TYPE_UNKNOWN : TYPE_STRUCT;
    default:
        return TYPE_UNKNOWN;
    }
}

/* The type that `entry` has. It is listed before its parts are read, which may lead back to it. */
static const Type *type_of(Types *types, Dwarf_Die *entry, int depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die named, own;
    if (depth > DEEPEST ||
        !dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &named) ||
        dwarf_peel_type(&named, &own) != 0)
        return &type_unknown;
    Dwarf_Off key = dwarf_dieoffset(&own);
    size_t index = *map_slot(types->arena, &types->by_entry, &key, sizeof key, types->types.count);
    if (index < types->types.count)
        return types->types.items[index];
    Type *type = ARENA_NEW(types->arena, Type, 1);
    LIST_PUSH(types->arena, &types->types, type);
    Dwarf_Word size = 0;
    *type = (Type){kind_of(&own), dwarf_aggregate_size(&own, &size) == 0 ? size : 0, &type_unknown};
    type->name = name_of(types, dwarf_diename(&own) ? &own : &named);
    if (type->kind == TYPE_STRUCT)
        type->members = members_of(types, &own, DW_TAG_member, depth);
    else if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type->target = type_of(types, &own, depth + 1);
    return type;
}

Member types_describe(Types *types, Dwarf_Die *entry)
{
    return (Member){name_of(types, entry), type_of(types, entry, 0)};
}

static void add_variable(Types *types, Dwarf_Die *entry, bool is_global)
{
    Dwarf_Attribute attribute, indexed;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &steps, &count) == 0 &&
        count == 1) {
        if (steps->atom == DW_OP_addr)
            address = steps->number;
        else if (steps->atom == DW_OP_addrx &&
                 dwarf_getlocation_attr(&attribute, steps, &indexed) == 0)
            dwarf_formaddr(&indexed, &address);
    }
    if (!address && !is_global)
        return;
    Arena *arena = types->arena;
    Member variable = types_describe(types, entry);
    if (address)
        map_slot(arena, &types->variable_addresses, &address, sizeof address,
                 types->variables.count);
    map_slot(arena, &types->variable_names, variable.name, strlen(variable.name),
             types->variables.count);
    LIST_PUSH(arena, &types->variables, variable);
}

static void add_signature(Types *types, Dwarf_Die *entry)
{
    if (!dwarf_hasattr(entry, DW_AT_name) || dwarf_hasattr(entry, DW_AT_declaration))
        return;
    const char *name = name_of(types, entry);
    map_slot(types->arena, &types->signature_names, name, strlen(name), types->signatures.count);
    LIST_PUSH(types->arena, &types->signatures,
              (Signature){type_of(types, entry, 0),
                          members_of(types, entry, DW_TAG_formal_parameter, 0),
                          dwarf_hasattr(entry, DW_AT_external)});
}

static void read_scope(Types *types, Dwarf_Die *scope, int depth)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(scope, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable)
            add_variable(types, &entry, depth == 0);
        if (tag == DW_TAG_subprogram)
            add_signature(types, &entry);
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) && depth < DEEPEST)
            read_scope(types, &entry, depth + 1);
    }
}

Types *types_create(Arena *arena)
{
    Types *types = ARENA_NEW(arena, Types, 1);
    types->arena = arena;
    return types;
}

const Types *types_read(Arena *arena, Elf *elf)
{
    Types *types = types_create(arena);
    Dwarf *dwarf = debug_sections_open(elf);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        read_scope(types, &unit, 0);
    dwarf_end(dwarf);
    return types;
}

const Types *types_read_unit(Arena *arena, Dwarf_Die *unit)
{
    Types *types = types_create(arena);
    read_scope(types, unit, 0);
    return types;
}

bool types_has_variable_at(const Types *types, uint64_t address)
{
    return map_find(&types->variable_addresses, &address, sizeof address, NULL);
}

const Signature *types_signature(const Types *types, const char *name)
{
    size_t index;
    return map_find(&types->signature_names, name, strlen(name), &index)
               ? &types->signatures.items[index]
               : NULL;
}

Member types_variable(const Types *types, uint64_t address, const char *name)
{
    size_t index;
    return map_find(&types->variable_addresses, &address, sizeof address, &index) ||
                   map_find(&types->variable_names, name, strlen(name), &index)
               ? types->variables.items[index]
               : (Member){name, &type_unknown};
}

/* Of a union's members, a pointer is preferred. */
static const Member *member_at(const Type *type, uint64_t offset)
{
    const Member *found = NULL;
    for (size_t i = 0; i < type->members.count; i++) {
        const Member *member = &type->members.items[i];
        if (member->offset <= offset &&
            (!found || member->offset > found->offset ||
             (member->offset == found->offset && member->type->kind == TYPE_POINTER &&
              found->type->kind != TYPE_POINTER)))
            found = member;
    }
    return found;
}

Leaf type_leaf(Arena *arena, const Type *type, uint64_t offset)
{
    Leaf leaf = {{"", type}};
    Member *own = &leaf.member;
    for (int depth = 0; depth < DEEPEST; depth++) {
        const Member *member = member_at(own->type, offset);
        if (own->type->kind == TYPE_ARRAY) {
            own->type = own->type->target;
            offset = own->type->size ? offset % own->type->size : 0;
            leaf.in_array = true;
            own->name = arena ? arena_format(arena, "%s[]", own->name) : "";
        } else if (member) {
            own->type = member->type;
            own->offset += member->offset;
            offset -= member->offset;
            if (arena && *member->name)
                own->name =
                    arena_format(arena, "%s%s%s", own->name, *own->name ? "." : "", member->name);
        } else {
            break;
        }
    }
    return leaf;
}
