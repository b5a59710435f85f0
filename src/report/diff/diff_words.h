/* What every view of a diff says, as plain text in an arena. Names from the program stand in
 * backquotes. */
#pragma once

#include "records/diff.h"

/* A part of a run, as in "+6.1%". */
const char *diff_percent(Arena *arena, double part);
/* What follows the verdict: its size, as in ", by 1.30x" or ", +6.1% of the run"; or "". */
const char *diff_size(Arena *arena, const Diff *diff, const FunctionDiff *function);
/* The verdict, or else the word for a function that only one run has. */
const char *diff_outcome(const FunctionDiff *function);
/* As in "src/vm.c:12"; or "". */
const char *diff_place(Arena *arena, const FunctionDiff *function);

typedef struct {
    const char *label, *text;
} DiffField;

typedef LIST(DiffField) DiffFields;

DiffFields diff_fields(Arena *arena, const Diff *diff, const FunctionDiff *function);

typedef struct {
    const FunctionDiff *function;
    const char *label; /* printable */
} DiffRow;

typedef LIST(DiffRow) DiffRows;

/* The functions that are worth a reader's time, in order. */
DiffRows diff_rows(Arena *arena, const Diff *diff, bool full_names);
/* A sentence on what those leave out. */
const char *diff_remainder(Arena *arena, const Diff *diff, const DiffRows *rows);
/* How many functions have each verdict, with no full stop. */
const char *diff_counts(Arena *arena, const Diff *diff);
/* Sentences on where the figures come from; or NULL. */
const char *diff_method(Arena *arena, const Diff *diff);
/* Each warning, and what would override those that withhold the verdict. */
StringList diff_warnings(Arena *arena, const Diff *diff);
