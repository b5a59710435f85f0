/* A data folder holds labels from one CPU table and one compiler, and for each space, times from
 * one CPU and one compiler. Whatever adds to a folder or trains on it checks that here. */
#pragma once

#include "corpus/recipe.h"
#include "records/labels.h"
#include "records/timings.h"

#include <stdatomic.h>

/* Where some figures come from. A NULL or empty field is unknown, and matches anything. */
typedef struct {
    const char *cpu;   /* a microarchitecture, or a CPU table */
    const char *model; /* the exact processor */
    const char *compiler;
} Provenance;

Provenance provenance_of_labels(const LabelSet *set);
Provenance provenance_of_sweep(const Sweep *sweep);
/* Of times that are taken on this machine. */
Provenance provenance_of_host(Arena *arena, const char *compiler);
/* As in "AMD Zen 3 (AMD EPYC 7763) with gcc 12.2.0". */
const char *provenance_text(Arena *arena, const Provenance *provenance);

/* Fills the unknown fields of `known` from `other`, which describes `path`. Fails on a mismatch. */
bool provenance_join(Arena *arena, Provenance *known, Provenance other, const char *path,
                     Error *error);
/* The same for each file in a folder of labels or timings, except those of the recipes `except`,
 * which may be NULL. Unreadable files and a missing folder are ignored. */
bool provenance_join_folder(Arena *arena, Provenance *known, const char *folder,
                            const RecipeList *except, Error *error);

/* Keeps a run from adding to a folder whose figures have another provenance. If runs on different
 * machines start at once, the first to write owns the folder. Threads may share it. */
typedef struct {
    const char *folder;
    Provenance ours;
    const RecipeList *replaced; /* recipes whose files this run will replace whole; or NULL */
    atomic_bool is_ours;        /* we have written there, so others will see us */
} DataOwner;

/* Whether the run may add to the folder now. */
bool data_owner_check(DataOwner *owner, Error *error);
/* Takes the folder's lock and then checks. Returns the lock, or -1. */
int data_owner_enter(DataOwner *owner, Error *error);
/* Releases that lock. `wrote` tells whether a file was written under it. */
void data_owner_leave(DataOwner *owner, int lock, bool wrote);
