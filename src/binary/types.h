/* The C types of a file's parameters and variables, from its DWARF. Typedefs and qualifiers are
 * removed. All of it lives in an arena and is read-only. */
#pragma once

#include "base/map.h"

#include <elfutils/libdw.h>

typedef enum {
    TYPE_UNKNOWN, /* also void, and a struct that is only declared */
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_FUNCTION,
    TYPE_ARRAY,
    TYPE_STRUCT, /* or a union */
} TypeKind;

typedef struct Type Type;

/* Of a struct, or of a list of parameters. */
typedef struct {
    const char *name; /* "" if it has none */
    const Type *type;
    uint64_t offset;
} Member;

typedef LIST(Member) Members;

struct Type {
    TypeKind kind;
    uint64_t size;      /* 0 if unknown */
    const Type *target; /* of a pointer; an array's element, however many dimensions it has */
    Members members;
    const char *name; /* of a struct: its tag or its typedef, or "" */
};

extern const Type type_unknown;

typedef struct {
    const Type *result;
    Members parameters;
    bool is_exported;
} Signature;

typedef struct Types Types;

/* The result is empty if there is no DWARF. */
const Types *types_read(Arena *arena, Elf *elf);
/* Those of one compile unit. */
const Types *types_read_unit(Arena *arena, Dwarf_Die *unit);
/* An empty one, for the entries of one file. */
Types *types_create(Arena *arena);
/* The name and type of the variable or parameter `entry`. */
Member types_describe(Types *types, Dwarf_Die *entry);
/* NULL unless the file defines such a function. */
const Signature *types_signature(const Types *types, const char *name);
bool types_has_variable_at(const Types *types, uint64_t address);
/* The variable at `address`, or else the one called `name`. */
Member types_variable(const Types *types, uint64_t address, const char *name);

/* The number or pointer at `offset` in a `type`. Its `offset` is that in the first element of any
 * array on the way. With an arena it is named by the fields that lead to it, as in "pos[].x". */
typedef struct {
    Member member;
    bool in_array;
} Leaf;

Leaf type_leaf(Arena *arena, const Type *type, uint64_t offset);
