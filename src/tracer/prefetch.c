/* SPDX-License-Identifier: GPL-2.0-or-later */
/* VEX translates a prefetch to nothing, so its address is worked out here from its bytes: an
 * optional REX prefix, 0F 18 or 0F 0D, and then ModRM, SIB and a displacement. */
#include "tracer/tracer.h"

#include "pub_tool_libcbase.h"

enum { REX_B = 1, REX_X = 2, USES_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };

static Bool is_prefetch(const UChar *opcode)
{
    UInt mode = opcode[2] >> 6, variant = opcode[2] >> 3 & 7;
    return opcode[0] == 0x0f && mode != 3 &&
           ((opcode[1] == 0x18 && variant < 4) || (opcode[1] == 0x0d && variant < 2));
}

/* The displacement is the rest of the instruction. */
static Long read_displacement(const UChar *bytes, SizeT size)
{
    Int value = 0;
    if (size == sizeof value)
        VG_(memcpy)(&value, bytes, size);
    else if (size == 1)
        value = bytes[0] < 0x80 ? bytes[0] : bytes[0] - 0x100;
    return value;
}

Bool prefetch_decode(Addr address, UInt length, TracedOperand *operand)
{
    const UChar *code = (const UChar *)address; /* NOLINT(performance-no-int-to-ptr) */
    const UChar *end = code + length;
    UInt rex = (*code & 0xf0) == 0x40 ? *code++ : 0;
    if (end - code < 3 || !is_prefetch(code))
        return False;
    UInt mode = code[2] >> 6, base = code[2] & 7;
    code += 3;
    *operand = (TracedOperand){.base = NO_REGISTER, .index = NO_REGISTER};
    if (base == USES_SIB) {
        UInt index = (*code >> 3 & 7) + (rex & REX_X ? 8 : 0);
        operand->index = index == NO_INDEX ? NO_REGISTER : (Int)index;
        operand->shift = *code >> 6;
        base = *code++ & 7;
    } else if (mode == 0 && base == NO_BASE) {
        operand->displacement = (Long)end; /* relative to the next instruction */
    }
    if (mode != 0 || base != NO_BASE)
        operand->base = (Int)base + (rex & REX_B ? 8 : 0);
    operand->displacement += read_displacement(code, end - code);
    return True;
}
