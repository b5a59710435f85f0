/* The timing model. It takes the blocks that a program executed, in order, and accounts for every
 * issue slot of a described CPU, instruction by instruction. One thread uses a simulator. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "records/shares.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Cpu Cpu;

#define CPU_DEFAULT "skylake-server"

/* A copy of the shipped table called `name`. The error lists the names that there are. */
Cpu *cpu_find(Arena *arena, const char *name, Error *error);
const char *cpu_name(const Cpu *cpu);
/* Why the table's figures deserve less trust, or NULL. */
const char *cpu_caveat(const Cpu *cpu);
int cpu_issue_width(const Cpu *cpu);

typedef struct Simulator Simulator;
typedef struct Block Block;

Simulator *simulator_create(const Cpu *cpu);
void simulator_destroy(Simulator *simulator);

/* A memory access that an instruction of a block makes each time it runs. */
typedef struct {
    uint16_t instruction; /* its index in the block; accesses come in program order */
    uint16_t size;        /* in bytes */
    bool is_store;        /* a read-modify-write is a load and then a store */
} BlockAccess;

/* Straight-line x86-64 code. Control enters at the top and may leave after any instruction. */
typedef struct {
    uint64_t address;
    const uint8_t *code;
    const uint8_t *lengths; /* of each instruction */
    size_t instruction_count;
    const BlockAccess *accesses;
    size_t access_count;
} BlockShape;

/* Decodes a block once, for any number of runs. It lives as long as the simulator, and keeps no
 * pointer into `shape`. An instruction that has no timings costs one simple micro-op. */
Block *simulator_add_block(Simulator *simulator, const BlockShape *shape);

/* Where an access finds its data when the caller forces the outcome: a level, and any of the flags.
 */
typedef enum {
    HIT_L1,
    HIT_L2,
    HIT_L3,
    HIT_DRAM,
    HIT_LEVEL_MASK = 3,
    HIT_PREFETCHED = 1 << 2, /* prefetched early enough, so only the bandwidth counts */
    HIT_AFTER_TLB_MISS = 1 << 3,
    HIT_AFTER_PAGE_WALK = 1 << 4,
} HitLevel;

/* A pass: one execution of a block. */
typedef struct {
    Block *block;
    uint32_t instructions;     /* how many ran, from the first */
    uint32_t access_count;     /* how many accesses they made, from the first */
    const uint64_t *addresses; /* of those accesses; 0 for one that was masked off */
    uint64_t next;             /* the address of the instruction that ran next */
    /* NULL, or SLOT_KIND_COUNT counters that also get what this pass's instructions are charged.
     * They are added to until IN_FLIGHT_PASSES more passes have run. */
    uint64_t *slots;
    /* NULL, or a HitLevel for each access. The outcomes are then forced: the caches and the branch
     * predictor are bypassed, and need no warming. */
    const uint8_t *forced_hits;
    bool is_mispredicted; /* with `forced_hits`, the outcome of the last branch */
} BlockRun;

enum { IN_FLIGHT_PASSES = 512 };

/* Times the pass and charges its slots. A `rep` string instruction arrives as one pass for each
 * repetition, with `next` at the instruction itself. */
void simulator_run(Simulator *simulator, const BlockRun *run);
/* Only trains the caches, TLBs and predictors, which is much quicker, and charges nothing. */
void simulator_warm(Simulator *simulator, const BlockRun *run);
/* The same for data alone: only the lines at these addresses, and their pages. */
void simulator_touch(Simulator *simulator, const uint64_t *addresses, size_t count);

/* What simulator_run has charged to one instruction. Over all instructions, the slots add up to
 * the cycles times the issue width. */
typedef struct {
    uint64_t executions; /* passes, so with `rep` each repetition counts */
    uint64_t slots[SLOT_KIND_COUNT];
    bool unknown; /* it has no timings */
} InstructionCost;

InstructionCost block_cost(const Block *block, size_t instruction);
void block_clear_costs(Block *block);

/* The time that simulator_run has reached, with the last cycle counted as far as it is spent. */
double simulator_cycles(const Simulator *simulator);
