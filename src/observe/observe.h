/* Reads the facts of a traced run from its kept windows. */
#pragma once

#include "facts/observed.h"

/* What a pass of a kept window is part of. */
typedef struct {
    const ObservedInstruction *caller; /* for a library's code: the own code that led there */
    int16_t depth;                     /* of calls */
    bool opens_call;                   /* it is that code's first */
    bool allocates, opens_allocator;   /* it is an allocator's, and its first */
} PassRole;

typedef struct {
    ObservedRun run;
    ObservedInstruction ***blocks; /* the instructions of each kept block */
    PassRole **roles;              /* of each kept window's passes */
} Observation;

/* `cycles` are the whole run's, with the kernel's. It all lives in `arena`. */
Observation *observe_run(Arena *arena, Profile *profile, const Cpu *cpu, double cycles);
