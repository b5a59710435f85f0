#include "lsp/protocol/contents.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

static void replace(Contents *contents, size_t start, size_t end, const char *bytes, size_t size)
{
    size_t rest = contents->size - end;
    contents->size = start + size + rest;
    if (contents->size >= contents->capacity) {
        contents->capacity = contents->size + contents->size / 4 + 1;
        contents->bytes = heap_resize(contents->bytes, contents->capacity, 1);
    }
    memmove(contents->bytes + start + size, contents->bytes + end, rest);
    memcpy(contents->bytes + start, bytes, size);
    contents->bytes[contents->size] = '\0';
    while (contents->known > 0 && contents->starts[contents->known - 1] >= start)
        contents->known--;
}

void contents_set(Contents *contents, const char *bytes, size_t size)
{
    replace(contents, 0, contents->size, bytes, size);
}

void contents_free(Contents *contents)
{
    free(contents->bytes);
    free(contents->starts);
    *contents = (Contents){.counts_bytes = contents->counts_bytes};
}

static size_t line_end(const Contents *contents, size_t at)
{
    while (at < contents->size && contents->bytes[at] != '\n' && contents->bytes[at] != '\r')
        at++;
    return at;
}

/* Whether there is such a line. */
static bool reach(Contents *contents, size_t line)
{
    while (contents->known < line) {
        size_t end =
            line_end(contents, contents->known ? contents->starts[contents->known - 1] : 0);
        if (end == contents->size)
            return false;
        if (contents->known == contents->room) {
            contents->room = 2 * contents->room + 256;
            contents->starts = heap_resize(contents->starts, contents->room, sizeof(size_t));
        }
        bool is_pair = contents->bytes[end] == '\r' && contents->bytes[end + 1] == '\n';
        contents->starts[contents->known++] = end + 1 + is_pair;
    }
    return true;
}

TextRange contents_line(Contents *contents, size_t line)
{
    if (!reach(contents, line))
        return (TextRange){line, contents->size, contents->size};
    size_t start = line ? contents->starts[line - 1] : 0;
    return (TextRange){line, start, line_end(contents, start)};
}

TextRange contents_code(Contents *contents, size_t line)
{
    TextRange span = contents_line(contents, line);
    while (span.start < span.end && isspace((unsigned char)contents->bytes[span.start]))
        span.start++;
    while (span.start < span.end && isspace((unsigned char)contents->bytes[span.end - 1]))
        span.end--;
    return span;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

/* One before a parenthesis is preferred, since a type may have the same name. */
TextRange contents_find(Contents *contents, size_t line, const char *word)
{
    TextRange code = contents_code(contents, line), found = code;
    size_t size = strlen(word);
    const char *bytes = contents->bytes, *at;
    for (size_t from = code.start;
         from < code.end && (at = memmem(bytes + from, code.end - from, word, size));) {
        size_t start = (size_t)(at - bytes);
        from = start + 1;
        if ((start > 0 && is_in_name(at[-1])) || is_in_name(at[size]))
            continue;
        found = (TextRange){line, start, start + size};
        if (at[size + strspn(at + size, " \t")] == '(')
            break;
    }
    return found;
}

static size_t character_size(char first)
{
    return 1 + U8_COUNT_TRAIL_BYTES_UNSAFE(first);
}

static size_t character_units(const Contents *contents, char first)
{
    size_t size = character_size(first);
    return contents->counts_bytes ? size : 1 + (size == 4);
}

static bool read_index(const json_t *position, const char *key, size_t *index)
{
    const json_t *value = json_object_get(position, key);
    *index = (size_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

bool contents_locate(Contents *contents, const json_t *position, TextRange *place)
{
    size_t line, units;
    if (!read_index(position, "line", &line) || !read_index(position, "character", &units))
        return false;
    TextRange whole = contents_line(contents, line);
    size_t at = whole.start;
    while (at < whole.end && character_units(contents, contents->bytes[at]) <= units) {
        units -= character_units(contents, contents->bytes[at]);
        at += character_size(contents->bytes[at]);
    }
    *place = (TextRange){line, at, at};
    return true;
}

static json_t *position_of(Contents *contents, size_t line, size_t offset)
{
    json_int_t units = 0;
    for (size_t at = contents_line(contents, line).start; at < offset;
         at += character_size(contents->bytes[at]))
        units += (json_int_t)character_units(contents, contents->bytes[at]);
    return json_pack("{sI sI}", "line", (json_int_t)line, "character", units);
}

json_t *contents_range(Contents *contents, TextRange span)
{
    return json_pack("{so so}", "start", position_of(contents, span.line, span.start), "end",
                     position_of(contents, span.line, span.end));
}

/* A range may end anywhere past the text, as some clients say "to the end". It may start on the
 * line after the last, since some take every line to have an end. */
bool contents_change(Contents *contents, const json_t *change, Error *error)
{
    const json_t *range = json_object_get(change, "range"), *text = json_object_get(change, "text");
    TextRange start, end;
    if (!json_is_string(text))
        return error_set(error, "an edit has no text");
    if (!(contents_locate(contents, json_object_get(range, "start"), &start) &&
          contents_locate(contents, json_object_get(range, "end"), &end)))
        return error_set(error, "an edit has no valid range");
    if (start.line > 0 && !reach(contents, start.line - 1))
        return error_set(error, "an edit is out of range: it starts on line %zu of %zu",
                         start.line + 1, contents->known + 1);
    if (end.start < start.start)
        return error_set(error, "an edit ends before it starts");
    replace(contents, start.start, end.start, json_string_value(text), json_string_length(text));
    return true;
}

Bytes contents_plain(Arena *arena, const Contents *contents)
{
    Bytes plain = {arena_copy(arena, contents->bytes, contents->size), contents->size};
    for (char *at = plain.bytes; (at = strchrnul(at, '\r')) < plain.bytes + plain.size; at++)
        if (!*at || at[1] != '\n')
            *at = *at ? '\n' : ' ';
    return plain;
}
