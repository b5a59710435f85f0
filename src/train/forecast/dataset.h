/* Labels joined with the program graphs and line graphs of their functions. */
#pragma once

#include "corpus/folders.h"
#include "corpus/recipe.h"
#include "forecast/forecast.h"

typedef enum { SIDE_TRAIN, SIDE_VALIDATION, SIDE_TEST, SIDE_COUNT, SIDE_NONE = SIDE_COUNT } Side;

typedef struct {
    const Recipe *recipe;
    const char *file, *name;
    uint64_t hash;
    /* Its workloads' labels, weighted by their cycles. 0 cycles means no label at that level. */
    double cycles[LEVEL_COUNT];
    Shares shares[LEVEL_COUNT];
    Side assigned_side; /* set by split_apply */
    Side side;          /* the same, until the example is left out */
    LIST(const Label *) labels[LEVEL_COUNT];
    double parts[LEVEL_COUNT]; /* its largest fraction of any workload's labelled cycles */
    /* Set by dataset_read_sources: */
    const Graph *graph; /* NULL in C++ */
    int line, end_line;
    /* Set by dataset_build_line_graphs; NULL where there is none: */
    const LineGraph *line_graphs[LEVEL_COUNT];
} Example;

typedef LIST(Example *) Examples;

/* An idle function is one without a label in a file that has labels. One in this many is read. */
enum { IDLE_ONE_IN = 8 };

/* The examples of one source file: of any side, and then the idle ones. */
typedef struct {
    const char *path;
    Examples examples;
} SourceFile;

typedef struct {
    RecipeList recipes;
    LIST(Example) examples; /* program by program, and file by file */
    const char *cpu;
    Origin origin;
    const char *compiler; /* of the labels; NULL if unknown */
    bool mixes_compilers;
    LIST(SourceFile) files; /* that have been read, in the same order */
} Dataset;

/* Reads the labels of every recipe that has some, and those from `perfcast label`. All of them must
 * be for one CPU. */
bool dataset_load(Arena *arena, const Folders *folders, Dataset *dataset, Error *error);
/* Adds one set of a program's labels, which must outlast the dataset. Pass the same `known` for all
 * of the program's sets. */
void dataset_add(Arena *arena, Dataset *dataset, Map *known, const Recipe *recipe,
                 const LabelSet *set);
/* Puts the examples in order, once all are in. */
void dataset_sort(Dataset *dataset);

/* Reads each file that has an example on a side from `first` to `last`, fetching sources as needed.
 * An example whose code has changed since it was labelled, or has no graph, is moved to SIDE_NONE,
 * with a note. Call it once. */
bool dataset_read_sources(Arena *arena, Dataset *dataset, Side first, Side last,
                          const char *work_folder, int threads, Error *error);

typedef struct {
    LineGraphNeeds needs;
    bool has_seen_all;        /* the fact networks learned from programs of every side */
    bool files_alone;         /* no function is placed in its whole program */
    double alone_in_training; /* the part of the training side that is not */
} LineGraphPlan;

/* Builds the line graphs of the files that have been read, except for programs that have no recipe.
 * That builds each program whose line graphs are not cached in the work folder. */
bool dataset_build_line_graphs(Arena *arena, Dataset *dataset, const LineGraphPlan *plan,
                               const Folders *folders, int threads, Error *error);

/* Whether the program has labels, and a recipe that builds it. */
bool dataset_has_code(const Dataset *dataset, const Recipe *recipe);
/* Where the split by project puts a program. */
Side recipe_side(const Recipe *recipe);
/* The one of `members` fact networks that never learns from this program. */
int recipe_fold(const Recipe *recipe, int members);
/* A program that the fact networks learned from gets only the member that did not, so that the
 * networks above them learn how far to trust facts about a stranger's code. */
FactNetworks dataset_facts_for(const FactNetworks *facts, const Recipe *recipe, bool has_seen_all);

/* The examples on `side` that have been read, with the idle ones. */
Examples dataset_side(Arena *arena, const Dataset *dataset, Side side);

static inline bool example_has_label(const Example *example, Level level)
{
    return example->cycles[level] > 0;
}

static inline bool example_is_idle(const Example *example)
{
    return !example_has_label(example, LEVEL_O0) && !example_has_label(example, LEVEL_O2);
}

static inline FunctionGraphs example_graphs(const Example *example, Level level)
{
    return (FunctionGraphs){example->graph, example->line, example->line_graphs[level]};
}

/* Its labels at `level` as a training target, with their lines. In `arena`. */
Prediction example_target(Arena *arena, const Example *example, Level level);
