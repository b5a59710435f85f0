/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the message of every object and block. A block that Valgrind translates again keeps its
 * numbers, and a forked process can describe the code that it inherits. */
#include "tracer/tracer.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_hashtable.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

typedef struct {
    VgHashNode node; /* keyed by a block's address or an object's inode */
    MessageKind kind;
    UInt number; /* of an object, or of a block's first exit */
    UChar roles;
    AllocatorOffsets *allocators; /* of an object */
    SizeT size;
    _Alignas(8) UChar body[];
} CatalogEntry;

static struct {
    XArray *entries; /* of CatalogEntry *, in the order sent */
    VgHashTable *table;
    UInt object_count;
} catalog;

static CatalogEntry *entry_create(MessageKind kind, UWord key, SizeT capacity)
{
    CatalogEntry *entry = VG_(calloc)("tracer.entry", 1, sizeof *entry + capacity);
    entry->node.key = key;
    entry->kind = kind;
    return entry;
}

static void entry_put(CatalogEntry *entry, const void *bytes, SizeT size)
{
    VG_(memcpy)(entry->body + entry->size, bytes, size);
    entry->size += size;
}

static Word compare_entries(const void *left, const void *right)
{
    const CatalogEntry *a = left, *b = right;
    return a->kind != b->kind || a->size != b->size || VG_(memcmp)(a->body, b->body, a->size) != 0;
}

/* Frees `*entry` and replaces it if an equal one is known. Otherwise keeps it, sends it and returns
 * True. */
static Bool intern(CatalogEntry **entry)
{
    if (!catalog.table) {
        catalog.table = VG_(HT_construct)("tracer.table");
        catalog.entries =
            VG_(newXA)(VG_(malloc), "tracer.entries", VG_(free), sizeof(CatalogEntry *));
    }
    CatalogEntry *known = VG_(HT_gen_lookup)(catalog.table, *entry, compare_entries);
    if (known) {
        VG_(free)(*entry);
        *entry = known;
        return False;
    }
    VG_(HT_add_node)(catalog.table, *entry);
    VG_(addToXA)(catalog.entries, entry);
    channel_send((*entry)->kind, (*entry)->body, (*entry)->size);
    return True;
}

Allocator block_catalog_place(MessageBlock *block)
{
    const NSegment *segment = VG_(am_find_nsegment)(block->address);
    const HChar *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    block->object = TRACE_NO_OBJECT;
    block->offset = block->address;
    if (!path)
        return ALLOCATOR_COUNT;
    SizeT size = VG_(strlen)(path) + 1;
    CatalogEntry *entry = entry_create(MESSAGE_OBJECT, segment->ino, size);
    entry_put(entry, path, size);
    if (intern(&entry)) {
        entry->number = catalog.object_count++;
        entry->allocators = VG_(calloc)("tracer.allocators", 1, sizeof *entry->allocators);
        channel_ask(MESSAGE_ALLOCATORS, entry->allocators, sizeof *entry->allocators);
    }
    block->object = entry->number;
    block->offset = block->address - segment->start + segment->offset;
    Allocator allocator = 0;
    while (allocator < ALLOCATOR_COUNT && entry->allocators->of[allocator] != block->offset)
        allocator++;
    return allocator;
}

static CatalogEntry *block_entry(const BlockDraft *draft)
{
    const MessageBlock *head = &draft->head;
    SizeT accesses = head->access_count * sizeof(MessageAccess);
    SizeT exits = head->exit_count * sizeof(MessageExit), code = 0;
    for (UInt i = 0; i < head->instruction_count; i++)
        code += draft->lengths[i];
    CatalogEntry *entry =
        entry_create(MESSAGE_BLOCK, head->address,
                     sizeof *head + accesses + exits + head->instruction_count + code);
    entry_put(entry, head, sizeof *head);
    entry_put(entry, draft->accesses, accesses);
    entry_put(entry, draft->exits, exits);
    entry_put(entry, draft->lengths, head->instruction_count);
    entry_put(entry, (const void *)head->address, code); /* NOLINT(performance-no-int-to-ptr) */
    return entry;
}

/* A block is translated just before it first runs. The first of all pays for loading the program.
 */
static void charge_for_code(Addr address, UInt exit)
{
    SizeT depth;
    shadow_stack_frames(&depth);
    MessageKernel work = {0, 0, 2 * exit + (*shadow_stack_top())->inside, WORK_EXEC,
                          NO_CAUSING_ACCESS};
    if (exit == 0)
        system_calls_send(work, 0, NULL, 0);
    if (page_faults_touch(address, &work))
        system_calls_send(work, depth, NULL, 0);
}

BlockIdentity block_catalog_add(BlockDraft *draft, Bool focus)
{
    CatalogEntry *entry = block_entry(draft);
    if (intern(&entry)) {
        if (focus)
            channel_ask(MESSAGE_QUESTION, &entry->roles, sizeof entry->roles);
        for (UInt i = 0; i < draft->head.exit_count; i++) {
            BlockEnding ending =
                i + 1 == draft->head.exit_count ? draft->head.ending : ENDING_OTHER;
            UInt exit =
                trace_log_add_exit(draft->head.address, draft->exits[i], ending, entry->roles != 0);
            entry->number = exit - i;
        }
        charge_for_code(draft->head.address, entry->number);
    }
    return (BlockIdentity){entry->number, entry->roles};
}

Bool block_catalog_find(Addr address, UInt *exit)
{
    const CatalogEntry *entry = VG_(HT_lookup)(catalog.table, address);
    *exit = entry ? entry->number : 0;
    return entry && entry->kind == MESSAGE_BLOCK;
}

void block_catalog_resend(void)
{
    for (Word i = 0; i < VG_(sizeXA)(catalog.entries); i++) {
        const CatalogEntry *entry = *(CatalogEntry **)VG_(indexXA)(catalog.entries, i);
        channel_send(entry->kind, entry->body, entry->size);
    }
}
