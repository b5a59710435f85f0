#include "records/json.h"

#include "base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unicode/utf16.h>
#include <utf8proc.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    Buffer valid = {0};
    text_put_valid(&valid, text);
    json_t *string = json_string(buffer_text(&valid));
    buffer_free(&valid);
    return string;
}

json_t *json_hash(uint64_t hash)
{
    return hash ? json_sprintf("%016" PRIx64, hash) : NULL;
}

json_t *json_fraction(double value)
{
    return json_real(fraction_as_stored(value));
}

json_t *json_shares(const Shares *shares)
{
    int parts[SHARE_COUNT];
    shares_round(shares, STORED_PARTS, parts);
    json_t *object = json_object();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_object_set_new(object, share_key(share),
                            json_real((double)parts[share] / STORED_PARTS));
    return object;
}

json_t *json_stall(Share stall)
{
    return stall == SHARE_NONE ? json_null() : json_string(share_key(stall));
}

bool json_read_shares(const json_t *object, Shares *shares)
{
    *shares = (Shares){0};
    double total = 0;
    for (Share share = 0; share < SHARE_COUNT; share++) {
        const json_t *value = json_object_get(object, share_key(share));
        if (!json_is_number(value) || json_number_value(value) < 0)
            return false;
        shares->of[share] = json_number_value(value);
        total += shares->of[share];
    }
    return fabs(total - 1) < 0.002;
}

static void put_escape(Buffer *out, int32_t character)
{
    if (U_IS_BMP(character))
        buffer_format(out, "\\u%04X", (unsigned)character);
    else
        buffer_format(out, "\\u%04X\\u%04X", U16_LEAD(character), U16_TRAIL(character));
}

/* Jansson escapes only the controls below the space. It hands over whole characters. */
static int append_chunk(const char *bytes, size_t size, void *out)
{
    const char *end = bytes + size, *copied = bytes;
    for (const char *at = bytes; at < end;) {
        int32_t character = (unsigned char)*at;
        utf8proc_ssize_t length =
            character < 0x80 ? 1
                             : utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &character);
        assert(length > 0);
        if (character > '~' && text_is_control(character)) {
            buffer_append(out, copied, (size_t)(at - copied));
            put_escape(out, character);
            copied = at + length;
        }
        at += length;
    }
    buffer_append(out, copied, (size_t)(end - copied));
    return 0;
}

void json_put(Buffer *out, const json_t *value, bool indented)
{
    size_t layout = indented ? JSON_INDENT(2) : JSON_COMPACT;
    json_dump_callback(value, append_chunk, out,
                       layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    buffer_put_char(out, '\n');
}

void json_put_document(Buffer *out, json_t *value)
{
    json_put(out, value, true);
    json_decref(value);
}

void json_put_line(Buffer *out, json_t *value)
{
    json_put(out, value, false);
    json_decref(value);
}

const char *json_string_in(Arena *arena, const json_t *value)
{
    Buffer text = {0};
    json_put(&text, value, false);
    const char *copy = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

json_t *json_texts(const StringList *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_text(list->items[i]));
    return array;
}

/* A file that was joined on to another brings its byte-order mark to the start of a line. */
static bool read_line(Bytes text, JsonLineReader *reader, void *context, Error *error)
{
    Arena scratch = {0};
    bool ok = text_decode(&scratch, "", TEXT_BYTES, &text, error);
    if (ok && text.bytes[strspn(text.bytes, " \t")]) {
        json_error_t problem;
        json_t *line = json_loads(text.bytes, 0, &problem);
        ok = line ? reader(context, line, error) : error_set(error, "not JSON: %s", problem.text);
        json_decref(line);
    }
    arena_free(&scratch);
    return ok;
}

bool json_read_lines(const char *path, char *text, JsonLineReader *reader, void *context,
                     Error *error)
{
    text_unify_line_ends(text);
    for (int number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        if (!read_line((Bytes){line, strlen(line)}, reader, context, error))
            return error_place(error, path, number);
    }
    return true;
}

bool json_check_format(json_t *object, const char *format, int version, const char *what,
                       Error *error)
{
    const char *found;
    int number;
    if (json_unpack(object, "{ss si}", "format", &found, "version", &number) != 0 ||
        strcmp(found, format) != 0)
        return error_set(error, "not %s", what);
    if (number == version)
        return true;
    error_set(error, "%s of version %d, but this perfcast reads %d", what, number, version);
    return error_hint(error, "use a newer perfcast");
}
