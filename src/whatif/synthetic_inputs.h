/* The synthetic inputs of one function. Each pointer leads to a region of its own, whose contents
 * follow from its C type when they are first read. A number is data, which may be anything, until
 * a walk finds that it bounds a loop. */
#pragma once

#include "binary/object.h"
#include "whatif/value.h"

typedef struct {
    const char *name; /* as in "n" or "image->width" */
    int64_t value;
    bool is_passed; /* by every caller, and not given by the user */
} AssumedValue;

typedef LIST(AssumedValue) AssumedValues;

/* The last of that name, or NULL. */
const AssumedValue *assumed_value_find(const AssumedValues *assumed, const char *name);

/* The name of the value that says how large a block the pointer `name` leads to. */
const char *assumed_bytes_name(Arena *arena, const char *name);

typedef enum {
    ROLE_DATA,
    ROLE_SIZE,    /* one number that bounds a loop */
    ROLE_COUNTS,  /* an array of lengths */
    ROLE_OFFSETS, /* an array of places where short runs start, as a sparse matrix has */
} InputRole;

/* A parameter, a variable, or one field of all the elements in a region. */
typedef struct {
    const char *name;
    const Type *type;
    uint16_t region, target; /* that holds it, and that it points to; or 0 */
    uint64_t offset;         /* in an element */
    InputRole role;
    bool is_array, is_link; /* a link points to more of what holds it */
    bool was_read;
    bool is_fixed; /* to `value` */
    int64_t value;
    int64_t most; /* that the code allows a size to be, or 0 */
} SyntheticInput;

typedef struct {
    const char *name;
    const Type *element;
    uint64_t base, size; /* the size is 0 if unknown */
    bool is_array, is_variable;
    const Section *contents; /* what a variable starts with, or NULL */
} DataRegion;

enum { STACK_REGION = 1, USUAL_RUN = 12 };
#define STACK_TOP UINT64_C(0x7f0000000f08)

typedef struct {
    Arena *arena;
    const Object *object;
    const AssumedValues *assumed;
    LIST(DataRegion) regions; /* the first stands for none */
    LIST(SyntheticInput) inputs;
    Map fields, places, variables;
    FieldSet arrays; /* with FIELD_UNNAMED */
    FieldSet links;
    int generation; /* goes up whenever an input turns out to be of another kind */
    Map loop_limits;
    /* These may change between walks: */
    bool keeps_bounds; /* it heeds where arrays, structs and stack frames end */
    int64_t size;      /* of whatever has no known size; a power of two */
    int run;           /* the usual length of a short run */
    bool collides;     /* all the data of an array is the same */
    uint64_t seed;
    uint64_t call; /* counts the calls, each of which gets other data */
} SyntheticInputs;

/* It lives in `arena`. All three outlive it. */
SyntheticInputs *synthetic_create(Arena *arena, const Object *object, const AssumedValues *assumed);

/* A number or pointer that is passed by value. */
WalkValue synthetic_parameter(SyntheticInputs *synthetic, const char *name, const Type *type);
/* Gives a parameter its value, unless the assumptions do. Call it before the first walk. */
void synthetic_fix(SyntheticInputs *synthetic, const Member *parameter, int64_t value);
/* A number that code holds, which may be the address of a variable. */
WalkValue synthetic_constant(SyntheticInputs *synthetic, uint64_t bits);
/* What the allocation at `site` gives. */
WalkValue synthetic_allocate(SyntheticInputs *synthetic, uint64_t site, uint64_t offset);
/* Data that follows from `seed`. */
WalkValue synthetic_noise(const SyntheticInputs *synthetic, uint64_t seed, unsigned size);

/* Where an access goes. */
typedef struct {
    uint64_t address; /* kept within its region, if that has a known size */
    uint16_t region;
    int input;      /* or -1 */
    bool is_scalar; /* it is one variable, and no element of an array */
} DataPlace;

DataPlace synthetic_place(SyntheticInputs *synthetic, WalkValue address);
/* What is there before anything is stored. */
WalkValue synthetic_read(SyntheticInputs *synthetic, WalkValue address, DataPlace place,
                         unsigned size);

/* Of an input that is a size, or is fixed. A variable keeps the value that it is defined with. */
int64_t synthetic_size_of(const SyntheticInputs *synthetic, const SyntheticInput *input);
/* The most iterations that the code allows a loop which the data ends. It starts as SIZE_MAX, and
 * the pointer holds until the next call. */
size_t *synthetic_loop_limit(SyntheticInputs *synthetic, const void *cfg_loop);
/* 0 if it is unknown, as for a struct that ends in an array of any length. */
uint64_t synthetic_element_size(const DataRegion *region);
/* Gives `role` to the integers among `origins` that can have it. */
void synthetic_learn(SyntheticInputs *synthetic, uint64_t origins, InputRole role);
