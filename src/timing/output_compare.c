#include "timing/output_compare.h"

#include "base/files/file.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_LINE = 1 << 20, PIECE = 64 << 10, QUOTED = 50, MOST_VARYING = 1000 };

const regex_t *tolerance_ignore(Tolerance *tolerance, const char *option, const char *pattern,
                                Error *error)
{
    regex_t *compiled = &tolerance->patterns[tolerance->pattern_count];
    int failure = regcomp(compiled, pattern, REG_EXTENDED | REG_NEWLINE);
    if (failure == 0) {
        tolerance->pattern_count++;
        return compiled;
    }
    char text[200];
    regerror(failure, compiled, text, sizeof text);
    error_set(error, "%s takes a regular expression, not '%s': %s", option, pattern, text);
    return NULL;
}

void tolerance_free(Tolerance *tolerance)
{
    while (tolerance->pattern_count > 0)
        regfree(&tolerance->patterns[--tolerance->pattern_count]);
}

/* ---- One line ---- */

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr(".+-", text[length])))
        length++;
    return length;
}

static bool read_number(const char *word, size_t length, double *value)
{
    char *end;
    *value = strtod(word, &end);
    return length > 0 && end == word + length && isfinite(*value);
}

/* Whole numbers are counts and checksums, which rounding should not touch. */
static bool numbers_agree(const char *a, size_t a_length, const char *b, size_t b_length,
                          double tolerance)
{
    double x, y;
    return (memchr(a, '.', a_length) || memchr(b, '.', b_length)) && read_number(a, a_length, &x) &&
           read_number(b, b_length, &y) && fabs(x - y) <= tolerance * fmax(fabs(x), fabs(y));
}

static bool lines_agree(Bytes expected, Bytes found, double tolerance)
{
    if (expected.size == found.size && memcmp(expected.bytes, found.bytes, found.size) == 0)
        return true;
    const char *a = expected.bytes, *a_end = a + expected.size;
    const char *b = found.bytes, *b_end = b + found.size;
    while (tolerance > 0 && a < a_end && b < b_end) {
        size_t a_length = word_length(a), b_length = word_length(b);
        if (a_length == 0 && b_length == 0)
            a_length = b_length = 1;
        if ((a_length != b_length || memcmp(a, b, a_length) != 0) &&
            !numbers_agree(a, a_length, b, b_length, tolerance))
            return false;
        a += a_length;
        b += b_length;
    }
    return a == a_end && b == b_end;
}

/* ---- Files ---- */

typedef struct {
    FILE *stream;
    Bytes line;
    size_t number;
} OutputReader;

static OutputReader reader_open(const char *path)
{
    return (OutputReader){fopen(path, "re"), {heap_resize(NULL, 2 * LONG_LINE + 1, 1)}};
}

static void reader_close(OutputReader *reader)
{
    if (reader->stream)
        fclose(reader->stream);
    free(reader->line.bytes);
}

/* A very long line comes in pieces. A carriage return before a line's end is kept. */
static bool read_line(OutputReader *reader)
{
    Bytes *line = &reader->line;
    line->size = 0;
    for (int c; reader->stream && (c = getc_unlocked(reader->stream)) != EOF;) {
        line->bytes[line->size++] = (char)c;
        if (c == '\n' || line->size == 2 * LONG_LINE || (line->size > LONG_LINE && c == ' '))
            break;
    }
    line->bytes[line->size] = '\0';
    reader->number++;
    return line->size > 0;
}

static bool read_counted_line(OutputReader *reader, const Tolerance *tolerance)
{
    while (read_line(reader)) {
        size_t i = 0;
        while (i < tolerance->pattern_count &&
               regexec(&tolerance->patterns[i], reader->line.bytes, 0, NULL, 0) != 0)
            i++;
        if (i == tolerance->pattern_count)
            return true;
    }
    return false;
}

static bool same_bytes(OutputReader *a, OutputReader *b)
{
    for (size_t size = PIECE; size == PIECE;) {
        size = fread(a->line.bytes, 1, PIECE, a->stream);
        if (fread(b->line.bytes, 1, PIECE, b->stream) != size ||
            memcmp(a->line.bytes, b->line.bytes, size) != 0) {
            rewind(a->stream);
            rewind(b->stream);
            return false;
        }
    }
    return true;
}

static const char *quote(Arena *arena, Bytes line)
{
    if (line.size == 0)
        return "nothing";
    size_t length = strcspn(line.bytes, "\r\n");
    const char *text = arena_copy(arena, line.bytes, length < QUOTED ? length : QUOTED);
    return arena_format(arena, "'%s%s'", text_printable(arena, text), length > QUOTED ? "..." : "");
}

const char *output_difference(Arena *arena, const char *expected, const char *found,
                              const Tolerance *tolerance, const Map *varying)
{
    OutputReader a = reader_open(expected), b = reader_open(found);
    const char *difference = a.stream && b.stream ? NULL : "it is missing";
    for (bool more = !difference && !same_bytes(&a, &b); more && !difference;) {
        more = read_counted_line(&a, tolerance);
        bool has_pair = read_counted_line(&b, tolerance) && more;
        if (!(has_pair && map_find(varying, &a.number, sizeof a.number, NULL)) &&
            !lines_agree(a.line, b.line, tolerance->relative))
            difference = arena_format(arena, "line %zu has %s in place of %s", b.number,
                                      quote(arena, b.line), quote(arena, a.line));
    }
    reader_close(&a);
    reader_close(&b);
    return difference;
}

bool output_find_varying(Arena *arena, const char *expected, const char *found,
                         const Tolerance *tolerance, Map *varying)
{
    OutputReader a = reader_open(expected), b = reader_open(found);
    size_t count = 0;
    bool are_paired = true;
    for (bool more = true; more && are_paired && varying->count <= MOST_VARYING; count += more) {
        more = read_counted_line(&a, tolerance);
        are_paired = read_counted_line(&b, tolerance) == more;
        if (!lines_agree(a.line, b.line, tolerance->relative))
            map_slot(arena, varying, &a.number, sizeof a.number, 0);
    }
    reader_close(&a);
    reader_close(&b);
    return are_paired && varying->count <= MOST_VARYING && varying->count < count;
}

double output_sum_matches(const char *path, const regex_t *pattern)
{
    OutputReader reader = reader_open(path);
    double sum = 0;
    for (regmatch_t groups[2]; read_line(&reader);)
        if (regexec(pattern, reader.line.bytes, 2, groups, 0) == 0 && groups[1].rm_so >= 0) {
            reader.line.bytes[groups[1].rm_eo] = '\0';
            char *number = reader.line.bytes + groups[1].rm_so, *comma = strchr(number, ',');
            if (comma && !strchr(number, '.')) /* a decimal comma */
                *comma = '.';
            char *end;
            double value = strtod(number, &end);
            sum += end[strspn(end, " \r")] ? NAN : value;
        }
    reader_close(&reader);
    return sum;
}
