/* Where a steady run takes one process's code to lie, whatever the linker and the loader did. */
#pragma once

#include "profile/profile.h"

/* Compilers align functions and loops to 16 bytes, so a link can put them at four places in a cache
 * line. A steady run goes through those in turn. */
enum { PLACEMENT_COUNT = 4, PLACEMENT_STEP = 16 };

/* Zeroed is empty, once it has an arena and a profile. */
typedef struct {
    Arena *arena;
    Profile *profile;
    Map starts; /* of functions and of files, by their object and their offset in it */
    uint64_t function_bytes, file_count;
} Placement;

typedef struct {
    uint64_t address; /* in the first placement */
    bool shifts;      /* by PLACEMENT_STEP in each later one */
} PlacedCode;

/* Of the instruction `site`, which really lies at `address`. */
PlacedCode placement_find(Placement *placement, const InstructionProfile *site, uint64_t address);
