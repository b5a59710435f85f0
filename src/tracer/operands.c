/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A division takes longer for a longer quotient, and on some cores a denormal needs an assist from
 * microcode. Small helpers turn such operands into the word that trace_format.h describes. */
#include "tracer/tracer.h"

#include "pub_tool_machine.h"

enum { SIGNED = 1, NARROW = 2 }; /* of a division */

static IRExpr *bind(IRSB *out, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *to_word(IRSB *out, IROp operation, IRExpr *value)
{
    return bind(out, Ity_I64, IRExpr_Unop(operation, value));
}

static IRExpr *call(IRSB *out, void *helper, IRExpr **arguments)
{
    return bind(out, Ity_I64,
                mkIRExprCCall(Ity_I64, 0, "operands", VG_(fnptr_to_fnentry)(helper), arguments));
}

static Int bit_length(ULong number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

static ULong describe_division(ULong high, ULong low, ULong divisor, ULong form)
{
    if (form & NARROW)
        high = form & SIGNED && (Long)low < 0 ? ~0ULL : 0;
    if (form & SIGNED && (Long)high < 0)
        high = ~high, low = ~low;
    if (form & SIGNED && (Long)divisor < 0)
        divisor = -divisor;
    Int bits = (high ? 64 + bit_length(high) : bit_length(low)) - bit_length(divisor) + 1;
    return (bits < 0 ? 0 : bits > 64 ? 64 : bits) | (high ? SENT_WIDE_DIVIDEND : 0);
}

static IRExpr *division(IRSB *out, const IRExpr *value, ULong form)
{
    IRExpr *high = mkIRExpr_HWord(0), *low = value->Iex.Binop.arg1,
           *divisor = value->Iex.Binop.arg2;
    if (form & NARROW) {
        divisor = to_word(out, form & SIGNED ? Iop_32Sto64 : Iop_32Uto64, divisor);
    } else {
        high = to_word(out, Iop_128HIto64, low);
        low = to_word(out, Iop_128to64, low);
    }
    return call(out, (void *)describe_division,
                mkIRExprVec_4(high, low, divisor, mkIRExpr_HWord(form)));
}

/* `lanes` is 64 for a double, 32 for one float in the low half, and 2 for a pair of floats. */
static ULong add_denormal(ULong found, ULong word, ULong lanes)
{
    const ULong least_double = 1ULL << 52, least_float = 1ULL << 23;
    UInt low = (UInt)word << 1 >> 1, high = lanes == 2 ? word << 1 >> 33 : 0;
    Bool is_denormal = lanes == 64 ? (word << 1 >> 1) - 1 < least_double - 1
                                   : low - 1 < least_float - 1 || high - 1 < least_float - 1;
    return is_denormal ? SENT_DENORMAL : found;
}

typedef struct {
    ULong lanes; /* as add_denormal takes them */
    Int word_count;
    IROp words[4];
} FloatShape;

static IRExpr *find_denormal(IRSB *out, IRExpr *const values[3], FloatShape shape)
{
    IRExpr *found = mkIRExpr_HWord(0);
    for (Int i = 0; i < 3; i++)
        for (Int j = 0; j < shape.word_count; j++) {
            IRExpr *value = values[i];
            if (shape.words[j] == Iop_32Uto64)
                value = bind(out, Ity_I32, IRExpr_Unop(Iop_ReinterpF32asI32, value));
            found = call(out, (void *)add_denormal,
                         mkIRExprVec_3(found, to_word(out, shape.words[j], value),
                                       mkIRExpr_HWord(shape.lanes)));
        }
    return found;
}

static FloatShape shape_of(IROp operation)
{
    switch (operation) {
    case Iop_Mul32F0x4:
    case Iop_Div32F0x4:
        return (FloatShape){32, 1, {Iop_V128to64}};
    case Iop_Mul64F0x2:
    case Iop_Div64F0x2:
        return (FloatShape){64, 1, {Iop_V128to64}};
    case Iop_Mul32Fx4:
    case Iop_Div32Fx4:
        return (FloatShape){2, 2, {Iop_V128to64, Iop_V128HIto64}};
    case Iop_Mul64Fx2:
    case Iop_Div64Fx2:
        return (FloatShape){64, 2, {Iop_V128to64, Iop_V128HIto64}};
    case Iop_Mul32Fx8:
    case Iop_Div32Fx8:
        return (FloatShape){2, 4, {Iop_V256to64_0, Iop_V256to64_1, Iop_V256to64_2, Iop_V256to64_3}};
    case Iop_Mul64Fx4:
    case Iop_Div64Fx4:
        return (FloatShape){
            64, 4, {Iop_V256to64_0, Iop_V256to64_1, Iop_V256to64_2, Iop_V256to64_3}};
    case Iop_MAddF32:
        return (FloatShape){32, 1, {Iop_32Uto64}};
    case Iop_MAddF64:
        return (FloatShape){64, 1, {Iop_ReinterpF64asI64}};
    default:
        return (FloatShape){0, 0, {Iop_INVALID}};
    }
}

/* The first argument of a longer operation is its rounding mode. */
static IRExpr *product(IRSB *out, const IRStmt *statement)
{
    const IRExpr *value = statement->Ist.WrTmp.data;
    IRExpr *values[3] = {IRExpr_RdTmp(statement->Ist.WrTmp.tmp)};
    IROp operation = Iop_INVALID;
    if (value->tag == Iex_Binop) {
        operation = value->Iex.Binop.op;
        values[1] = value->Iex.Binop.arg1, values[2] = value->Iex.Binop.arg2;
    } else if (value->tag == Iex_Triop) {
        operation = value->Iex.Triop.details->op;
        values[1] = value->Iex.Triop.details->arg2, values[2] = value->Iex.Triop.details->arg3;
    } else if (value->tag == Iex_Qop) {
        operation = value->Iex.Qop.details->op;
        values[1] = value->Iex.Qop.details->arg2, values[2] = value->Iex.Qop.details->arg3;
    }
    FloatShape shape = shape_of(operation);
    return shape.word_count > 0 ? find_denormal(out, values, shape) : NULL;
}

IRExpr *operands_describe(IRSB *out, const IRStmt *statement, Bool with_denormals)
{
    if (statement->tag != Ist_WrTmp)
        return NULL;
    const IRExpr *value = statement->Ist.WrTmp.data;
    switch (value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID) {
    case Iop_DivModU128to64:
        return division(out, value, 0);
    case Iop_DivModS128to64:
        return division(out, value, SIGNED);
    case Iop_DivModU64to32:
        return division(out, value, NARROW);
    case Iop_DivModS64to32:
        return division(out, value, NARROW | SIGNED);
    default:
        return with_denormals ? product(out, statement) : NULL;
    }
}
