/* Every instruction of a compiled file, with the line that it came from and how often it is likely
 * to run. It lives in an arena, and one thread uses it. */
#pragma once

#include "code/compiled_unit.h"
#include "features/instruction_properties.h"

/* Numeric features of an instruction, its block and its loop. Sizes are logarithms. */
#define METRIC_KINDS(X)                                                                            \
    X(LENGTH)                                                                                      \
    X(BLOCK_SIZE)                                                                                  \
    X(LOOP_DEPTH)                                                                                  \
    X(LOOP_SIZE)                                                                                   \
    X(NEST_SIZE)                                                                                   \
    X(KNOWN_TRIPS)                                                                                 \
    X(RUNS_A_CALL)                                                                                 \
    X(VARIABLE_SIZE)                                                                               \
    X(FIELD_OFFSET)

typedef enum {
#define X(name) METRIC_##name,
    METRIC_KINDS(X)
#undef X
        METRIC_COUNT
} InstructionMetric;

enum { MIX_SIZE = PROPERTY_COUNT + METRIC_COUNT };

/* The weighted sums of some instructions' properties, and then of their metrics. Zeroed is empty.
 */
typedef struct {
    double weight, count;
    double sums[MIX_SIZE];
} InstructionMix;

#define INSTRUCTION_NONE UINT32_MAX

typedef struct {
    const Op *op;
    uint32_t host, block; /* the emitted function that holds it, and the block there */
    uint32_t owner;       /* the function that it was written in, or INSTRUCTION_NONE */
    int line;
    double runs;   /* estimated, in one run of the program */
    double weight; /* a power of `runs` below 1, since such estimates are too skewed */
    InstructionProperties properties;
    float metrics[METRIC_COUNT];
} PlacedInstruction;

/* A function of the source, with its instructions wherever they were inlined. As in a run, code
 * that it inlines from the system's headers is its own. */
typedef struct {
    const char *name;
    int line;
    const char *file;
    int last_line; /* that has code */
    LIST(uint32_t) instructions;
} OwnerFunction;

/* A function that the compiler emitted. */
typedef struct {
    uint32_t first, count; /* of its instructions */
    uint32_t *starts;      /* the first instruction of each block */
    InstructionMix mix;
    LIST(uint32_t) callers; /* the instructions that call it */
} HostFunction;

typedef struct {
    const CompiledCode *compiled;
    LIST(PlacedInstruction) all;
    LIST(OwnerFunction) owners;
    HostFunction *hosts;
    Map by_address;
} PlacedInstructions;

PlacedInstructions instructions_list(Arena *arena, const CompiledCode *compiled);
/* NULL if no code came from a function whose name stands on `line` of `file`, which is NULL for
 * the compiled file itself. */
const OwnerFunction *instructions_owner(const PlacedInstructions *instructions, const char *file,
                                        const char *name, int line);
/* NULL if no instruction starts there. */
const PlacedInstruction *instructions_at(const PlacedInstructions *instructions, uint64_t address);

void mix_add(InstructionMix *mix, const PlacedInstruction *instruction, double weight);
/* Adds `other` as if its weight were `weight`. */
void mix_join(InstructionMix *mix, const InstructionMix *other, double weight);
/* Writes the first `count` of its means, or NAN if it is empty. Returns where they end. */
float *mix_describe(float *out, const InstructionMix *mix, size_t count);
const char *mix_name(size_t index);
