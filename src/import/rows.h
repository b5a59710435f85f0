/* What the readers of exports share. Each turns its file into rows, which are then folded into
 * functions. Their texts live in the import's arena. */
#pragma once

#include "base/error.h"
#include "records/result.h"

#define PERF_SECTION_MARK "# Samples:"
#define PERF_REPORT_COMMAND "perf report --stdio --group --show-total-period --no-children -g none"

/* Figures that the file does not hold are NAN. */
typedef struct {
    const char *name;
    const char *signature, *file, *object; /* NULL if unknown */
    int line;                              /* in the export */
    const char *problem;                   /* why the row is skipped, or NULL */
    double weight, cycles, instructions;
    /* Slots of each kind, in the unit of `weight`, or as fractions where that is NAN. They add up
     * to the whole, but noise in sampled counts can make one negative. */
    double amounts[SHARE_COUNT];
    double scaled_away; /* removed from `amounts` to make them add up */
} ImportRow;

typedef struct {
    Arena *arena;
    Error *error;
    const char *name, *text; /* of the file; UTF-8 with lines that end in \n */
    ImportNote note;
    Arena scratch; /* holds only the list of rows, which is not needed once they are folded */
    LIST(ImportRow) rows;
    ClockProfile *clock; /* in place of the note and the rows, from a profile of time alone */
} Import;

/* Each fills the note and the rows. */
bool vtune_read(Import *import);
bool perf_read(Import *import);

/* Adds up each function's rows, and sorts the heaviest first. Fails if no function is left. It
 * uses up the rows. */
bool rows_fold(Import *import, Result *result);

/* Why shares that add up to `sum`, ideally 1, cannot be scaled to that; or NULL. */
const char *rows_check_sum(Arena *arena, double sum);
bool import_starts_with(const char *text, const char *prefix);
/* A copy of `size` bytes, less the blanks around them. */
char *import_trim(Arena *arena, const char *text, size_t size);
