/* Slurm's job arrays, through sbatch and squeue. Nothing here needs Slurm's accounting. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* One task of a job array of the user's. Slurm forgets it a few minutes after it ends. */
typedef struct {
    long job; /* the array's job ID */
    int index;
    const char *name;
    const char *state, *reason; /* in Slurm's words, as "PENDING" and "Resources" */
} SlurmTask;

typedef LIST(SlurmTask) SlurmTasks;

bool slurm_list(Arena *arena, SlurmTasks *tasks, Error *error);
bool slurm_is_waiting(const SlurmTask *task);
bool slurm_has_ended(const SlurmTask *task);

typedef struct {
    const char *name;
    const char *folder;  /* absolute; gets the script, and each task's log */
    const char *command; /* shell text; $index is the task's index, and $stem.log its log */
    LIST(int) indexes;   /* ascending */
    StringList options;  /* for sbatch; later ones override earlier ones */
} SlurmArray;

/* Fails on an option for sbatch that would keep us from tracking the array. */
bool slurm_check_options(const StringList *options, Error *error);
/* Sets `*job` to the new array's job ID. */
bool slurm_submit(Arena *arena, const SlurmArray *array, long *job, Error *error);

/* The value of $stem in that task. */
const char *slurm_stem(Arena *arena, const char *folder, long job, int index);
/* Whether `name` is that of a task's log. If so, sets `*job` and `*index`. */
bool slurm_parse_log_name(const char *name, long *job, int *index);
