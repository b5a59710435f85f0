/* Recipes: how to get, build and run each program of the corpus. docs/corpus.md has the format. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *name;    /* with a '*', it stands for each matching file of the source */
    const char *command; /* shell text: a program, its arguments and redirections */
} Workload;

typedef LIST(Workload) WorkloadList;

/* Kernels of a suite that are so alike that they must be on the same side of a split. */
typedef struct {
    const char *name;
    const char *patterns; /* of the kernels' names, with spaces between */
} KernelGroup;

typedef struct {
    const char *name;    /* the file's name, less ".recipe" */
    const char *corpus;  /* the absolute path of the corpus that it is from */
    const char *version; /* of the Debian package, or of our own folder */
    const char *domain;  /* such as "compression"; "" if not given */
    const char *family;  /* programs that share code have the same one */
    const char *split;   /* "train", "validation", "test", or NULL */
    bool ours;           /* its source is a folder of the corpus, not a download */
    bool is_cxx;         /* its build uses $CXX */
    const char *folder;  /* if ours: relative to the corpus */
    const char *source;  /* if it came from `perfcast label`: its folder */
    const char *package, *tarball, *sha256;  /* for a download: the Debian source package */
    const char *needs;                       /* Debian packages, with spaces between; or "" */
    const char *configure, *build, *prepare; /* shell scripts; "" for none */
    WorkloadList workloads;                  /* empty only for a suite */
    /* For sweeps, an application has `timed`, and a suite of kernels has `suite` and groups. */
    WorkloadList timed;
    const char *suite; /* a shell script, or NULL */
    LIST(KernelGroup) kernel_groups;
} Recipe;

typedef LIST(Recipe) RecipeList;

/* Appends the recipes in `corpus_folder`/packages, in the order of their names. They live in
 * `arena`. Fails on the first that is malformed, naming its line, or if there is none. */
bool recipes_load(Arena *arena, const char *corpus_folder, RecipeList *recipes, Error *error);

/* The executable that `workload` starts, as a path in the build; NULL if it starts none of them. */
const char *workload_executable(Arena *arena, const Workload *workload);

/* The recipe called `name`, or NULL. */
const Recipe *recipes_find(const RecipeList *recipes, const char *name);
