/* Yes-or-no features of each instruction that bear on its stalls. Their names go into
 * line_graph_fingerprint. */
#pragma once

#include "code/code.h"

/* The first COARSE_PROPERTIES also describe a function's surroundings. */
#define PROPERTY_KINDS(X)                                                                          \
    X(LOADS) /* from elsewhere than the stack */                                                   \
    X(STORES)                                                                                      \
    X(INDEXED)                                                                                     \
    X(FARTHER) /* its address depends on a chain of two loads */                                   \
    X(BRANCH)                                                                                      \
    X(BRANCH_ON_DATA)                                                                              \
    X(BRANCH_ON_ELEMENT) /* of an array */                                                         \
    X(CALL)                                                                                        \
    X(INDIRECT) /* a jump or a call */                                                             \
    X(FLOAT)                                                                                       \
    X(BITS)                                                                                        \
    X(IN_LOOP)                                                                                     \
    X(IN_INNERMOST)                                                                                \
    X(BYTE_ACCESS)                                                                                 \
    X(STACK_LOAD)                                                                                  \
    X(STACK_STORE)                                                                                 \
    X(GLOBAL)                                                                                      \
    X(FAR) /* its address depends on a load */                                                     \
    X(INDEX_LOADED)                                                                                \
    X(INDEX_MIXED) /* by shifts and masks, as a hash is */                                         \
    X(CHASES)      /* its address depends on its own last result */                                \
    X(BRANCH_ON_FAR)                                                                               \
    X(BRANCH_ON_PAIR) /* of elements */                                                            \
    X(BRANCH_ON_BYTE)                                                                              \
    X(BRANCH_ON_FLOAT)                                                                             \
    X(BRANCH_ON_CALL)                                                                              \
    X(BRANCH_ON_BITS)                                                                              \
    X(BRANCH_ON_ORDER)                                                                             \
    X(BRANCH_ON_CONSTANT)                                                                          \
    X(BRANCH_EXITS)                                                                                \
    X(BRANCH_BACK)                                                                                 \
    X(BRANCH_TO_RARE)                                                                              \
    X(JUMP)                                                                                        \
    X(TABLE_JUMP)                                                                                  \
    X(CALL_IN_FILE)                                                                                \
    X(CALL_LIBRARY)                                                                                \
    X(CALL_ALLOCATES)                                                                              \
    X(RETURN)                                                                                      \
    X(PUSH_POP)                                                                                    \
    X(SELECT)                                                                                      \
    X(MULTIPLY)                                                                                    \
    X(DIVIDE)                                                                                      \
    X(PACKED)                                                                                      \
    X(CONVERT)                                                                                     \
    X(STRING)                                                                                      \
    X(RARE)

typedef enum {
#define X(name) PROPERTY_##name,
    PROPERTY_KINDS(X)
#undef X
        PROPERTY_COUNT
} InstructionProperty;

enum { COARSE_PROPERTIES = PROPERTY_STACK_LOAD };

typedef struct {
    uint64_t set;        /* a bit for each InstructionProperty */
    const Op *inputs[2]; /* up to two producers of its operands; or NULL */
} InstructionProperties;

/* The properties of each instruction, indexed by block and then by position. In `arena`. */
InstructionProperties **instruction_properties_find(Arena *arena, const CodeFunction *function);
