/* Telling, without compiling, whether a compile would give what an earlier one gave.
 *
 * The compiler's own preprocessor is asked, so a header that newly shadows another, a changed
 * $CPATH and __has_include all count. */
#pragma once

#include "base/hash.h"
#include "toolchain/compiler.h"

#include <time.h>

typedef struct {
    Sha256 digest; /* of the compiler, its arguments, and all that it would read */
    struct timespec started;
    const char *inputs; /* the files that were read, as a Make rule; NULL if it proves nothing */
    const char *rule_file;
} CompileKey;

/* For a compile with `arguments`, which name a file. `number` is unlike that of any other compile
 * that is going on. Fails if the file does not preprocess, or is then too large. It proves nothing
 * of a file that has its assembler read other files. */
bool compile_key_compute(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         size_t number, CompileKey *compile_key, Error *error);
/* Appends the arguments that the compile needs, for compile_key_is_valid. */
void compile_key_add_arguments(Arena *arena, const CompileKey *compile_key, StringList *arguments);
/* Whether that compile read the same files, and none has been edited since compile_key_compute
 * began. */
bool compile_key_is_valid(const CompileKey *compile_key);
