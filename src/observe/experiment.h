/* Replays a run's kept windows with one cause of stalls taken away, and with what the fix would
 * cost in its place. */
#pragma once

#include "observe/observe.h"
#include "pipeline/block_edit.h"

typedef enum {
    OUTCOME_PREDICTED = 1,  /* the branch always is */
    OUTCOME_CACHED = 2,     /* the access finds its line in L1 */
    OUTCOME_PREFETCHED = 4, /* its misses cost only their bandwidth */
    OUTCOME_TRANSLATED = 8, /* it finds its page in the TLB */
    OUTCOME_DECODED = 16,   /* the instruction is in the micro-op cache */
} BetterOutcome;

/* What takes the place of code that a fix does away with. */
typedef struct {
    uint16_t micro_ops; /* for each call, or each run of a loop */
    float part;         /* and this part of the instructions that are gone */
    bool keeps_misses;  /* the data is still read */
} StandIn;

typedef struct {
    const ObservedInstruction *instruction;
    InstructionEdit edit;
    unsigned outcomes;  /* BetterOutcomes */
    bool replaces_call; /* the library's code that it leads to is gone */
} Change;

/* Zeroed changes nothing. */
typedef struct {
    LIST(Change) changes;
    const ObservedLoop *loop; /* of whose iterations only one in `keeps_every` stays; or NULL */
    uint32_t keeps_every;
    bool replaces_allocator;
    StandIn stand_in;
    bool fetches_at_once; /* all code is in the micro-op cache */
    bool cleans_upper;    /* no YMM register's upper half stays in use */
    bool shares_no_lines;
} Remedy;

typedef struct Experimenter Experimenter;

Experimenter *experimenter_create(const Observation *observation);
void experimenter_destroy(Experimenter *experimenter);
/* The cycles that the whole run would save. They come from up to `windows` windows, of those that
 * the remedy touches. */
double experiment_run(Experimenter *experimenter, const Remedy *remedy, size_t windows);
