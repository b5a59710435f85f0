/* A compiler may load neighbouring fields, such as a width and a height, as one vector, and pick
 * them out again. A register holds only its lowest lane, so any other is read from where the vector
 * was. */
#include "whatif/emulator.h"

/* Where the lowest lane of the result lies in `*source`, in bytes; or -1. */
static int picked_lane(const Op *op, const Operand **source)
{
    int last = op->visible_operands - 1, number = (int)(op->number & 0xff);
    *source = &op->operands[1];
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_PSHUFD:
    case ZYDIS_MNEMONIC_VPSHUFD:
    case ZYDIS_MNEMONIC_PEXTRD:
    case ZYDIS_MNEMONIC_VPEXTRD:
        return number % 4 * 4;
    case ZYDIS_MNEMONIC_PEXTRQ:
    case ZYDIS_MNEMONIC_VPEXTRQ:
        return number % 2 * 8;
    case ZYDIS_MNEMONIC_MOVHLPS:
    case ZYDIS_MNEMONIC_VMOVHLPS:
        *source = &op->operands[last];
        return 8;
    case ZYDIS_MNEMONIC_SHUFPD:
        *source = &op->operands[0];
        return number % 2 * 8;
    case ZYDIS_MNEMONIC_PUNPCKHQDQ:
    case ZYDIS_MNEMONIC_UNPCKHPD:
        *source = &op->operands[0];
        return 8;
    default:
        return -1;
    }
}

static WalkValue *source_of(Emulator *emulator, const Operand *operand)
{
    bool is_vector =
        operand->kind == OPERAND_REGISTER && operand->number >= XMM0 && operand->number < X87;
    return is_vector ? &emulator->lane_sources[operand->number - XMM0] : NULL;
}

void lanes_follow(Emulator *emulator, const Op *op)
{
    const Operand *result = &op->operands[0], *operand;
    LastAccess touched = emulator->touched;
    int lane = picked_lane(op, &operand);
    const WalkValue *known = source_of(emulator, operand);
    WalkValue source = known                                  ? *known
                       : op->loads && touched.place.is_scalar ? touched.address
                                                              : (WalkValue){0};
    if (lane >= 0 && source.region && result->kind == OPERAND_REGISTER) {
        source.bits += (uint64_t)lane;
        emulator->state.registers[result->number] =
            state_load(emulator, source, lane % 8 ? 4 : 8, true);
        emulator->touched = touched;
    }
    WalkValue *own = source_of(emulator, result);
    if (own && op->writes & REGISTER_BIT(result->number))
        *own = op_is_copy(op) ? source : (WalkValue){0};
}
