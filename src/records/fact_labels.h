/* Fact labels: what each instruction of one program did in its workloads, built at one level. They
 * lie beside its labels, and hold only numbers and symbols. docs/formats.md has their layout. */
#pragma once

#include "base/map.h"
#include "records/labels.h"

enum { MISS_LEVELS = 3 };

/* All but the first three are for each execution, and are 0 unless it has samples. */
typedef struct {
    uint32_t offset;   /* in its symbol */
    double executions; /* exact */
    double samples;    /* the executions that the rest are known from */
    double taken, mispredicts, misses[MISS_LEVELS];
    double cycles[SHARE_COUNT]; /* its slots of each share, over the core's width */
} InstructionLabel;

typedef struct {
    const char *key;                     /* as symbol_key gives it */
    LIST(InstructionLabel) instructions; /* those that ran, by offset */
} SymbolLabels;

/* Zeroed is empty. */
typedef struct {
    const char *recipe_hash; /* that of the labels beside them */
    StringList objects;      /* the linked files that ran, relative to the top of the build */
    LIST(SymbolLabels) symbols;
    Map indexes;
} FactLabels;

/* NULL if that symbol never ran. */
const SymbolLabels *fact_labels_find(const FactLabels *labels, const char *key);
/* NULL if no instruction ran there. */
const InstructionLabel *symbol_labels_at(const SymbolLabels *symbol, uint32_t offset);
/* Adds the instructions of one workload, which are by offset, to what others have shown. */
void fact_labels_add(Arena *arena, FactLabels *labels, const SymbolLabels *more);

/* The file that goes with the labels at `labels_path`. */
const char *fact_labels_path(Arena *arena, const char *labels_path);
bool fact_labels_write(const char *path, const FactLabels *labels, Error *error);
bool fact_labels_read(Arena *arena, const char *path, FactLabels *labels, Error *error);
