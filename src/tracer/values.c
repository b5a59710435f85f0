/* SPDX-License-Identifier: GPL-2.0-or-later */
/* In the timed phases, notes the arguments of calls, the divisors of divisions and the conditions
 * of conditional moves. They go beside the log, so that they are never taken for addresses. */
#include "tracer/tracer.h"

enum { MOST_VALUES = 4096 };

static struct {
    ULong are_wanted;
    SizeT count;
    MessageValue items[MOST_VALUES];
} values;

ULong *values_wanted(void)
{
    return &values.are_wanted;
}

static UInt shorten(ULong value)
{
    return value < LARGE_VALUE ? value : (value * 0x9e3779b97f4a7c15ULL) >> 32 | LARGE_VALUE;
}

void values_note(const UInt *mark_slot, UWord instruction, ULong first, ULong second, ULong third)
{
    if (values.count < MOST_VALUES)
        values.items[values.count++] =
            (MessageValue){mark_slot - trace_log_get()->marks,
                           instruction,
                           {shorten(first), shorten(second), shorten(third)}};
}

void values_empty(Bool sends)
{
    if (sends)
        channel_send(MESSAGE_VALUES, values.items, values.count * sizeof *values.items);
    values.count = 0;
}

static Bool is_conditional_move(Addr instruction)
{
    const UChar *code = (const UChar *)instruction; /* NOLINT(performance-no-int-to-ptr) */
    code += code[0] == 0x66;
    code += code[0] >> 4 == 4;
    return code[0] == 0x0f && code[1] >> 4 == 4;
}

IRExpr *values_find(const IRStmt *statement, Addr instruction, IROp *to_word)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    if (value && value->tag == Iex_ITE && is_conditional_move(instruction)) {
        *to_word = Iop_1Uto64;
        return value->Iex.ITE.cond;
    }
    switch (value && value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID) {
    case Iop_DivModU128to64:
    case Iop_DivModS128to64:
        *to_word = Iop_INVALID;
        return value->Iex.Binop.arg2;
    case Iop_DivModU64to32:
    case Iop_DivModS64to32:
        *to_word = Iop_32Uto64;
        return value->Iex.Binop.arg2;
    case Iop_Div32F0x4:
        *to_word = Iop_V128to32;
        return value->Iex.Binop.arg2;
    case Iop_Div64F0x2:
        *to_word = Iop_V128to64;
        return value->Iex.Binop.arg2;
    default:
        return NULL;
    }
}
