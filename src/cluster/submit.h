/* Collecting on a Slurm cluster, with a shard for each task of a job array. */
#pragma once

#include "cluster/slurm.h"
#include "corpus/sweep.h"

#define SHARD_STATES(X)                                                                            \
    X(DONE, "done")                                                                                \
    X(RUNNING, "running")                                                                          \
    X(QUEUED, "queued")                                                                            \
    X(SUBMITTED, "submitted") /* by this call */                                                   \
    X(FAILED, "failed")                                                                            \
    X(NOT_RUN, "not run")

typedef enum {
#define X(constant, name) SHARD_##constant,
    SHARD_STATES(X)
#undef X
        SHARD_STATE_COUNT
} ShardState;

const char *shard_state_name(ShardState state);

typedef struct {
    ShardState state;
    size_t programs;    /* assigned to this shard */
    StringList missing; /* the recipes with programs that are out of date */
    size_t left;        /* how many programs are out of date */
    long job;           /* the ID of its latest array, or 0 */
    const char *log;    /* of that array's task; or NULL */
    const char *reason; /* why it last failed, or why it is waiting; or NULL */
} ShardStatus;

typedef struct {
    const RecipeList *recipes;
    const CollectSettings *collect; /* with `jobs` 0 unless the user chose */
    const SweepSettings *sweep;     /* NULL for labels */
    int shards;
    StringList options; /* the user's, for sbatch */
    bool is_status_only;
} ClusterRequest;

typedef struct {
    const char *name;       /* of its jobs */
    const char *folder;     /* of their logs */
    const char *provenance; /* of what the data folder holds, or NULL if nothing */
    long job;               /* the array that this call submitted, or 0 */
    ShardStatus *shards;    /* one for each shard */
} ClusterStatus;

/* Finds each shard's state, and submits those that have work left and are not in the queue. Fails
 * while the jobs of another request are collecting the same data. `status` lives in `arena`. */
bool cluster_run(Arena *arena, const ClusterRequest *request, ClusterStatus *status, Error *error);
