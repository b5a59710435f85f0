/* Quoting follows RFC 4180. A number is read strictly, once with each decimal mark, so that most
 * numbers rule one of the marks out. */
#include "import/csv.h"

#include "import/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 48 };

static const char digit_set[] = "0123456789";

/* The quote that closes the cell which opens at `quote`, or NULL. */
static const char *find_closing_quote(const char *quote)
{
    while ((quote = strchr(quote + 1, '"')) && quote[1] == '"')
        quote++;
    return quote;
}

static const char *unquote(Arena *arena, CsvCursor *cursor, const char *open, const char *close)
{
    char *text = arena_alloc(arena, close - open, 1), *to = text;
    for (const char *from = open + 1; from < close; from += 1 + (*from == '"')) {
        cursor->line += *from == '\n';
        *to++ = *from;
    }
    return text;
}

bool csv_read_record(Arena *arena, CsvCursor *cursor, CsvRecord *record)
{
    const char stops[] = {cursor->separator, '\n', '\0'};
    *record =
        (CsvRecord){.line = cursor->line, .indent = strspn(cursor->at + (*cursor->at == '"'), " ")};
    for (char stop = cursor->separator; stop == cursor->separator;) {
        const char *start = cursor->at + strspn(cursor->at, " "), *quoted = "";
        if (*start == '"') {
            const char *close = find_closing_quote(start);
            if (!close)
                return false;
            quoted = unquote(arena, cursor, start, close);
            start = close + 1;
        }
        size_t length = strcspn(start, stops);
        const char *whole =
            *quoted ? arena_format(arena, "%s%.*s", quoted, (int)length, start) : start;
        size_t size = strlen(quoted) + length;
        const char *cell = size > 0 ? import_trim(arena, whole, size) : "";
        LIST_PUSH(arena, &record->cells, cell);
        record->filled = *cell ? record->cells.count : record->filled;
        stop = start[length];
        cursor->at = start + length + (stop != '\0');
    }
    cursor->line++;
    return true;
}

/* The length of the space or apostrophe at `text`, of any kind, or 0. */
static size_t gap_length(const char *text)
{
    static const char *const gaps[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (import_starts_with(text, gaps[i]))
            return strlen(gaps[i]);
    return 0;
}

/* Reads all `size` bytes, of which there are fewer than LONGEST_NUMBER. */
static double read_with(const char *text, size_t size, char decimal, char thousands)
{
    char plain[LONGEST_NUMBER] = "";
    const char *at = text + (*text == '-' || *text == '+'), *end = text + size;
    size_t leading = strspn(at, digit_set);
    bool may_group = leading >= 1 && leading <= 3 && *at != '0';
    at += leading;
    char *to = mempcpy(plain, text, at - text);
    while (may_group && at < end) {
        size_t gap = *at == thousands ? 1 : gap_length(at);
        if (gap == 0 || strspn(at + gap, digit_set) != 3)
            break;
        to = mempcpy(to, at + gap, 3);
        at += gap + 3;
    }
    if (at < end && *at == decimal) {
        *to++ = '.';
        at++;
    }
    if (at < end && *at == '.')
        return NAN;
    memcpy(to, at, end - at);
    char *stop;
    double value = strtod(plain, &stop);
    return stop > plain && !*stop && fabs(value) < 1e30 ? value : NAN;
}

CsvNumber csv_read_number(const char *cell)
{
    size_t size = 0;
    for (size_t at = 0, step = 1; cell[at] && step > 0; at += step) {
        step = strchr("0123456789+-.,eE", cell[at]) ? 1 : gap_length(cell + at);
        size = isdigit((unsigned char)cell[at]) ? at + 1 : size;
    }
    CsvNumber number = {{NAN, NAN}, cell + size + gap_length(cell + size)};
    if (size > 0 && size < LONGEST_NUMBER) {
        number.as[DECIMAL_POINT] = read_with(cell, size, '.', ',');
        number.as[DECIMAL_COMMA] = read_with(cell, size, ',', '.');
    }
    return number;
}
