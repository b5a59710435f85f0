/* SPDX-License-Identifier: GPL-2.0-or-later */
/* To keep every load, we make VEX write back all registers after each instruction. Once the loads
 * are logged, most of those writes can go again. The flags and the instruction pointer are the bulk
 * of them. A fault sees its exact address and registers, but maybe stale flags. */
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"

enum {
    INTEGERS_START = offsetof(VexGuestAMD64State, guest_RAX),
    FLAGS_START = offsetof(VexGuestAMD64State, guest_CC_OP),
    FLAGS_END = offsetof(VexGuestAMD64State, guest_CC_NDEP) + sizeof(ULong),
    POINTER = offsetof(VexGuestAMD64State, guest_RIP),
    POINTER_BIT = 1,
    SEEN_BY_FAULT = (1 << 17) - 1, /* the pointer and the sixteen integer registers */
};

_Static_assert(FLAGS_START - INTEGERS_START == 16 * sizeof(ULong), "the flags follow r15");

/* A bit for each word of the state that we prune, and 0 for the others. */
static UInt state_bit(Int offset)
{
    if (offset >= INTEGERS_START && offset < FLAGS_END)
        return 2U << (offset - INTEGERS_START) / sizeof(ULong);
    return offset == POINTER ? POINTER_BIT : 0;
}

/* The words that `statement` may read, or show to a signal handler. A division may fault too. */
static UInt words_read(const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_NoOp:
    case Ist_IMark:
    case Ist_AbiHint:
    case Ist_Put:
        return 0;
    case Ist_Store:
        return SEEN_BY_FAULT;
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Get)
            return state_bit(value->Iex.Get.offset);
        return value->tag == Iex_Load || value->tag == Iex_CCall ? SEEN_BY_FAULT : 0;
    }
    case Ist_Dirty:
        return statement->Ist.Dirty.details->cee->addr == (void *)values_note ? 0 : ~0U;
    default:
        return ~0U;
    }
}

void dead_writes_remove(IRSB *block)
{
    UInt overwritten = 0;
    for (Int i = block->stmts_used; i-- > 0;) {
        const IRStmt *statement = block->stmts[i];
        overwritten &= ~words_read(statement);
        if (statement->tag != Ist_Put ||
            typeOfIRExpr(block->tyenv, statement->Ist.Put.data) != Ity_I64)
            continue;
        UInt bit = state_bit(statement->Ist.Put.offset);
        if (overwritten & bit)
            block->stmts[i] = IRStmt_NoOp();
        overwritten |= bit;
    }
}
