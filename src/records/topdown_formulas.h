/* Level 1 of Top-Down from counts of hardware events, for counted runs and for imports. Every
 * formula is linear, so an event simply adds slots to some shares and takes them from others. */
#pragma once

#include "records/shares.h"

/* X(constant, its names in Intel's and AMD's lists and in perf) */
#define TOP_DOWN_EVENTS(X)                                                                         \
    X(CYCLES, "CPU_CLK_UNHALTED.THREAD", "CPU_CLK_UNHALTED.THREAD_P", "cycles", "cpu-cycles",      \
      "ls_not_halted_cyc")                                                                         \
    X(INSTRUCTIONS, "INST_RETIRED.ANY", "INST_RETIRED.ANY_P", "instructions", "ex_ret_instr")      \
    X(NOT_DELIVERED, "IDQ_UOPS_NOT_DELIVERED.CORE", "IDQ_BUBBLES.CORE")                            \
    X(ISSUED, "UOPS_ISSUED.ANY")                                                                   \
    X(RETIRE_SLOTS, "UOPS_RETIRED.RETIRE_SLOTS")                                                   \
    X(RECOVERY, "INT_MISC.RECOVERY_CYCLES")                                                        \
    X(CORE_CYCLES, "CPU_CLK_UNHALTED.THREAD_ANY", "CPU_CLK_UNHALTED.THREAD_P_ANY")                 \
    X(CORE_RECOVERY, "INT_MISC.RECOVERY_CYCLES_ANY")                                               \
    X(CRYSTAL, "CPU_CLK_UNHALTED.REF_XCLK")                                                        \
    X(CRYSTAL_ALONE, "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE")                                         \
    X(SLOTS, "TOPDOWN.SLOTS", "TOPDOWN.SLOTS_P", "slots")                                          \
    X(RETIRED_SLOTS, "UOPS_RETIRED.SLOTS")                                                         \
    X(BAD_SPECULATION_SLOTS, "TOPDOWN.BAD_SPEC_SLOTS")                                             \
    X(BACK_END_SLOTS, "TOPDOWN.BACKEND_BOUND_SLOTS")                                               \
    X(RETIRING, "topdown-retiring")                                                                \
    X(FRONT_END, "topdown-fe-bound")                                                               \
    X(BAD_SPECULATION, "topdown-bad-spec")                                                         \
    X(BACK_END, "topdown-be-bound")                                                                \
    X(DROPPED, "INT_MISC.UOP_DROPPING")                                                            \
    X(CLEARS, "INT_MISC.CLEARS_COUNT")                                                             \
    X(ZEN_UNFED, "de_no_dispatch_per_slot.no_ops_from_frontend")                                   \
    X(ZEN_STALLED, "de_no_dispatch_per_slot.backend_stalls")                                       \
    X(ZEN_DISPATCHED, "de_src_op_disp.all")                                                        \
    X(ZEN_RETIRED, "ex_ret_ops")

typedef enum {
#define X(constant, ...) EVENT_##constant,
    TOP_DOWN_EVENTS(X)
#undef X
        EVENT_COUNT,
    EVENT_NONE = EVENT_COUNT
} TopDownEvent;

/* Ends with NULL. */
const char *const *event_names(TopDownEvent event);

typedef struct {
    const char *title;
    const char *weighted_by; /* what its slots are in proportion to */
    unsigned needs;          /* a bit for each event; the other events are small corrections */
    double slots[EVENT_COUNT][SHARE_COUNT]; /* for each count */
} EventFormula;

/* An import takes the first that it has all the events for. */
typedef enum {
    FORMULA_METRICS,
    FORMULA_ZEN,
    FORMULA_FOUR_SLOTS,  /* each share has its event */
    FORMULA_THREE_SLOTS, /* Bad Speculation is what the others leave */
    FORMULA_SKYLAKE_SMT,
    FORMULA_SKYLAKE,
    FORMULA_COUNT
} FormulaKind;

extern const EventFormula event_formulas[FORMULA_COUNT];

/* Returns the sum of the slots. A count of NAN is left out. Sampled counts can make a share a
 * little negative. */
double formula_apply(const EventFormula *formula, const double counts[EVENT_COUNT],
                     double slots[SHARE_COUNT]);
