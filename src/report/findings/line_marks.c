/* The hash is the one that GitHub's upload-sarif action works out, so an alert is the same however
 * it is uploaded, and the action has no mismatch to warn of. It is a polynomial of the 100 UTF-16
 * units from the start of a line, with blanks left out and every line end as \n. After the file
 * come U+FFFF and zeros. */
#include "report/findings/line_marks.h"

#include "base/map.h"

#include <unicode/ustring.h>

enum { HASHED_UNITS = 100, HASH_BASE = 37, END_OF_FILE = 0xffff, REPLACEMENT = 0xfffd };

static bool is_blank(UChar unit)
{
    return unit == ' ' || unit == '\t';
}

static bool is_line_end(UChar unit)
{
    return unit == '\n' || unit == '\r';
}

static const UChar *step(const UChar *at)
{
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static uint64_t hash_from(const UChar *at, const UChar *end)
{
    uint64_t hash = 0;
    int units = 0;
    for (; units < HASHED_UNITS && at <= end; at = step(at))
        if (!is_blank(*at)) {
            hash = hash * HASH_BASE + (at == end ? END_OF_FILE : is_line_end(*at) ? '\n' : *at);
            units++;
        }
    for (; units < HASHED_UNITS; units++)
        hash *= HASH_BASE;
    return hash;
}

/* Returns the line's end. */
static const UChar *find_columns(const UChar *line, const UChar *end, LineMark *mark)
{
    const UChar *at = line;
    mark->start_column = mark->end_column = 1;
    for (; at < end && !is_line_end(*at); at++)
        if (!is_blank(*at)) {
            mark->start_column = mark->end_column > 1 ? mark->start_column : (int)(at - line) + 1;
            mark->end_column = (int)(at - line) + 2;
        }
    return at;
}

LineMarks line_marks(Arena *arena, Bytes text)
{
    Arena scratch = {0};
    UChar *units = ARENA_NEW(&scratch, UChar, text.size + 2);
    int32_t count = 0;
    u_strFromUTF8WithSub(units, (int32_t)text.size + 1, &count, text.bytes, (int32_t)text.size,
                         REPLACEMENT, NULL, &(UErrorCode){U_ZERO_ERROR});
    LineMarks marks = {0};
    Map seen = {0};
    for (const UChar *line = units, *end = units + count; line <= end;) {
        LineMark mark = {.hash = hash_from(line, end)};
        mark.occurrence = ++*map_slot(&scratch, &seen, &mark.hash, sizeof mark.hash, 0);
        line = step(find_columns(line, end, &mark));
        LIST_PUSH(arena, &marks, mark);
    }
    arena_free(&scratch);
    return marks;
}
