/* One process's allocation sites, by the tracer's numbers, and the blocks that it last sent. */
#pragma once

#include "profile/profile.h"
#include "simulate/trace_format.h"

/* Zeroed is empty. The owner calls allocation_sites_free. */
typedef struct {
    Arena arena;
    Map indexes;
    LIST(AllocationSite *) sites; /* which live in the profile */
    LIST(KeptAllocation) blocks;
} AllocationSites;

AllocatorOffsets allocation_sites_find_allocators(Profile *profile, size_t object);
/* Adds the counts to the site, which it returns. A new one has no callers yet. */
AllocationSite *allocation_sites_count(AllocationSites *sites, Profile *profile,
                                       const MessageAllocationSite *sent);
/* Those of unknown sites are left out. */
void allocation_sites_set_blocks(AllocationSites *sites, const MessageAllocation *blocks,
                                 size_t count);
/* The site of the last block; or NULL if none was sent. */
const AllocationSite *allocation_sites_last(const AllocationSites *sites);
void allocation_sites_free(AllocationSites *sites);
