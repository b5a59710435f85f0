/* What the calibration's microbenchmarks find of this machine. */
#pragma once

#include "base/arena.h"
#include "pipeline/cpu.h"

#include <sched.h>

enum { PATTERNS = 6, SHORTEST_PATTERN = 512, WINDOW_STEPS = 28, WINDOW_STEP = 20, L3_SIZES = 8 };

/* Each is a time. A chain is of dependent instructions, and a run of independent ones. */
typedef enum {
    TIME_CYCLE,
    /* For one instruction, or for the group that the name gives: */
    RUN_NO_OPS,
    RUN_LOADS,
    RUN_STORES,
    RUN_JUMPS,
    RUN_CALL_AND_RETURN,
    RUN_BIT_COUNTS,
    RUN_SSE_CLEAN,
    RUN_SSE_DIRTY,
    CHAIN_LOAD,
    CHAIN_LOAD_AND_ADD,
    CHAIN_INDEXED_LOAD,
    CHAIN_SCALED_LOAD,
    CHAIN_FORWARD,
    CHAIN_SAME_SLOT,
    CHAIN_FAILED_FORWARD,
    CHAIN_MULTIPLY,
    CHAIN_SLOW_LEA,
    CHAIN_SHIFT_BY_CL,
    CHAIN_DOUBLE_SHIFT,
    CHAIN_BIT_COUNT,
    CHAIN_BIT_SCAN,
    CHAIN_FLOAT_ADD,
    CHAIN_FLOAT_COMPARE,
    CHAIN_FLOAT_MULTIPLY,
    CHAIN_DIVIDE_SINGLE,
    CHAIN_DIVIDE_DOUBLE,
    CHAIN_ROOT_DOUBLE,
    CHAIN_VECTOR_MULTIPLY,
    CHAIN_TRANSFER_PAIR,
    CHAIN_CONVERT_PAIR,
    CHAIN_DENORMAL,
    CHAIN_LOCKED_ADD,
    CHAIN_SHORT_DIVIDE_32,
    CHAIN_SHORT_DIVIDE,
    CHAIN_LONG_DIVIDE,
    CHAIN_WIDE_DIVIDE,
    RUN_SHORT_DIVIDES_32,
    RUN_SHORT_DIVIDES,
    /* For a branch that is never taken, one that is random, and those that repeat a random pattern,
     * each twice as long as the one before: */
    BRANCH_STEADY,
    BRANCH_RANDOM,
    BRANCH_PATTERN,
    /* For two misses with ever more no-ops between them: */
    MISS_PAIR = BRANCH_PATTERN + PATTERNS,
    /* For a line: */
    CHASE_L2 = MISS_PAIR + WINDOW_STEPS,
    CHASE_DRAM,
    CHASE_DRAM_DENSE,
    CHASE_PACKED,
    CHASE_PAGES,
    CHASE_L3, /* over twice the size of L2, and then ever twice as much */
    STREAM_L2 = CHASE_L3 + L3_SIZES,
    STREAM_L3,
    STREAM_DRAM,
    DIRTY_L2,
    DIRTY_L3,
    DIRTY_DRAM,
    LINE_TRANSFER,
    /* For one call, page or process. A large call moves LARGE_CALL_KILOBYTES. */
    KERNEL_CALL,
    KERNEL_PATH,
    KERNEL_MAP,
    KERNEL_SMALL_READ,
    KERNEL_LARGE_READ,
    KERNEL_SMALL_WRITE,
    KERNEL_LARGE_WRITE,
    KERNEL_SMALL_SEND,
    KERNEL_LARGE_SEND,
    KERNEL_FAULT,
    KERNEL_FILE_FAULT,
    KERNEL_HUGE_FAULT,
    KERNEL_THREAD,
    KERNEL_FORK,
    KERNEL_EXEC,
    READING_COUNT
} Reading;

enum { SMALL_CALL_KILOBYTES = 4, LARGE_CALL_KILOBYTES = 64 };

/* Zeroed has none. */
typedef struct {
    double seconds[READING_COUNT]; /* the least so far, or 0 */
    /* As Linux describes them; 0 sets if it does not. */
    CacheGeometry l1, instruction_cache, l2, l3;
    bool unasked_huge_pages;
} Readings;

/* Noise only ever adds time. */
static inline void readings_note(Readings *readings, int reading, double seconds)
{
    if (readings->seconds[reading] == 0 || seconds < readings->seconds[reading])
        readings->seconds[reading] = seconds;
}

/* Whether the branch of a pattern is taken at `step`. */
bool pattern_is_taken(size_t step);

/* Each of these takes its readings once more. */
void probe_core(Readings *readings);
/* A second thread may run on any of the `allowed` CPUs. */
void probe_memory(Readings *readings, const cpu_set_t *allowed);
void probe_kernel(Readings *readings);

/* Changes a shipped table to agree with the readings. Unless it `models_host`, the widths and
 * buffers of its core are changed too. A field whose readings are missing stays as it is. */
void fit_table(const Readings *readings, bool models_host, Cpu *cpu);
