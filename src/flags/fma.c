/* With -ffp-contract=fast, which is GCC's default outside its ISO modes, a product is fused with
 * whichever sum the optimizer brings it to. Inlining, unrolling and vectorizing all change that. */
#include "flags/fma.h"

#include "base/text.h"
#include "binary/cfg.h"
#include "flags/space.h"
#include "toolchain/option_rules.h"

#include <string.h>

#define ALL_FUSED "vfmadd* vfmsub* vfnmadd* vfnmsub*"
#define COMPLEX_FUSED "vfmaddsub* vfmsubadd*"

/* GCC 12.2's vectorizer fuses them whatever -ffp-contract says. GCC 14's does not. */
static bool always_fuses_complex_products(const Compiler *compiler)
{
    return !compiler->is_clang && compiler->major < 14;
}

/* AVX-512 and FMA4 have fused instructions of their own, which -mno-fma leaves on. */
const char *fma_disable(Arena *arena, const char *set, const Compiler *compiler)
{
    const char *native = strstr(set, NATIVE_FLAGS), *more = " -mno-fma4 -mno-avx512f";
    if (!native || !always_fuses_complex_products(compiler) || strstr(set, more))
        return set;
    const char *rest = native + strlen(NATIVE_FLAGS);
    return arena_format(arena, "%.*s%s%s", (int)(rest - set), set, more, rest);
}

bool fma_is_unrestricted(const Compiler *compiler, const StringList *own)
{
    const char *setting = options_find_last(own, "-ffp-contract=*");
    const char *standard = options_find_last(own, "-std=* -ansi");
    if (setting)
        return text_matches(setting, "-ffp-contract=fast*");
    return !compiler->is_clang && (!standard || text_matches(standard, "-std=gnu*"));
}

static bool section_has(const Image *image, const Section *section, const char *mnemonics)
{
    Decoded instruction;
    for (uint64_t at = section->address;
         section->is_code && at < section->address + section->size;) {
        bool is_known = image_decode(image, at, &instruction);
        if (is_known && text_matches(ZydisMnemonicGetString(instruction.zydis.mnemonic), mnemonics))
            return true;
        at += is_known ? instruction.zydis.length : 1;
    }
    return false;
}

bool fma_is_optimizers_choice(const char *path, const Compiler *compiler, const StringList *own)
{
    bool is_free = fma_is_unrestricted(compiler, own), found = false;
    Arena scratch = {0};
    Bytes file;
    Image image = {0};
    if ((is_free || always_fuses_complex_products(compiler)) &&
        file_read(&scratch, path, LARGEST_EXECUTABLE, &file, &(Error){0}) &&
        image_load(&scratch, path, file, &image, &(Error){0}))
        for (size_t i = 0; i < image.sections.count && !found; i++)
            found =
                section_has(&image, &image.sections.items[i], is_free ? ALL_FUSED : COMPLEX_FUSED);
    arena_free(&scratch);
    return found;
}
