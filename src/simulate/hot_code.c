#include "simulate/hot_code.h"

#include "base/hash.h"
#include "isa/x86/decoded.h"

#include <string.h>

/* Rarer paths come and go with hash seeds and with the alignment of strings. */
enum { RAREST_ONE_IN = 100 };
/* Where a program that is not position-independent has its code and data. */
enum { LOWEST_ADDRESS = 0x400000, HIGHEST_ADDRESS = 0x10000000 };

static bool may_be_address(int64_t value)
{
    return value >= LOWEST_ADDRESS && value < HIGHEST_ADDRESS;
}

/* A jump is known by its condition alone, since its length goes by its distance. */
static uint64_t hash_instruction(const ZydisDecoder *decoder, const InstructionProfile *site)
{
    enum { CONDITION_BITS = 0xf };
    ZydisDecodedInstruction decoded;
    uint8_t code[LONGEST_INSTRUCTION];
    memcpy(code, site->code, sizeof code);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder, NULL, code, site->length, &decoded)))
        return hash_bytes(HASH_START, code, site->length);
    if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        return 0;
    if (decoded.raw.imm[0].is_relative) {
        bool is_conditional = decoded.meta.category == ZYDIS_CATEGORY_COND_BR;
        uint8_t kind[] = {decoded.mnemonic == ZYDIS_MNEMONIC_CALL, is_conditional,
                          is_conditional ? decoded.opcode & CONDITION_BITS : 0};
        return hash_bytes(HASH_START, kind, sizeof kind);
    }
    if (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE || may_be_address(decoded.raw.disp.value))
        memset(code + decoded.raw.disp.offset, 0, decoded.raw.disp.size / 8);
    if (may_be_address(decoded.raw.imm[0].value.s))
        memset(code + decoded.raw.imm[0].offset, 0, decoded.raw.imm[0].size / 8);
    return hash_bytes(HASH_START, code, site->length);
}

uint64_t *hot_code_hashes(Arena *arena, const Profile *profile)
{
    uint64_t *most = ARENA_NEW(arena, uint64_t, profile->functions.count);
    uint64_t *hashes = ARENA_NEW(arena, uint64_t, profile->functions.count);
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        uint64_t *own = &most[inline_stack_innermost(site->inline_stack)];
        *own = site->executions > *own ? site->executions : *own;
    }
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        uint32_t function = inline_stack_innermost(site->inline_stack);
        if (site->executions <= most[function] / RAREST_ONE_IN)
            continue;
        /* In a plain sum, two small changes could cancel. */
        uint64_t hash = hash_instruction(&decoder, site);
        hashes[function] += hash ? hash_bytes(HASH_START, &hash, sizeof hash) : 0;
    }
    return hashes;
}
