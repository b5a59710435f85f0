/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembers which calls allocated each block of memory, and tells perfcast of the blocks that the
 * timed passes use. A block is known from the allocator's entry and return. Nothing is replaced,
 * and `free` is not watched: a block stays until another takes its place.
 *
 * A small block is one word in a shadow of the heap, at the granule where it starts. The large ones
 * are in a tree. */
#include "tracer/tracer.h"

#include "pub_tool_hashtable.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

enum {
    GRANULE_BITS = 5, /* no two of glibc's blocks start in one */
    CHUNK_BITS = 20,
    ADDRESS_BITS = 37, /* Valgrind puts the heap below this */
    SIZE_BITS = 12,
    SITE_BITS = 19,
    LARGE_BLOCK = 1 << SIZE_BITS,
    CHUNK_GRANULES = 1 << (CHUNK_BITS - GRANULE_BITS),
};

typedef struct {
    UInt size : SIZE_BITS; /* 0 if no block starts here */
    UInt in_upper_half : 1;
    UInt site : SITE_BITS;
} SmallBlock;

typedef struct {
    VgHashNode node; /* keyed by a hash of its callers */
    MessageAllocationSite sent;
    Bool is_known; /* to this stream */
} TracedAllocationSite;

static struct {
    SmallBlock *chunks[1 << (ADDRESS_BITS - CHUNK_BITS)];
    OSet *large; /* of MessageAllocation */
    VgHashTable *table;
    TracedAllocationSite *sites[1 << SITE_BITS];
    UInt site_count;
    /* The call that is open: */
    Addr stack_slot; /* 0 if there is none */
    Addr result_at;  /* where it will put the block's address, if it does not return that */
    SizeT size, old_size;
    TracedAllocationSite *site;
} heap;

/* A range equals any block that it overlaps. */
static Word compare_ranges(const void *left, const void *right)
{
    const MessageAllocation *a = left, *b = right;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

void allocations_start(void)
{
    heap.table = VG_(HT_construct)("tracer.sites");
    heap.large = VG_(OSetGen_Create)(0, compare_ranges, VG_(malloc), "tracer.large", VG_(free));
}

/* NULL if no block has started near it. */
static SmallBlock *shadow_of(Addr address)
{
    SmallBlock *chunk = address >> ADDRESS_BITS ? NULL : heap.chunks[address >> CHUNK_BITS];
    return chunk ? chunk + (address >> GRANULE_BITS) % CHUNK_GRANULES : NULL;
}

static MessageAllocation find_block(Addr address)
{
    const SmallBlock *small;
    for (Addr at = address; address - at < LARGE_BLOCK && (small = shadow_of(at));
         at -= 1 << GRANULE_BITS) {
        Addr start =
            VG_ROUNDDN(at, 1 << GRANULE_BITS) + (small->in_upper_half << (GRANULE_BITS - 1));
        if (small->size == 0 || start > address)
            continue;
        if (address - start < small->size)
            return (MessageAllocation){start, small->size, small->site};
        break;
    }
    const MessageAllocation *large =
        VG_(OSetGen_Lookup)(heap.large, &(MessageAllocation){address, 1, 0});
    return large ? *large : (MessageAllocation){0};
}

static void forget_small(Addr start, SizeT size)
{
    for (Addr at = VG_ROUNDUP(start, 1 << GRANULE_BITS);
         at < start + size - (1 << (GRANULE_BITS - 1));) {
        SmallBlock *small = shadow_of(at);
        if (small)
            small->size = 0;
        at = small ? at + (1 << GRANULE_BITS) : VG_ROUNDUP(at + 1, 1 << CHUNK_BITS);
    }
}

static void add_block(MessageAllocation block)
{
    forget_small(block.start, block.size);
    if (block.size >= LARGE_BLOCK) {
        for (void *old; (old = VG_(OSetGen_Remove)(heap.large, &block));)
            VG_(OSetGen_FreeNode)(heap.large, old);
        MessageAllocation *node = VG_(OSetGen_AllocNode)(heap.large, sizeof block);
        *node = block;
        VG_(OSetGen_Insert)(heap.large, node);
    } else if (block.start >> ADDRESS_BITS == 0) {
        SmallBlock **chunk = &heap.chunks[block.start >> CHUNK_BITS];
        if (!*chunk)
            *chunk = VG_(calloc)("tracer.shadow", CHUNK_GRANULES, sizeof **chunk);
        *shadow_of(block.start) =
            (SmallBlock){block.size, block.start >> (GRANULE_BITS - 1) & 1, block.site};
    }
}

/* NULL once there are too many. */
static TracedAllocationSite *find_site(Allocator allocator)
{
    SizeT depth;
    const MessageFrame *frames = shadow_stack_frames(&depth);
    depth = depth < MAX_FRAMES ? depth : 0; /* its innermost calls are missing */
    UWord key = allocator;
    for (SizeT i = 0; i < ALLOCATION_CALLERS && i < depth; i++)
        key = (key ^ key >> 29 ^ frames[depth - 1 - i].exit) * 0x9e3779b97f4a7c15ULL;
    TracedAllocationSite *site = VG_(HT_lookup)(heap.table, key);
    if (site || heap.site_count == 1 << SITE_BITS)
        return site;
    site = heap.sites[heap.site_count] = VG_(calloc)("tracer.site", 1, sizeof *site);
    site->node.key = key;
    site->sent = (MessageAllocationSite){.number = heap.site_count++,
                                         .allocator = allocator,
                                         .caller_count = VG_MIN(depth, ALLOCATION_CALLERS)};
    for (SizeT i = 0; i < site->sent.caller_count; i++)
        site->sent.callers[i] = frames[depth - 1 - i].exit;
    VG_(HT_add_node)(heap.table, site);
    return site;
}

/* One allocator may call another. */
void allocations_enter(UWord allocator, Addr stack_slot, UWord first, UWord second, UWord third)
{
    if (stack_slot <= heap.stack_slot)
        return;
    heap.site = find_site(allocator);
    heap.stack_slot = heap.site ? stack_slot : 0;
    heap.result_at = allocator == ALLOCATOR_POSIX_MEMALIGN ? first : 0;
    heap.old_size = allocator == ALLOCATOR_REALLOC && first ? find_block(first).size : 0;
    heap.size = allocator == ALLOCATOR_MALLOC           ? first
                : allocator == ALLOCATOR_CALLOC         ? first * second
                : allocator == ALLOCATOR_POSIX_MEMALIGN ? third
                                                        : second;
}

static void count_block(TracedAllocationSite *site, SizeT size)
{
    MessageAllocationSite *sent = &site->sent;
    sent->count++;
    sent->bytes += size;
    sent->small += size <= SMALL_ALLOCATION;
    sent->small_steps += size > heap.old_size && size - heap.old_size < heap.old_size / 4;
}

void allocations_return(Addr stack_slot, UWord result)
{
    if (heap.stack_slot == 0 || stack_slot < heap.stack_slot)
        return;
    Bool is_its_own = stack_slot == heap.stack_slot;
    heap.stack_slot = 0;
    if (is_its_own && heap.result_at)
        result =
            (UInt)result ? 0 : *(UWord *)heap.result_at; /* NOLINT(performance-no-int-to-ptr) */
    if (!is_its_own || (Word)result <= 0 || heap.size == 0)
        return;
    count_block(heap.site, heap.size);
    add_block((MessageAllocation){result, heap.size, heap.site->sent.number});
}

void allocations_change_stack(void)
{
    heap.stack_slot = 0;
}

static void send_site(TracedAllocationSite *site)
{
    MessageAllocationSite *sent = &site->sent;
    channel_send(MESSAGE_ALLOCATION_SITE, sent, sizeof *sent);
    sent->count = sent->bytes = sent->small = sent->small_steps = 0;
    site->is_known = True;
}

void allocations_send(const ULong *addresses, SizeT count)
{
    enum { MOST_BLOCKS = 2048, RECENT = 1024 };
    static MessageAllocation blocks[MOST_BLOCKS];
    static UInt looked_up[RECENT], found[RECENT], round;
    SizeT used = 0;
    round += 0x9e3779b9;
    for (SizeT i = 0; i < count && used < MOST_BLOCKS; i++) {
        UWord piece = addresses[i] >> 4;
        if (looked_up[piece % RECENT] == (UInt)(piece + round))
            continue;
        looked_up[piece % RECENT] = piece + round;
        MessageAllocation block = find_block(addresses[i]);
        UInt *place = &found[(block.start >> 4) % RECENT];
        if (block.size == 0 || (*place < used && blocks[*place].start == block.start))
            continue;
        if (!heap.sites[block.site]->is_known)
            send_site(heap.sites[block.site]);
        *place = used;
        blocks[used++] = block;
    }
    channel_send(MESSAGE_ALLOCATIONS, blocks, used * sizeof *blocks);
}

void allocations_send_counts(void)
{
    for (UInt i = 0; i < heap.site_count; i++) {
        if (heap.sites[i]->sent.count > 0)
            send_site(heap.sites[i]);
        heap.sites[i]->is_known = False;
    }
}
