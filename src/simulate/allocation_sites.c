#include "simulate/allocation_sites.h"

_Static_assert((int)KEPT_CALLERS == (int)ALLOCATION_CALLERS, "a site keeps all that are sent");

static const char *const symbols[ALLOCATOR_COUNT] = {
#define X(constant, symbol) symbol,
    ALLOCATORS(X)
#undef X
};

AllocatorOffsets allocation_sites_find_allocators(Profile *profile, size_t object)
{
    AllocatorOffsets offsets = {0};
    for (Allocator allocator = 0; allocator < ALLOCATOR_COUNT; allocator++)
        offsets.of[allocator] =
            binary_function_offset(profile_binary(profile, object), symbols[allocator]);
    return offsets;
}

AllocationSite *allocation_sites_count(AllocationSites *sites, Profile *profile,
                                       const MessageAllocationSite *sent)
{
    size_t fresh = sites->sites.count;
    size_t index =
        *map_slot(&sites->arena, &sites->indexes, &sent->number, sizeof sent->number, fresh);
    if (index == fresh) {
        LIST_PUSH(&sites->arena, &sites->sites, ARENA_NEW(&profile->arena, AllocationSite, 1));
        LIST_PUSH(&profile->arena, &profile->causes.allocations, sites->sites.items[index]);
    }
    AllocationSite *site = sites->sites.items[index];
    site->allocator = symbols[sent->allocator];
    site->count += sent->count;
    site->bytes += sent->bytes;
    site->small += sent->small;
    site->small_steps += sent->small_steps;
    return site;
}

void allocation_sites_set_blocks(AllocationSites *sites, const MessageAllocation *blocks,
                                 size_t count)
{
    sites->blocks.count = 0;
    for (const MessageAllocation *block = blocks; block < blocks + count; block++) {
        size_t index;
        if (map_find(&sites->indexes, &(uint32_t){(uint32_t)block->site}, sizeof(uint32_t), &index))
            LIST_PUSH(&sites->arena, &sites->blocks,
                      (KeptAllocation){block->start, block->size, sites->sites.items[index]});
    }
}

const AllocationSite *allocation_sites_last(const AllocationSites *sites)
{
    return sites->blocks.count > 0 ? sites->blocks.items[sites->blocks.count - 1].site : NULL;
}

void allocation_sites_free(AllocationSites *sites)
{
    arena_free(&sites->arena);
}
