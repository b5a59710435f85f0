/* The programs of a recipe that a sweep times, and their executables for each set of flags. An
 * executable is built once and kept in the work folder. */
#pragma once

#include "corpus/job.h"
#include "flags/space.h"

/* Whether it is a suite of kernels, or an application with timed workloads. */
bool recipe_is_swept(const Recipe *recipe);

/* An application is one program, named as its recipe. A suite's script is run if need be, and each
 * C file that it leaves is a program. */
bool sweep_programs(CorpusJob *job, StringList *programs, Error *error);

/* The recipe_hash that timings have if they are up to date. */
const char *sweep_key(const CorpusJob *job);

typedef struct {
    const char *command, *name; /* the name is "" if there is none */
} SweptClang;

/* The newest that is installed. It is looked for once, so only the main thread may ask. */
const SweptClang *sweep_clang(void);

typedef struct {
    const char *path, *hash; /* NULL if it could not be built */
    Error error;             /* why it could not */
} SweepBuild;

/* Fills `built` for each of `sets`, which are of `space`, on the settings' number of threads. */
bool sweep_build(CorpusJob *job, const char *program, Space space, const StringList *sets,
                 SweepBuild *built, Error *error);
