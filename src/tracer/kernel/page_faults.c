/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A page faults when the program first uses it. A bit for each page says whether it has, so the
 * faults depend on the program alone, and not on this machine or on Valgrind's own.
 *
 * Code that is not traced shows no addresses. Its faults are found afterwards, as the fresh pages
 * that the kernel has made resident. They go to the last traced cause of a fault in the same
 * mapping, or else to the code that is running. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "pub_tool_aspacehl.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_hashtable.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

enum {
    PAGE_BYTES = 1 << PAGE_BITS,
    REGION_PAGES = 4096,
    FAULT_AROUND = 16, /* the pages of a file that Linux maps at one fault */
    HUGE_PAGE_BYTES = 2 << 20,
    RECENT_PAGES = 4096,
    CAUSES = 16,
};

typedef struct {
    VgHashNode node; /* keyed by its first page over REGION_PAGES */
    ULong used[REGION_PAGES / 64];
} PageRegion;

static struct {
    VgHashTable *regions;
    UWord recent[RECENT_PAGES];   /* pages that need no second look */
    MessageKernel causes[CAUSES]; /* the latest first */
} pages;

static PageRegion *region_of(UWord page)
{
    PageRegion *region = VG_(HT_lookup)(pages.regions, page / REGION_PAGES);
    if (!region) {
        region = VG_(calloc)("tracer.region", 1, sizeof *region);
        region->node.key = page / REGION_PAGES;
        VG_(HT_add_node)(pages.regions, region);
    }
    return region;
}

static Bool is_used(const PageRegion *region, UWord page)
{
    return region && region->used[page % REGION_PAGES / 64] >> page % 64 & 1;
}

static void set_used(UWord page)
{
    region_of(page)->used[page % REGION_PAGES / 64] |= 1ULL << page % 64;
}

static UWord end_page(Addr start, SizeT size)
{
    return (start + size + PAGE_BYTES - 1) >> PAGE_BITS;
}

static void forget_pages(Addr start, SizeT size)
{
    for (UWord page = start >> PAGE_BITS, end = end_page(start, size); page < end;) {
        PageRegion *region = VG_(HT_lookup)(pages.regions, page / REGION_PAGES);
        UWord stop = VG_MIN(end, (page / REGION_PAGES + 1) * REGION_PAGES);
        for (; region && page < stop; page++) {
            region->used[page % REGION_PAGES / 64] &= ~(1ULL << page % 64);
            pages.recent[page % RECENT_PAGES] = 0;
        }
        page = stop;
    }
    trace_log_forget_lines();
}

void page_faults_change(Addr start, SizeT size, PagesChange change)
{
    if (change == PAGES_RELEASED || change == PAGES_EMPTIED)
        forget_pages(start, size);
    if (size >= HUGE_PAGE_BYTES)
        channel_send(MESSAGE_PAGES, &(MessagePages){start, size, change}, sizeof(MessagePages));
}

static void release(Addr start, SizeT size)
{
    page_faults_change(start, size, PAGES_RELEASED);
}

static void replace(Addr start, SizeT size, Bool reads, Bool writes, Bool runs, ULong debug)
{
    (void)reads, (void)writes, (void)runs, (void)debug;
    release(start, size);
}

/* The heap shrinks by bytes, and the kernel takes only whole pages. */
static void shrink_heap(Addr start, SizeT size)
{
    Addr first = VG_ROUNDUP(start, PAGE_BYTES);
    if (first < start + size)
        release(first, start + size - first);
}

static void move(Addr from, Addr to, SizeT size)
{
    release(to, size);
    for (UWord i = 0; i < size >> PAGE_BITS; i++) {
        UWord page = (from >> PAGE_BITS) + i;
        if (is_used(VG_(HT_lookup)(pages.regions, page / REGION_PAGES), page))
            set_used((to >> PAGE_BITS) + i);
    }
}

/* With huge pages, one use would make its neighbours resident too. */
void page_faults_start(void)
{
    enum { SET_THP_DISABLE = 41 };
    KERNEL_CALL(__NR_prctl, SET_THP_DISABLE, 1);
    pages.regions = VG_(HT_construct)("tracer.regions");
    VG_(track_new_mem_mmap)(replace);
    VG_(track_die_mem_munmap)(release);
    VG_(track_die_mem_brk)(shrink_heap);
    VG_(track_copy_mem_remap)(move);
}

static Bool use_page(UWord page, MessageKernel *fault)
{
    PageRegion *region = VG_(HT_lookup)(pages.regions, page / REGION_PAGES);
    const NSegment *segment =
        is_used(region, page) ? NULL : VG_(am_find_nsegment)(page << PAGE_BITS);
    Bool is_fresh = segment && segment->kind & (SkAnonC | SkFileC | SkShmC);
    if (is_fresh || is_used(region, page))
        pages.recent[page % RECENT_PAGES] = page;
    if (!is_fresh)
        return False;
    Bool in_groups = segment->kind == SkFileC && !segment->hasW;
    UWord first =
        in_groups ? VG_MAX(VG_ROUNDDN(page, FAULT_AROUND), segment->start >> PAGE_BITS) : page;
    UWord last = in_groups ? VG_MIN(page | (FAULT_AROUND - 1), segment->end >> PAGE_BITS) : page;
    for (UWord other = first; other <= last; other++)
        set_used(other);
    fault->kind = in_groups ? WORK_FILE_FAULT : WORK_FAULT;
    fault->address = page << PAGE_BITS;
    fault->size = 1;
    return True;
}

Bool page_faults_touch(Addr address, MessageKernel *fault)
{
    UWord page = address >> PAGE_BITS;
    return pages.recent[page % RECENT_PAGES] != page && page != 0 && use_page(page, fault);
}

static MessageKernel *cause_in(const NSegment *segment)
{
    for (MessageKernel *cause = pages.causes; segment && cause < pages.causes + CAUSES; cause++)
        if (segment->start <= cause->address && cause->address <= segment->end)
            return cause;
    return NULL;
}

void page_faults_note_cause(const MessageKernel *fault)
{
    MessageKernel *old = cause_in(VG_(am_find_nsegment)(fault->address));
    SizeT kept = old ? old - pages.causes : CAUSES - 1;
    VG_(memmove)(pages.causes + 1, pages.causes, kept * sizeof *fault);
    pages.causes[0] = *fault;
}

void page_faults_fill(UInt mark, Addr start, SizeT size)
{
    SizeT depth;
    shadow_stack_frames(&depth);
    for (UWord page = start >> PAGE_BITS; size > 0 && page < end_page(start, size); page++) {
        MessageKernel fault = {0, 0, mark, WORK_FAULT, NO_CAUSING_ACCESS};
        if (page_faults_touch(page << PAGE_BITS, &fault))
            system_calls_send(fault, depth, NULL, 0);
    }
}

/* The pages lie in one region. */
static void find_resident(UWord first, UWord end, MessageKernel fault)
{
    static UChar resident[REGION_PAGES];
    const PageRegion *region = VG_(HT_lookup)(pages.regions, first / REGION_PAGES);
    while (first < end && is_used(region, first))
        first++;
    if (first == end || KERNEL_CALL(__NR_mincore, first << PAGE_BITS, (end - first) << PAGE_BITS,
                                    (Word)resident) < 0)
        return;
    SizeT depth;
    shadow_stack_frames(&depth);
    for (UWord page = first; page < end; page++) {
        fault.address = page << PAGE_BITS;
        for (fault.size = 0; page < end && resident[page - first] & 1 && !is_used(region, page);
             page++)
            fault.size++;
        for (UWord i = 0; i < fault.size; i++)
            set_used((fault.address >> PAGE_BITS) + i);
        if (fault.size > 0)
            system_calls_send(fault, depth, NULL, 0);
    }
}

void page_faults_catch_up(Addr start, Addr end, Addr running)
{
    UInt exit;
    Int count;
    Bool is_known = block_catalog_find(running, &exit);
    MessageKernel here = {0, 0, 2 * exit + (*shadow_stack_top())->inside, 0, NO_CAUSING_ACCESS};
    Addr *starts = VG_(get_segment_starts)(SkAnonC, &count);
    for (Int i = 0; i < count; i++) {
        NSegment segment = *VG_(am_find_nsegment)(starts[i]);
        const MessageKernel *cause = cause_in(&segment);
        MessageKernel fault = cause ? *cause : is_known ? here : pages.causes[0];
        fault.kind = WORK_FAULT;
        UWord last = VG_MIN(segment.end, end - 1) >> PAGE_BITS;
        for (UWord page = VG_MAX(segment.start, start) >> PAGE_BITS; segment.hasW && page <= last;
             page = (page | (REGION_PAGES - 1)) + 1)
            find_resident(page, VG_MIN(last, page | (REGION_PAGES - 1)) + 1, fault);
    }
    VG_(free)(starts);
}
