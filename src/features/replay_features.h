/* A what-if replay as a forecast's input: what each instruction cost on hostile and on friendly
 * terms, and why. */
#pragma once

#include "features/instructions.h"
#include "whatif/whatif.h"

/* Events that are counted for each instruction. */
#define EVENT_KINDS(X)                                                                             \
    X(MISSES_L1)                                                                                   \
    X(MISSES_L3)                                                                                   \
    X(PREFETCHED)                                                                                  \
    X(STAYS)                                                                                       \
    X(WALKS)                                                                                       \
    X(STRIDES)                                                                                     \
    X(SCATTERS)                                                                                    \
    X(MISPREDICTS)                                                                                 \
    X(IN_COUNTED_LOOP)                                                                             \
    X(IN_LONG_LOOP)                                                                                \
    X(IN_SHORT_LOOP)

typedef enum {
#define X(name) EVENT_##name,
    EVENT_KINDS(X)
#undef X
        REHEARSAL_EVENT_COUNT
} RehearsalEvent;

enum { HOSTILE, FRIENDLY, TERMS_COUNT };

/* In one call. Zeroed is empty. */
typedef struct {
    double instructions;
    double slots[TERMS_COUNT][SLOT_KIND_COUNT];
    double events[REHEARSAL_EVENT_COUNT];
} ReplayTally;

typedef struct {
    const PlacedInstruction *site;
    ReplayTally tally;
} SiteTally;

/* Empty if the function cannot be replayed. */
typedef struct {
    LIST(SiteTally) sites; /* also in what it calls */
    ReplayTally whole;
} Rehearsal;

Rehearsal rehearse(Arena *arena, const PlacedInstructions *sites, const Cpu *cpu, uint32_t host);

void tally_add(ReplayTally *tally, const ReplayTally *other);

/* For each of the terms its shares, its part of the whole and its slots an instruction; then its
 * part of the instructions, and its events. */
enum { TALLY_SIZE = TERMS_COUNT * (SHARE_COUNT + 2) + 1 + REHEARSAL_EVENT_COUNT };

/* Writes TALLY_SIZE numbers, which are NAN where unknown. Returns where they end. */
float *tally_describe(float *out, const ReplayTally *tally, const ReplayTally *whole);
const char *tally_name(Arena *arena, size_t index);
