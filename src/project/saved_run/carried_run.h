/* A project's saved run, as it is carried onto edited files. It is read-only and lives in an arena.
 * Each function takes NULL for a run, and each path is from file_resolve, or NULL. */
#pragma once

#include "carry/carry.h"

typedef struct CarriedRun CarriedRun;

/* `code` is the JSON of run_code_note, `root` the project's folder, and `digest` that of the run's
 * file. All but `code` must outlast it. */
const CarriedRun *carried_run_index(Arena *arena, const Result *result, json_t *code,
                                    const char *root, uint64_t digest);

/* Whether code that ran was compiled from this file. */
bool carried_run_has_unit(const CarriedRun *run, const char *path);
/* If so, appends both its versions. */
bool carried_run_add_unit(Arena *arena, const CarriedRun *run, const char *path,
                          const CompileRequest sides[2], CarryUnits *units);

/* As carry_compare; NULL if there are no units. `cpu` may be NULL, and serves if the run names it.
 */
CarriedDiff *carried_run_compare(Arena *arena, const CarriedRun *run, const CarryUnits *units,
                                 const Cpu *cpu, int threads);

/* Puts the C files of a run that is being saved in the user's cache, since they may be edited
 * before they are committed. Its functions must have their hashes. */
void carried_run_keep_texts(Arena *arena, const Result *result, uint64_t digest);
/* False if the cache no longer has it. */
bool carried_run_find_text(Arena *arena, const CarriedRun *run, const char *path, Bytes *text);
