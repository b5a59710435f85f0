/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pushes, calls, `alloca` and `leave` all work the stack pointer out from itself or from the frame
 * pointer. Any other value may lie on another stack. */
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"

enum {
    STACK_POINTER = offsetof(VexGuestAMD64State, guest_RSP),
    FRAME_POINTER = offsetof(VexGuestAMD64State, guest_RBP),
};

/* Follows `value`, as of statement `end`, back through the sums that gave it. */
static const IRExpr *find_base(const IRSB *block, Int end, const IRExpr *value)
{
    for (Int i = end; i-- > 0 && value->tag == Iex_RdTmp;) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.tmp != value->Iex.RdTmp.tmp)
            continue;
        value = statement->Ist.WrTmp.data;
        IROp operation = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;
        if (operation == Iop_Add64 || operation == Iop_Sub64 || operation == Iop_And64)
            value = value->Iex.Binop.arg1;
    }
    return value;
}

Bool stack_switch_is_possible(const IRSB *block, Int index, const IRExpr **last_base)
{
    const IRStmt *statement = block->stmts[index];
    if (statement->tag != Ist_Put || statement->Ist.Put.offset != STACK_POINTER ||
        typeOfIRExpr(block->tyenv, statement->Ist.Put.data) != Ity_I64)
        return False;
    const IRExpr *base = find_base(block, index, statement->Ist.Put.data);
    if (base == *last_base || (base->tag == Iex_Get && (base->Iex.Get.offset == STACK_POINTER ||
                                                        base->Iex.Get.offset == FRAME_POINTER)))
        return False;
    *last_base = base;
    return True;
}
