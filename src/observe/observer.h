/* What the parts of observe_run share: a window laid out instruction by instruction. */
#pragma once

#include "observe/observe.h"

enum { NO_STEP = -1 };

/* One execution of an instruction. */
typedef struct {
    ObservedInstruction *instruction;
    uint64_t address; /* of its first access, or 0 */
    float weight;     /* how many executions it stands for; 0 outside the measured function */
    int32_t store;    /* the last step that stored to that address, or NO_STEP */
    uint16_t size;
    uint8_t hit;
    bool stores, is_mispredicted;
} ObservedStep;

typedef struct {
    Observation *observation;
    ObservedRun *run;
    Arena scratch; /* for one window */
    const KeptWindow *window;
    ObservedStep *steps;
    int32_t step_count;
    Map data_indexes;         /* by a key for the site or the variable */
    Map site_data_indexes;    /* by the address of an AllocationSite */
    LIST(uint64_t) sightings; /* for the footprints */
} Observer;

static inline ObservedInstruction **observer_block(const Observer *observer, const KeptBlock *block)
{
    return observer->observation->blocks[block->number];
}

/* Each of these adds what the current window shows. */
PassRole *observe_calls(Observer *observer);
void observe_accesses(Observer *observer);
void observe_dataflow(Observer *observer);
void observe_data(Observer *observer);

/* Call this before the first window. */
void observe_allocations(Observer *observer);
/* And these after the last. */
void observe_footprints(Observer *observer);
void observe_data_stalls(ObservedRun *run);
void observe_loops(ObservedRun *run);

/* The cycles that an access takes by itself. */
double observed_latency(const Cpu *cpu, unsigned hit);
