/* Fused multiply-adds, which round once where the source rounds twice, and so change results. */
#pragma once

#include "toolchain/compiler.h"

/* `set`, plus any flags that `compiler` needs after NATIVE_FLAGS in order to fuse nothing. */
const char *fma_disable(Arena *arena, const char *set, const Compiler *compiler);

/* Whether `compiler`, given the flags `own`, may fuse any product with any sum. */
bool fma_is_unrestricted(const Compiler *compiler, const StringList *own);

/* Whether the ELF file at `path`, which `compiler` built with the flags `own`, has a fused
 * multiply-add that the optimizer may have chosen. Other flags may then give other results. */
bool fma_is_optimizers_choice(const char *path, const Compiler *compiler, const StringList *own);
