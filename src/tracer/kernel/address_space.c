/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind places a program's mappings in the first 128 GB, and gives its stack a fixed size. Here
 * a mapping that does not fit goes where the kernel would put it, and the stack, for which perfcast
 * has Valgrind set ample room aside, grows as far as the program's own limit. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "pub_tool_aspacemgr.h"

/* From Valgrind's core, which keeps the program's limit to itself. */
extern struct vki_rlimit VG_(client_rlimit_stack);

typedef struct {
    enum { PLACE_FIXED, PLACE_HINTED } kind; /* there are more */
    Addr start, size;
} MapRequest;

Addr place_as_valgrind_would(const MapRequest *request, Bool for_program, Bool *ok)
    WRAPPED(vgPlain_am_get_advisory);
Addr place_mapping(const MapRequest *request, Bool for_program, Bool *ok)
    WRAPS(vgPlain_am_get_advisory);
Addr place_mapping(const MapRequest *request, Bool for_program, Bool *ok)
{
    Addr place = place_as_valgrind_would(request, for_program, ok);
    if (*ok || !for_program)
        return place;
    if (request->kind != PLACE_FIXED) {
        Word room = KERNEL_CALL(__NR_mmap, 0, request->size, VKI_PROT_NONE,
                                VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | VKI_MAP_NORESERVE, -1);
        if (room < 0)
            return place; /* it would fail natively too */
        KERNEL_CALL(__NR_munmap, room, request->size);
        place = place_as_valgrind_would(&(MapRequest){PLACE_HINTED, room, request->size}, True, ok);
    }
    if (!*ok)
        channel_report(INCIDENT_MAPPING_REFUSED, 0);
    return place;
}

const NSegment *grow_as_valgrind_would(Addr address, SSizeT change, Bool *overflows)
    WRAPPED(vgPlain_am_extend_into_adjacent_reservation_client);
const NSegment *grow_segment(Addr address, SSizeT change, Bool *overflows)
    WRAPS(vgPlain_am_extend_into_adjacent_reservation_client);
const NSegment *grow_segment(Addr address, SSizeT change, Bool *overflows)
{
    static Addr stack_end;
    if (change > 0) { /* only the heap grows upwards */
        const NSegment *heap = grow_as_valgrind_would(address, change, overflows);
        if (!heap)
            refused_syscalls_expect_mapping();
        return heap;
    }
    if (!stack_end)
        stack_end = VG_(am_find_nsegment)(address)->end + 1;
    *overflows = True;
    if (stack_end - (address + change) > VG_(client_rlimit_stack).rlim_cur)
        return NULL;
    const NSegment *stack = grow_as_valgrind_would(address, change, overflows);
    if (!stack && *overflows)
        channel_report(INCIDENT_STACK_FULL, 0);
    return stack;
}

void address_space_pass_on_limit(void)
{
    KERNEL_CALL(__NR_setrlimit, VKI_RLIMIT_STACK, (Word)&VG_(client_rlimit_stack));
}
