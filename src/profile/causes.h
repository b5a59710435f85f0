/* What a traced run asked of its allocator and of the kernel, by the code that asked. Nothing here
 * is sampled. It all lives in the profile's arena. */
#pragma once

#include "base/map.h"

typedef struct InstructionProfile InstructionProfile;

enum { KEPT_CALLERS = 6 };

/* A chain of calls to an allocator, in one process. */
typedef struct {
    const char *allocator;
    const InstructionProfile *callers[KEPT_CALLERS]; /* innermost first; NULL past the last */
    uint64_t count, bytes;
    uint64_t small;       /* blocks of up to 256 bytes */
    uint64_t small_steps; /* those that grew by under a quarter */
} AllocationSite;

/* System calls of one kind, or page faults in one site's blocks. */
typedef struct {
    const InstructionProfile *site;        /* the innermost of the program's own code */
    const InstructionProfile *system_call; /* NULL for faults */
    const AllocationSite *allocation;      /* of the pages; or NULL */
    uint64_t count, bytes;
    double cycles;
    /* Those of them that calls take whatever their size, or that go to pages' later faults. */
    double repeated_cycles;
} KernelCause;

typedef struct {
    LIST(AllocationSite *) allocations;
    LIST(KernelCause) kernel;
    Map kernel_indexes;
} Causes;

/* Finds or adds the one with the pointers of `key`. It holds until the next call. */
KernelCause *causes_find(Arena *arena, Causes *causes, KernelCause key);
