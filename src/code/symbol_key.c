#include "code/symbol_key.h"

#include "base/hash.h"

#include <inttypes.h>

const char *symbol_key(Arena *arena, const Image *image, const CodeRange *range)
{
    uint64_t hash = HASH_START;
    Decoded instruction;
    for (uint64_t at = range->start; at < range->end && image_decode(image, at, &instruction);
         at += instruction.zydis.length) {
        const char *mnemonic = ZydisMnemonicGetString(instruction.zydis.mnemonic);
        for (; *mnemonic; mnemonic++)
            hash = hash_bytes(hash, mnemonic, 1);
        hash = hash_bytes(hash, &instruction.zydis.length, sizeof instruction.zydis.length);
    }
    return arena_format(arena, "%s %08" PRIx64, range->name ? range->name : "", hash >> 32);
}
