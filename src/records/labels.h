/* Labels: what the functions of one program did when it ran, built at one optimization level.
 * A label file holds numbers and references, never source text. docs/formats.md has its layout. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "records/result.h"

typedef enum { LEVEL_O0, LEVEL_O2, LEVEL_COUNT } Level;

/* "O0" or "O2". */
const char *level_name(Level level);
bool level_parse(const char *name, Level *level);

/* A function that ran less than this gets no label. */
enum {
    FEWEST_INSTRUCTIONS = 100000, /* less is mostly the cost of cold code */
    FEWEST_DETAILED = 10000,      /* of them through the timing model, in a sampled run */
};

typedef struct {
    int offset;               /* from the line of the function's name */
    float slots[SHARE_COUNT]; /* parts of all the function's */
} LineLabel;

typedef LIST(LineLabel) LineLabels;

/* Those of a run's lines that matter to `function`, whose name is on `line`. In `arena`. */
LineLabels line_labels(Arena *arena, const FunctionResult *function, int line);

typedef struct {
    const char *file; /* relative to the top of the program's source */
    const char *function;
    int line;      /* of its name */
    uint64_t hash; /* SourceFunction.hash, which tells whether the code is still the same */
    const char *workload;
    uint64_t instructions, cycles; /* its own, without those of its callees; 0 if unknown */
    Shares shares;
    LineLabels lines; /* none if unknown */
} Label;

typedef struct {
    const char *program; /* the recipe's name */
    const char *version;
    const char *recipe_hash; /* of all in the recipe that the labels depend on */
    Level level;
    Origin origin;
    const char *cpu, *compiler;
    LIST(Label) labels; /* a function has one for each workload that ran it */
    /* For a program that has no recipe, and otherwise NULL: */
    const char *source; /* its folder */
    const char *side;   /* of the split; NULL for validation */
} LabelSet;

/* FOLDER/PROGRAM.LEVEL.jsonl */
const char *labels_path(Arena *arena, const char *folder, const char *program, Level level);
bool labels_write(const char *path, const LabelSet *set, Error *error);
/* Errors name the line. A file that was cut short is refused. */
bool labels_read(Arena *arena, const char *path, LabelSet *set, Error *error);
