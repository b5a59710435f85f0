/* The out-of-order core: it issues micro-ops, times them, and charges every slot. */
#pragma once

#include "pipeline/fetch.h"
#include "pipeline/scheduler.h"
#include "pipeline/store_buffer.h"

/* An entry of the reorder buffer. */
typedef struct {
    uint64_t issued, retired;
    uint64_t loaded; /* when its load, if it has one, is complete */
    SlotAccount *account;
    uint64_t *pass_slots;
} ReorderEntry;

typedef struct {
    CoreTable table;
    uint64_t cycle;             /* in which the next slot lies */
    uint32_t slot;              /* how many of that cycle's slots are spent */
    uint64_t *pass_slots;       /* the counters of the pass that is being issued */
    const uint8_t *forced_hits; /* of that pass, or NULL */
    uint8_t *noted_hits;        /* likewise */
    bool stack_moved;
    bool must_clear; /* the newest load has passed a store that it overlaps */
    uint8_t watched; /* the RareTraits that matter now */
    /* Move elimination: a 16-bit field for each shared value, with the registers that hold it. */
    uint64_t shared_values[2];     /* [is_vector] */
    uint64_t shared_value_tops[2]; /* the top bit of each field that this CPU has */

    /* Micro-ops and loads are numbered in program order, and their numbers index the rings. */
    uint64_t micro_op_count, load_count;
    uint64_t oldest;                       /* all micro-ops before this one have retired */
    uint64_t last_done;                    /* when the newest micro-op finishes */
    uint64_t fenced_until;                 /* no load starts before this */
    uint64_t stores_addressed;             /* when every store so far has its address */
    uint64_t paced_ticks, paced_micro_ops; /* the front end's totals at the last mispredict */
    PortChoices load_ports[2], store_data_ports[2]; /* [is_vector] */
    PortChoices blend_ports;
    uint32_t load_turns[2];
    bool load_ports_alike;
    uint64_t ready[REGISTER_COUNT];
    uint64_t loaded[REGISTER_COUNT]; /* `ready`, as the last plain load to it left that */

    Fetch fetch;
    Memory memory;
    ReorderEntry issued[MAX_WINDOW];
    uint64_t loads_retired[MAX_BUFFER], loads_complete[MAX_BUFFER];
    StoreBuffer stores;
    Scheduler scheduler;
} Core;

/* For a zeroed core. Its caches live in `arena`. */
void core_init(Core *core, Arena *arena, const Cpu *cpu);

void core_set_upper(Core *core, bool is_dirty);

/* Prepares the front end to deliver a fetch group of the run's block. */
void core_fetch(Core *core, const BlockRun *run, const FetchGroup *group);
/* Issues the micro-ops of the run's block in [first, end). */
void core_issue(Core *core, const BlockRun *run, uint32_t first, uint32_t end);
/* Spends the slots before `cycle`, which is yet to come, on recovering from a mispredict. */
void core_recover(Core *core, uint64_t cycle, SlotAccount *account);
/* Follows the wrong path until the newest micro-op, a mispredicted branch, has executed. */
void core_mispredict(Core *core, SlotAccount *branch);
