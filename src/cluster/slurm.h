/* Slurm's job arrays, through sbatch and squeue. Nothing here needs Slurm's accounting. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* One element of one of the user's arrays. Slurm forgets it some minutes after it ends. */
typedef struct {
    long job; /* the array's number */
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
    const char *folder;  /* absolute; gets the script, and each element's log */
    const char *command; /* shell text, which finds its element's index in $index, and in $stem the
                          * path of its log less ".log" */
    LIST(int) indexes;   /* rising */
    StringList options;  /* for sbatch; the later overrule the earlier */
} SlurmArray;

/* Fails on an option for sbatch that would take an array out of our sight. */
bool slurm_check_options(const StringList *options, Error *error);
/* Sets `*job` to the new array's number. */
bool slurm_submit(Arena *arena, const SlurmArray *array, long *job, Error *error);

/* What is $stem to that element. */
const char *slurm_stem(Arena *arena, const char *folder, long job, int index);
/* Whether `name` is that of an element's log. If so, tells whose. */
bool slurm_parse_log_name(const char *name, long *job, int *index);
