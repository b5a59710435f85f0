/* A file as the compiler's preprocessor leaves it. Asking for that first, under tight caps, stops
 * an endless include or a macro that explodes long before a compile would. */
#pragma once

#include "base/files/file.h"
#include "toolchain/compiler.h"

/* For a compile with `arguments`, which name a file. `number` is unlike that of any other compile
 * that is going on. The text keeps its #define lines. */
bool preprocessed_read(Arena *arena, const Compiler *compiler, const StringList *arguments,
                       size_t number, Bytes *text, Error *error);

/* Fails if it has more tokens of code than perfcast would read. Tables of data do not count. */
bool preprocessed_check_size(Bytes text, Error *error);
