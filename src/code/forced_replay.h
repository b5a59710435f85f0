/* What replays of decoded code share, which force each hit and each branch's outcome. */
#pragma once

#include "code/code.h"
#include "pipeline/cpu.h"

/* Forced outcomes need no large tables, which would take longer to clear than to use. */
Cpu forced_replay_cpu(const Cpu *real);
/* Adds a block of `image` that has instructions, as if it lay at `address`. */
Block *forced_replay_add_block(Arena *scratch, Simulator *simulator, const Image *image,
                               const CodeBlock *code, uint64_t address);
