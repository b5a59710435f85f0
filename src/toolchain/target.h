/* Which compiler a command is written for, and which CPU, told from its words alone. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef enum {
    FAMILY_UNKNOWN, /* cc, a wrapper, or none */
    FAMILY_GCC,
    FAMILY_CLANG,
    FAMILY_OTHER, /* one that is known to be neither */
    FAMILY_COUNT
} CompilerFamily;

/* Zeroed means that the command names none. It is only ever shown, never run. */
typedef struct {
    const char *name; /* without its folder, such as "aarch64-linux-gnu-gcc-14" */
    CompilerFamily family;
    int major;          /* the version in its name, or 0 */
    const char *triple; /* the target in its name, or NULL */
} CommandCompiler;

/* Looks among the words that come before the first option. */
CommandCompiler command_compiler(Arena *arena, const StringList *words);

typedef struct {
    const char *cpu;    /* such as "AArch64"; NULL for x86-64 */
    const char *sign;   /* the word that shows it */
    const char *macros; /* that its compilers define, as -D and -U with spaces between */
} ForeignTarget;

/* For a command with the target `triple`, which may be NULL, and these options. */
ForeignTarget target_identify(const char *triple, const StringList *options);

/* Whether code for `triple` comes in ELF files and follows their calling convention. */
bool target_is_elf(const char *triple);
