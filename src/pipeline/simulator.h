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
/* The same, as version 1 of the timing model had it. The inputs of the flag advisor, and of
 * forecasts with no fact networks, are defined on that, so stored models keep their meaning. */
Cpu *cpu_find_for_models(Arena *arena, const char *name, Error *error);
const char *cpu_name(const Cpu *cpu);
/* Why the table's figures deserve less trust, or NULL. */
const char *cpu_caveat(const Cpu *cpu);
/* Whether it is the table of the CPU with this name and this shipped table, which may be NULL. */
bool cpu_models(const Cpu *cpu, const char *host, const char *host_table);
int cpu_issue_width(const Cpu *cpu);

typedef struct Simulator Simulator;
typedef struct Block Block;

/* Raise this whenever a change gives the same run other cycles. Results record it. */
enum { TIMING_MODEL_VERSION = 3 };

Simulator *simulator_create(const Cpu *cpu);
/* Another core of the same chip, for another thread of the same process. It shares L3 and the pages
 * of `first`, can run its blocks, and must not outlive it. */
Simulator *simulator_create_neighbour(Simulator *first);
void simulator_destroy(Simulator *simulator);

/* A memory access that an instruction of a block makes each time it runs. */
typedef struct {
    uint16_t instruction; /* its index in the block; accesses come in program order */
    uint16_t size;        /* in bytes; with 0, its word is no address but some OperandTraits */
    bool is_store;        /* a read-modify-write is a load and then a store */
} BlockAccess;

/* What makes an instruction's operands slow. */
typedef enum {
    TRAIT_QUOTIENT_BITS = 0x7f,
    TRAIT_WIDE_DIVIDEND = 0x80,
    TRAIT_DENORMAL = 0x100,
} OperandTraits;

/* Straight-line x86-64 code. Control enters at the top and may leave after any instruction. */
typedef struct {
    uint64_t address;
    const uint8_t *code;
    const uint8_t *lengths; /* of each instruction */
    size_t instruction_count;
    const BlockAccess *accesses;
    size_t access_count;
    /* How far this copy of the code has been moved. The branch predictor takes that off `address`
     * and off a pass's `next`, so that all copies share what it has learned. */
    uint32_t shift;
} BlockShape;

/* Decodes a block once, for any number of runs. It lives as long as the simulator, and keeps no
 * pointer into `shape`. An instruction that has no timings costs one simple micro-op. */
Block *simulator_add_block(Simulator *simulator, const BlockShape *shape);

/* Where an access finds its data: a level, and any of the flags. */
typedef enum {
    HIT_L1,
    HIT_L2,
    HIT_L3,
    HIT_DRAM,
    HIT_LEVEL_MASK = 3,
    HIT_PREFETCHED = 1 << 2, /* prefetched early enough, so only the bandwidth counts */
    HIT_AFTER_TLB_MISS = 1 << 3,
    HIT_AFTER_PAGE_WALK = 1 << 4, /* without the flag before it, the walk misses L2 too */
    /* The rest are only noted, and cannot be forced, but for a store's first. */
    HIT_LINE_LOST = 1 << 5, /* a store waited while an older one fetched its line again */
    HIT_FORWARDED = 1 << 5,
    HIT_FAILED_FORWARD = 1 << 6,
    HIT_CONTESTED = 1 << 7, /* it waited for a line that another core had */
} HitLevel;

/* What the front end made of an instruction. Zeroed is nothing amiss. */
typedef struct {
    uint16_t branch : 2;     /* a BranchOutcome */
    uint16_t is_decoded : 1; /* it starts a fetch group that the micro-op cache lacked */
    uint16_t wait : 13;      /* the cycles for which it waited for its line */
} FetchOutcome;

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
    /* NULL, or with `forced_hits` an outcome for each instruction, which bypasses the front end's
     * caches too. */
    const FetchOutcome *forced_fetches;
    /* Both NULL, or zeroed places for the outcomes of a pass that is not forced. */
    uint8_t *noted_hits;
    FetchOutcome *noted_fetches;
} BlockRun;

enum { IN_FLIGHT_PASSES = 512 };

/* Times the pass and charges its slots. A `rep` string instruction arrives as one pass for each
 * repetition, with `next` at the instruction itself. */
void simulator_run(Simulator *simulator, const BlockRun *run);
/* The slots for which the last pass was the next to retire. That is the time that a sampling clock
 * would find in it. Over a whole run these add up to the slots that are charged. */
uint64_t simulator_pass_time(const Simulator *simulator);
/* Only trains the caches, TLBs and predictors, which is much quicker, and charges nothing. */
void simulator_warm(Simulator *simulator, const BlockRun *run);
/* The same for the branch predictor alone. It reads no addresses. */
void simulator_train(Simulator *simulator, const BlockRun *run);
/* The same for data alone: only the lines at these addresses, and their pages. */
void simulator_touch(Simulator *simulator, const uint64_t *addresses, size_t count);

/* The same for a range that the kernel has just filled. */
void simulator_fill(Simulator *simulator, uint64_t address, uint64_t size);
/* Says whether the upper half of some YMM register is in use, after code that was not run. */
void simulator_set_upper(Simulator *simulator, bool is_dirty);

/* A line that another core is using at the same time. */
typedef struct {
    uint64_t line;     /* its address over 64 */
    uint32_t interval; /* the cycles between that core's uses */
    bool is_written;
    uint64_t bytes; /* a bit for each that it uses */
} SharedLine;

typedef LIST(SharedLine) SharedLines;

/* A bit for each byte of its first line that an access uses. */
static inline uint64_t line_bytes(uint64_t address, unsigned size)
{
    return (size < 64 ? (UINT64_C(1) << size) - 1 : UINT64_MAX) << address % 64;
}

/* These take the place of all that were shared before. */
void simulator_share_lines(Simulator *simulator, const SharedLine *lines, size_t count);

typedef struct HugePages HugePages;
HugePages *simulator_huge_pages(Simulator *simulator);

/* What simulator_run has charged to one instruction. Over all instructions, the slots add up to
 * the cycles times the issue width. */
typedef struct {
    uint64_t executions; /* passes, so with `rep` each repetition counts */
    uint64_t slots[SLOT_KIND_COUNT];
    bool unknown; /* it has no timings */
} InstructionCost;

InstructionCost block_cost(const Block *block, size_t instruction);
/* The sum of simulator_pass_time over its passes. */
uint64_t block_time(const Block *block);
void block_clear_costs(Block *block);

/* The time that simulator_run has reached, with the last cycle counted as far as it is spent. */
double simulator_cycles(const Simulator *simulator);
