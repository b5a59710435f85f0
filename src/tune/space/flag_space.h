/* The options that one tuning may choose from, and sets of them. */
#pragma once

#include "toolchain/compiler.h"
#include "tune/space/options.h"

#include <stdint.h>

enum { LEVEL_CHOICE, SPACE_MOST_CHOICES = 256 };

typedef struct {
    const char *flags;
    const OptionRow *option;
    const char *name;      /* as in the table; `flags` may add what a compiler needs */
    CompilerFamily family; /* that it is for, or that it switches to; FAMILY_UNKNOWN for any */
} Choice;

/* In the order of the table, so the choices of an option stand together. */
typedef struct {
    Choice *items;
    size_t count, capacity;
    CompilerFamily family; /* of the build's own compiler */
} FlagSpace;

/* Which choices a build has. A zeroed one is plain -O3. */
typedef struct {
    bool has[SPACE_MOST_CHOICES];
} Selection;

/* The choices that `compiler` accepts, and that the NEEDS_ bits of `allowed` permit. */
FlagSpace flag_space_open(Arena *arena, const Compiler *compiler, unsigned allowed);

/* Adds the choice of another compiler, and its family's options if they are missing. */
void flag_space_add_compiler(Arena *arena, FlagSpace *space, const Compiler *compiler,
                             unsigned allowed);
/* Adds PARTIAL_MARK, as the last choice. */
void flag_space_add_partial(Arena *arena, FlagSpace *space);
bool choice_is_compiler(const Choice *choice);

/* Takes out the choices that would repeat or override one of the project's flags `own`. */
void flag_space_drop_conflicts(FlagSpace *space, const StringList *own);

/* Adds `choice`, and removes any other choice of the same option. */
void selection_set(const FlagSpace *space, Selection *selection, size_t choice);
/* Whether `choice` would have any effect, given the rest of `selection`. */
bool selection_admits(const FlagSpace *space, const Selection *selection, size_t choice);
/* Drops the choices that would have no effect. */
void selection_tidy(const FlagSpace *space, Selection *selection);
/* Its choices, less the level and PARTIAL_MARK. */
size_t selection_size(const FlagSpace *space, const Selection *selection);

/* The -O level, and then the other choices. */
const char *selection_flags(Arena *arena, const FlagSpace *space, const Selection *selection);
/* The inverse of selection_flags. Flags that the space lacks are ignored. */
Selection selection_parse(const FlagSpace *space, const char *set);

/* `selection` with the choices in `set` too. */
Selection selection_with(const FlagSpace *space, Selection selection, const char *set);

/* The choices that an instrumented build must share with `selection`. */
Selection selection_for_profile(const FlagSpace *space, const Selection *selection);
