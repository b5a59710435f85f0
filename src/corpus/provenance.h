/* A data folder holds labels of one CPU table and one compiler, and for each space, times of one
 * CPU and one compiler. Whatever adds to a folder, or learns from it, checks that here. */
#pragma once

#include "corpus/recipe.h"
#include "records/labels.h"
#include "records/timings.h"

#include <stdatomic.h>

/* Where some figures are from. A part that is NULL or empty is unknown, and agrees with any. */
typedef struct {
    const char *cpu;   /* a design of core, or a CPU table */
    const char *model; /* the very processor */
    const char *compiler;
} Provenance;

Provenance provenance_of_labels(const LabelSet *set);
Provenance provenance_of_sweep(const Sweep *sweep);
/* Of times that are taken on this machine. */
Provenance provenance_of_host(Arena *arena, const char *compiler);
/* As in "AMD Zen 3 (AMD EPYC 7763) with gcc 12.2.0". */
const char *provenance_text(Arena *arena, const Provenance *provenance);

/* Fills what `known` lacks from `other`, which is that of the file `path`. Fails if they differ. */
bool provenance_join(Arena *arena, Provenance *known, Provenance other, const char *path,
                     Error *error);
/* The same for each file in a folder of labels or of timings, but those of the recipes `except`,
 * which may be NULL. A file that cannot be read has no say, nor has a missing folder. */
bool provenance_join_folder(Arena *arena, Provenance *known, const char *folder,
                            const RecipeList *except, Error *error);

/* Keeps a run from adding to a folder whose figures are from elsewhere, even if a run on an unlike
 * machine starts at the same moment: the first to write has the folder. Threads may share it. */
typedef struct {
    const char *folder;
    Provenance ours;
    const RecipeList *replaced; /* recipes whose files this run will replace whole; or NULL */
    atomic_bool is_ours;        /* we have written there, so others will see us */
} DataOwner;

/* Whether the run may add to the folder as things stand. */
bool data_owner_check(DataOwner *owner, Error *error);
/* Takes the folder's lock and then checks. Returns the lock, or -1. */
int data_owner_enter(DataOwner *owner, Error *error);
/* Releases that lock. `wrote` tells whether a file was written under it. */
void data_owner_leave(DataOwner *owner, int lock, bool wrote);
