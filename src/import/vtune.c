/* The rows of a VTune table. A first pass sees how the file writes numbers, and a second reads
 * them: "1,234" means what the other numbers of its column, or else of the file, say it does.
 * Each pass holds the cells of one record at a time, as a table may have millions. */
#include "import/columns.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A share without a % sign that is larger than this is a percentage. */
static const double largest_fraction = 2;

typedef struct {
    Import *import;
    VtuneHeader header;
    CsvCursor body;
    size_t row_count, first_indent;
    unsigned *column_marks,
        file_marks; /* bit sets of the decimal marks that some number requires */
    double largest_bare_share;
    int bare_share_line;
} VtuneSheet;

static const char *cell_of(const VtuneSheet *sheet, const CsvRecord *record, int field)
{
    const Column *column = &sheet->header.columns[field];
    return column->heading && column->index < record->filled ? record->cells.items[column->index]
                                                             : "";
}

static bool has(const VtuneSheet *sheet, int field)
{
    return sheet->header.columns[field].heading != NULL;
}

static bool is_share(int field)
{
    return field >= FIELD_SHARES && field < FIELD_EVENTS;
}

static bool is_bare(const VtuneSheet *sheet, int field, CsvNumber number)
{
    return !*number.unit && !strchr(sheet->header.columns[field].heading, '%');
}

typedef bool RecordVisitor(VtuneSheet *sheet, const CsvRecord *record);

static bool visit_record(VtuneSheet *sheet, Arena *scratch, CsvCursor *cursor, RecordVisitor *visit)
{
    Import *import = sheet->import;
    size_t columns = sheet->header.record.filled;
    CsvRecord record;
    if (!csv_read_record(scratch, cursor, &record))
        return error_at(import->error, import->name, record.line, "a quote is never closed");
    if (record.filled > columns) {
        error_at(import->error, import->name, record.line,
                 "the row has %zu cells and the header has %zu", record.filled, columns);
        return error_hint(import->error,
                          "quote the cells that hold the separator, or export with tabs");
    }
    const char *name = cell_of(sheet, &record, FIELD_NAME);
    return record.filled == 0 || strcmp(name, sheet->header.columns[FIELD_NAME].heading) == 0 ||
           visit(sheet, &record);
}

/* Passes over empty rows, and over the header where it comes again. */
static bool visit_records(VtuneSheet *sheet, RecordVisitor *visit)
{
    Arena scratch = {0};
    bool ok = true;
    for (CsvCursor cursor = sheet->body; ok && *cursor.at; arena_reset(&scratch))
        ok = visit_record(sheet, &scratch, &cursor, visit);
    arena_free(&scratch);
    return ok;
}

static bool survey_record(VtuneSheet *sheet, const CsvRecord *record)
{
    if (sheet->row_count++ == 0)
        sheet->first_indent = record->indent;
    for (size_t i = 0; i < record->filled; i++) {
        CsvNumber number = csv_read_number(record->cells.items[i]);
        bool point = !isnan(number.as[DECIMAL_POINT]), comma = !isnan(number.as[DECIMAL_COMMA]);
        if (point != comma && strlen(number.unit) <= strlen("GHz"))
            sheet->column_marks[i] |= 1U << (point ? DECIMAL_POINT : DECIMAL_COMMA);
        sheet->file_marks |= sheet->column_marks[i];
    }
    for (int field = FIELD_SHARES; is_share(field); field++) {
        CsvNumber number = csv_read_number(cell_of(sheet, record, field));
        double value = fmin(number.as[DECIMAL_POINT], number.as[DECIMAL_COMMA]);
        if (value > sheet->largest_bare_share && is_bare(sheet, field, number)) {
            sheet->largest_bare_share = value;
            sheet->bare_share_line = record->line;
        }
    }
    return true;
}

/* With all four shares, a wrong guess between fractions and percentages shows in their sum. */
static bool survey(VtuneSheet *sheet)
{
    Import *import = sheet->import;
    sheet->column_marks = ARENA_NEW(import->arena, unsigned, sheet->header.record.filled);
    if (!visit_records(sheet, survey_record))
        return false;
    import->rows.items = ARENA_NEW(&import->scratch, ImportRow, sheet->row_count);
    import->rows.capacity = sheet->row_count;
    double largest = sheet->largest_bare_share;
    if (largest == 0 || largest > largest_fraction || has(sheet, FIELD_SHARES + SHARE_BACK_END))
        return true;
    error_at(import->error, import->name, sheet->bare_share_line,
             "the share %g could be a fraction or a percentage", largest);
    return error_hint(import->error,
                      "write the shares with %% signs, or add the Back-End Bound column");
}

/* What a number is multiplied by to give a fraction, seconds or a count; NAN for a wrong unit. */
static double unit_scale(const VtuneSheet *sheet, int field, CsvNumber number)
{
    static const struct {
        const char *name;
        double seconds;
    } times[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"usec", 1e-6}};
    if (is_share(field) && is_bare(sheet, field, number))
        return sheet->largest_bare_share > largest_fraction ? 0.01 : 1;
    if (is_share(field))
        return !*number.unit || strcmp(number.unit, "%") == 0 ? 0.01 : NAN;
    for (size_t i = 0; field == FIELD_TIME && i < COUNT_OF(times); i++)
        if (strcmp(number.unit, times[i].name) == 0)
            return times[i].seconds;
    return *number.unit ? NAN : sheet->header.columns[field].scale;
}

/* Gives NAN for a cell that holds no such number. Fails only if it could be either of two. */
static bool read_value(const VtuneSheet *sheet, const CsvRecord *record, int field, double *value)
{
    const Column *column = &sheet->header.columns[field];
    const char *cell = cell_of(sheet, record, field);
    *value = NAN;
    if (!*cell)
        return true;
    CsvNumber number = csv_read_number(cell);
    double point = number.as[DECIMAL_POINT], comma = number.as[DECIMAL_COMMA];
    double chosen = fmin(point, comma); /* no share is in the thousands */
    if (chosen >= 0 && chosen < fmax(point, comma) && !is_share(field)) {
        unsigned own = sheet->column_marks[column->index], marks = own ? own : sheet->file_marks;
        if (marks != 1U << DECIMAL_POINT && marks != 1U << DECIMAL_COMMA) {
            const Import *import = sheet->import;
            error_at(import->error, import->name, record->line, "'%s' under %s could be %g or %g",
                     cell, column->heading, point, comma);
            return error_hint(import->error, "export with one decimal mark and no thousands marks");
        }
        chosen = marks == 1U << DECIMAL_POINT ? point : comma;
    }
    bool must_be_whole = field >= FIELD_EVENTS && column->scale == 1;
    if (chosen >= 0 && (!must_be_whole || chosen == floor(chosen)))
        *value = chosen * unit_scale(sheet, field, number);
    return true;
}

static const char *describe_missing_value(const VtuneSheet *sheet, const CsvRecord *record,
                                          int field)
{
    const char *cell = cell_of(sheet, record, field),
               *heading = sheet->header.columns[field].heading;
    Arena *arena = sheet->import->arena;
    return *cell ? arena_format(arena, "'%s' is not a valid value for %s", cell, heading)
                 : arena_format(arena, "it has no value for %s", heading);
}

/* The column that says how much each row counts. */
static int weight_field(const VtuneSheet *sheet)
{
    return has(sheet, FIELD_EVENTS + EVENT_CYCLES) ? FIELD_EVENTS + EVENT_CYCLES : FIELD_TIME;
}

/* Returns the row's problem, or NULL. */
static const char *fill_shares(const VtuneSheet *sheet, const CsvRecord *record, double *values,
                               ImportRow *row)
{
    double *shares = values + FIELD_SHARES, sum = 0;
    row->cycles = values[FIELD_EVENTS + EVENT_CYCLES];
    row->instructions = values[FIELD_EVENTS + EVENT_INSTRUCTIONS];
    row->weight = values[weight_field(sheet)];
    for (int share = 0; share < SHARE_COUNT; share++) {
        if (!has(sheet, FIELD_SHARES + share))
            shares[share] = sum > 0 ? fmax(1 - sum, 0) : 0;
        if (isnan(shares[share]))
            return describe_missing_value(sheet, record, FIELD_SHARES + share);
        sum += shares[share];
    }
    if (has(sheet, weight_field(sheet)) && isnan(row->weight))
        return describe_missing_value(sheet, record, weight_field(sheet));
    double whole = isnan(row->weight) ? 1 : row->weight;
    for (int share = 0; share < SHARE_COUNT && sum > 0; share++)
        row->amounts[share] = shares[share] / sum * whole;
    row->scaled_away = (sum - 1) * whole;
    return rows_check_sum(sheet->import->arena, sum);
}

/* Why the record is not a function's own row, or NULL. */
static const char *check_record(const VtuneSheet *sheet, const CsvRecord *record)
{
    const VtuneHeader *header = &sheet->header;
    const char *name = cell_of(sheet, record, FIELD_NAME);
    bool is_tree =
        strchr(header->columns[FIELD_NAME].heading, '/') && header->columns[FIELD_NAME].index == 0;
    if (record->cells.count < header->record.filled)
        return arena_format(sheet->import->arena, "the row has only %zu of %zu cells",
                            record->cells.count, header->record.filled);
    if (!*name)
        return "the row names no function";
    if (is_tree && record->indent > sheet->first_indent)
        return "the row is indented, so it is part of one above";
    if (*name != 't' && strcasecmp(name, "Total") == 0)
        return "the row is a total";
    return NULL;
}

static const char *known_text(const VtuneSheet *sheet, const CsvRecord *record, int field)
{
    const char *cell = cell_of(sheet, record, field);
    return *cell && strcasecmp(cell, "[Unknown]") != 0 ? arena_string(sheet->import->arena, cell)
                                                       : NULL;
}

static bool read_row(const VtuneSheet *sheet, const CsvRecord *record, ImportRow *row)
{
    *row = (ImportRow){arena_string(sheet->import->arena, cell_of(sheet, record, FIELD_NAME)),
                       known_text(sheet, record, FIELD_SIGNATURE),
                       known_text(sheet, record, FIELD_FILE),
                       known_text(sheet, record, FIELD_OBJECT),
                       record->line,
                       check_record(sheet, record)};
    if (row->problem)
        return true;
    double values[FIELD_COUNT] = {[FIELD_TIME] = NAN};
    bool needs_time = !sheet->header.formula && weight_field(sheet) == FIELD_TIME;
    for (int field = needs_time ? FIELD_TIME : FIELD_SHARES; field < FIELD_COUNT; field++)
        if (!read_value(sheet, record, field, &values[field]))
            return false;
    if (sheet->header.formula)
        event_fill_row(sheet->import->arena, sheet->header.formula, values + FIELD_EVENTS, row);
    else
        row->problem = fill_shares(sheet, record, values, row);
    return true;
}

static bool add_row(VtuneSheet *sheet, const CsvRecord *record)
{
    ImportRow row;
    if (!read_row(sheet, record, &row))
        return false;
    LIST_PUSH(&sheet->import->scratch, &sheet->import->rows, row);
    return true;
}

static ImportNote describe(const VtuneSheet *sheet)
{
    Arena *arena = sheet->import->arena;
    ImportNote note = {"VTune's Top-Down columns"};
    if (sheet->header.formula)
        note = event_note(arena, sheet->header.formula, "VTune");
    else if (has(sheet, weight_field(sheet)))
        note.weighted_by = weight_field(sheet) == FIELD_TIME ? "time" : "cycles";
    if (sheet->header.cores)
        note.source = arena_format(arena, "%s, for %s only", note.source, sheet->header.cores);
    return note;
}

bool vtune_read(Import *import)
{
    VtuneSheet sheet = {import};
    if (!columns_find_header(import, &sheet.body, &sheet.header) || !survey(&sheet))
        return false;
    import->note = describe(&sheet);
    return visit_records(&sheet, add_row);
}
