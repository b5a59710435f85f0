/* libdw gives each rule as a DWARF expression. Compilers use only a few forms of them. */
#include "binary/call_frames.h"

#include "base/arena.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>

enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

struct CallFrames {
    Elf *elf;
    Dwarf_CFI *table; /* or NULL */
};

CallFrames *call_frames_open(int descriptor)
{
    CallFrames *frames = heap_alloc(1, sizeof *frames);
    elf_version(EV_CURRENT);
    frames->elf = elf_begin(descriptor, ELF_C_READ, NULL);
    frames->table = elf_kind(frames->elf) == ELF_K_ELF ? dwarf_getcfi_elf(frames->elf) : NULL;
    return frames;
}

void call_frames_close(CallFrames *frames)
{
    dwarf_cfi_end(frames->table);
    elf_end(frames->elf);
    free(frames);
}

/* A stub that calls a library has a longer expression, but once it is bound it pushes nothing. */
static FrameRule read_base(Dwarf_Frame *frame)
{
    Dwarf_Op *steps;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count == 0)
        return (FrameRule){FRAME_UNSUPPORTED};
    if (count > 2 && steps[0].atom == DW_OP_breg7 && steps[1].atom == DW_OP_breg16)
        return (FrameRule){FRAME_FROM_STACK_POINTER, sizeof(uint64_t)};
    if (count > 1 || steps->atom != DW_OP_bregx ||
        (steps->number != DWARF_RSP && steps->number != DWARF_RBP))
        return (FrameRule){FRAME_UNSUPPORTED};
    return (FrameRule){steps->number == DWARF_RSP ? FRAME_FROM_STACK_POINTER
                                                  : FRAME_FROM_FRAME_POINTER,
                       (int64_t)steps->number2};
}

/* A register that is undefined has no steps, though a pointer to them. */
static FrameRule read_rule(Dwarf_Frame *frame)
{
    Dwarf_Op room[3], *steps;
    size_t count;
    if (dwarf_frame_register(frame, DWARF_RETURN_ADDRESS, room, &steps, &count) == 0 &&
        count == 0 && steps)
        return (FrameRule){FRAME_OUTERMOST};
    FrameRule rule = read_base(frame);
    if (dwarf_frame_register(frame, DWARF_RBP, room, &steps, &count) == 0 && count == 2 &&
        steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst)
        rule.saved_frame_pointer = (int64_t)steps[1].number;
    return rule;
}

FrameRule call_frames_find(CallFrames *frames, uint64_t offset)
{
    FrameRule rule = {FRAME_NO_RULE};
    GElf_Phdr segment;
    for (int i = 0; frames->table && gelf_getphdr(frames->elf, i, &segment); i++) {
        Dwarf_Frame *frame;
        if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz ||
            dwarf_cfi_addrframe(frames->table, offset - segment.p_offset + segment.p_vaddr,
                                &frame) != 0)
            continue;
        rule = read_rule(frame);
        free(frame);
    }
    return rule;
}
