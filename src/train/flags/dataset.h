/* The swept programs that the models of flags learn from and are scored on. */
#pragma once

#include "corpus/folders.h"
#include "corpus/recipe.h"
#include "flags/space.h"
#include "records/timings.h"

const char *domain_name(Domain domain);

typedef struct {
    const char *name; /* a kernel's has its suite before it */
    const char *family;
    Domain domain;
    const StringList *sets;
    const Sweep *sweep;
    size_t blocks;      /* at -O2; only where the request has `needs` */
    const char **paths; /* of the executable for each set that was asked for and built; else NULL */
} TimedProgram;

typedef struct {
    LIST(TimedProgram) programs;
    const char *cpu, *compiler;
    bool lacks_native; /* -march=native gives other code here than was timed */
} FlagDataset;

typedef struct {
    Folders folders;
    Space space;
    bool with_test; /* also the families that are kept for a model about to ship */
    bool (*needs)(const char *set, size_t blocks); /* which executables; NULL for all */
    int threads;
} FlagDatasetRequest;

/* Reads the timings, and builds each wanted executable that the work folder lacks. Fails if one is
 * not the code that was timed, unless that is for another CPU's -march=native, or if the times are
 * from several CPUs or compilers. */
bool flag_dataset_load(Arena *arena, const FlagDatasetRequest *request, FlagDataset *data,
                       Error *error);

/* The index of `set` among the program's sets, or SIZE_MAX. */
size_t program_set(const TimedProgram *program, const char *set);
/* The logarithm of its speed-up over -O2 under that set; NAN if it has no times. */
double program_gain(const TimedProgram *program, size_t set, Runs runs);

/* Splits the families of each domain into `folds` of similar size. Returns each program's fold. */
int *flag_dataset_folds(Arena *arena, const FlagDataset *data, int folds);
