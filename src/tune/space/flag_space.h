/* The options that one tuning may choose from, and sets of them. */
#pragma once

#include "toolchain/compiler.h"
#include "tune/space/options.h"

#include <stdint.h>

enum { LEVEL_CHOICE, SPACE_MOST_CHOICES = 256 };

typedef struct {
    const char *flags;
    const OptionRow *option;
    const char *name; /* as the table has it, where a compiler needs more flags than that */
} Choice;

/* In the order of the table, so the choices of an option stand together. */
typedef LIST(Choice) FlagSpace;

/* Which choices a build has. Zeroed is plain -O3. */
typedef struct {
    bool has[SPACE_MOST_CHOICES];
} Selection;

/* What `compiler` accepts, of what the NEEDS_ bits of `allowed` give leave for. */
FlagSpace flag_space_open(Arena *arena, const Compiler *compiler, unsigned allowed);

/* Takes out the choices that would repeat or override one of the project's flags `own`. */
void flag_space_drop_conflicts(FlagSpace *space, const StringList *own);

/* Adds `choice` in place of its option's other one. */
void selection_set(const FlagSpace *space, Selection *selection, size_t choice);
/* Whether `choice` would do anything beside the rest. */
bool selection_admits(const FlagSpace *space, const Selection *selection, size_t choice);
/* Drops the choices that would not. */
void selection_tidy(const FlagSpace *space, Selection *selection);
size_t selection_size(const FlagSpace *space, const Selection *selection);

/* A level, and then its choices. */
const char *selection_flags(Arena *arena, const FlagSpace *space, const Selection *selection);
/* The other way, for as much of `set` as the space has. */
Selection selection_parse(const FlagSpace *space, const char *set);

/* The part that a profile is made for. */
Selection selection_for_profile(const FlagSpace *space, const Selection *selection);
