/* What a saved run keeps of its observed facts: its costly instructions, and the data that it waits
 * for. docs/formats.md describes their JSON. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdint.h>

enum { FACTS_VERSION = 1 };

/* X(constant, JSON key, whether it is a whole number) */
#define INSTRUCTION_FACTS(X)                                                                       \
    X(EXECUTIONS, "executions", true)                                                              \
    X(CYCLES, "cycles", true)                                                                      \
    X(CRITICAL_CYCLES, "critical_cycles", true)                                                    \
    X(CALL_CYCLES, "call_cycles", true)                                                            \
    X(TRIPS, "trips", false)                                                                       \
    X(MISPREDICTS, "mispredicts", false)                                                           \
    X(TAKEN, "taken", false)                                                                       \
    X(STRIDE, "stride", true)                                                                      \
    X(FOOTPRINT, "footprint", true)                                                                \
    X(L1, "l1", false)                                                                             \
    X(L2, "l2", false)                                                                             \
    X(L3, "l3", false)                                                                             \
    X(DRAM, "dram", false)                                                                         \
    X(TLB_MISSES, "tlb_misses", false)                                                             \
    X(PAGE_WALKS, "page_walks", false)                                                             \
    X(FAILED_FORWARDS, "failed_forwards", false)                                                   \
    X(RECURS, "recurs", false)                                                                     \
    X(DIVISOR, "divisor", true)

typedef enum {
#define X(constant, key, is_whole) FACT_##constant,
    INSTRUCTION_FACTS(X)
#undef X
        FACT_COUNT
} InstructionFact;

typedef struct {
    uint64_t address; /* in its file's own headers */
    int line;
    const char *mnemonic;
    const char *target;    /* the data that it accesses or the function that it calls; or NULL */
    double of[FACT_COUNT]; /* NAN where one does not apply */
} InstructionFacts;

typedef LIST(InstructionFacts) InstructionFactsList;

typedef enum { DATA_HEAP, DATA_GLOBAL, DATA_STACK, DATA_OTHER, DATA_TYPE, DATA_KINDS } DataKind;

const char *data_kind_name(DataKind kind);

typedef struct {
    const char *name;
    uint64_t offset, size;
    double weight;
} FieldCost;

/* The memory stalls of a line's blocks or of a variable. Those of a type count for such a one too.
 */
typedef struct {
    DataKind kind;
    const char *name; /* of the variable, of the type, or of the function that allocates */
    const char *file; /* where it allocates, or "" */
    int line;
    uint64_t count, size;   /* how many were allocated, and their mean size; 0 if unknown */
    double weight;          /* its stalls' part of the run */
    double line_use;        /* the part of each line that is used after a miss; NAN if unknown */
    LIST(FieldCost) fields; /* of a type, the costliest first */
    const char *layout;     /* what would help, or NULL */
} DataCost;

typedef LIST(DataCost) DataCosts;

json_t *instruction_facts_to_json(const InstructionFactsList *facts);
json_t *data_costs_to_json(const DataCosts *data);
/* Each is false unless `array` is such JSON, or NULL. */
bool instruction_facts_from_json(Arena *arena, json_t *array, InstructionFactsList *facts);
bool data_costs_from_json(Arena *arena, json_t *array, DataCosts *data);
