/* Delimited text as spreadsheets save it: records of cells, and numbers in any locale. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *at; /* in text whose lines end in \n */
    int line;
    char separator;
} CsvCursor;

typedef struct {
    StringList cells; /* unquoted and trimmed */
    size_t filled;    /* how many there are up to the last that is not empty */
    size_t indent;    /* the spaces before the first one's text */
    int line;
} CsvRecord;

/* Reads the record at the cursor, and moves past it. False if a quote is never closed. */
bool csv_read_record(Arena *arena, CsvCursor *cursor, CsvRecord *record);

typedef enum { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_COUNT } DecimalMark;

typedef struct {
    double as[DECIMAL_COUNT]; /* its value with each decimal mark; NAN where it has none */
    const char *unit;         /* what follows the digits, such as "%" or "" */
} CsvNumber;

/* Thousands may be grouped by the other mark, a space or an apostrophe. */
CsvNumber csv_read_number(const char *cell);
