/* The tables of `perf report --stdio`. Each has headings, and under them a rule of dots that gives
 * each column's extent. */
#pragma once

#include "import/rows.h"

typedef struct {
    size_t start, width; /* a width of 0 means that there is no such column */
} ColumnSpan;

typedef struct {
    ColumnSpan period, object, symbol;
    ColumnSpan own, children; /* percentages */
} PerfColumns;

bool perf_is_rule(const char *line);
PerfColumns perf_find_columns(Arena *arena, const char *headings, const char *rule);
bool perf_has_symbol(const char *line);
/* A cell, less its blanks. */
char *perf_cut(Arena *arena, const char *line, ColumnSpan span);
/* Sets the import's error, with the command that gives a usable report. */
bool perf_refuse(const Import *import, int line, const char *problem);

/* Whether a section has samples of time or of cycles alone. */
bool perf_has_times(const Import *import);
/* Makes the import's clock profile from the largest such section. */
bool perf_read_times(Import *import);
