/* The data that a function works on, and which of it a value is computed from. */
#pragma once

#include "binary/types.h"

/* A variable, an allocation, or all that one pointer leads to. */
typedef struct {
    const char *name; /* from the source, a phrase with a space in it, or "" */
    const Type *element;
    uint64_t size; /* 0 if the code does not say */
    bool is_constant;
} DataObject;

/* A parameter, a variable, or one member of all the elements of an object. */
typedef struct {
    const char *name; /* as in "n", "image->width" or "weights[]" */
    uint16_t object;  /* that holds it */
    uint64_t offset;  /* in an element */
    bool is_array;
} DataField;

/* A bit for each of the first 63 fields, and one for all other data, such as a random number. */
typedef uint64_t FieldSet;
enum { NAMED_FIELDS = 63 };
#define FIELD_UNNAMED (UINT64_C(1) << NAMED_FIELDS)

static inline FieldSet field_bit(size_t field)
{
    return field < NAMED_FIELDS ? UINT64_C(1) << field : FIELD_UNNAMED;
}

/* What an address or a condition is computed from. Zeroed is counters and constants alone. */
typedef struct {
    FieldSet fields;
    bool on_data;    /* on an array's contents, or on unnamed data */
    bool on_link;    /* on the pointer from one node of a list or tree to another */
    bool is_unknown; /* it cannot be worked out from the code and the sizes */
} Dependence;
