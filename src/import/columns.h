/* Finds the header of a VTune export, and what each of its columns holds. */
#pragma once

#include "import/csv.h"
#include "import/events.h"

typedef enum {
    FIELD_NAME,
    FIELD_SIGNATURE,
    FIELD_FILE,
    FIELD_OBJECT,
    FIELD_TIME, /* the first that holds numbers */
    FIELD_SHARES,
    FIELD_EVENTS = FIELD_SHARES + SHARE_COUNT,
    FIELD_COUNT = FIELD_EVENTS + EVENT_COUNT
} ColumnField;

typedef struct {
    const char *heading; /* NULL if the file lacks the column */
    size_t index;
    double scale; /* 1000 for a heading with "(K)" */
} Column;

typedef struct {
    CsvRecord record;
    Column columns[FIELD_COUNT];
    const EventFormula *formula; /* NULL if the shares have columns of their own */
    const char *cores;           /* the kind of core that the columns are for, or NULL */
} VtuneHeader;

/* Finds the first line that heads a table of functions with Top-Down shares or their events, and
 * leaves `cursor` below it. */
bool columns_find_header(const Import *import, CsvCursor *cursor, VtuneHeader *header);
