/* The compilers on the user's PATH. */
#pragma once

#include "toolchain/compiler.h"

/* Opens the newest of gcc and gcc-N, or of clang and clang-N, that works. Call compiler_close
 * whatever this returns. */
bool compiler_open_newest(Arena *arena, bool is_clang, Compiler *compiler, Error *error);

/* The driver for C++ that goes with one for C, such as clang++-19 for clang-19. */
const char *compiler_cxx_command(Arena *arena, const char *command);
