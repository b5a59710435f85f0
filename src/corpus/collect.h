/* Collecting labels: for each recipe, download, build at each level, and measure the workloads. */
#pragma once

#include "corpus/folders.h"
#include "corpus/shard.h"
#include "records/labels.h"

typedef enum { STAGE_FETCH, STAGE_BUILD, STAGE_LABEL } Stage;

typedef struct {
    Folders folders;
    const char *perfcast; /* the executable whose `measure` runs the workloads */
    Stage until;
    int jobs;       /* programs at a time */
    double seconds; /* the time limit of each step */
    bool force;     /* build and measure again, even what is up to date */
    Shard shard;    /* that the recipes were chosen for */
} CollectSettings;

typedef struct {
    const Recipe *recipe;
    bool failed;
    Error error;                   /* if it failed */
    int steps;                     /* how many had to be run: 0 if all was up to date */
    size_t functions[LEVEL_COUNT]; /* that have labels */
} CollectResult;

/* Takes each recipe up to the stage `until`, and fills its entry in `results`. A recipe that fails
 * is reported on standard error, and the others go on. Returns false only if none could be
 * started. */
bool collect_run(const RecipeList *recipes, const CollectSettings *settings, CollectResult *results,
                 Error *error);

/* Whether the data folder has labels at each level that match `recipe`. */
bool collect_is_current(const Folders *folders, const Recipe *recipe);
