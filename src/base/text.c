/* ICU reads the byte-order mark and converts. utf8proc knows each character's kind and width. */
#include "base/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>
#include <utf8proc.h>

#define UTF8 "UTF-8"

/* Appends `text` as UTF-8. If `on_stray` stops at a bad sequence, it appends what came before. */
static bool convert(Buffer *out, const char *encoding, Bytes text, UConverterToUCallback on_stray)
{
    UErrorCode status = U_ZERO_ERROR;
    UConverter *from = ucnv_open(encoding, &status), *to = ucnv_open(UTF8, &status);
    ucnv_setToUCallBack(from, on_stray,
                        on_stray == UCNV_TO_U_CALLBACK_ESCAPE ? UCNV_ESCAPE_C : NULL, NULL, NULL,
                        &status);
    UChar pivot[1024], *taken = pivot, *given = pivot;
    const char *rest = text.bytes;
    for (bool more = U_SUCCESS(status); more; more = status == U_BUFFER_OVERFLOW_ERROR) {
        char block[4096], *end = block;
        status = U_ZERO_ERROR;
        ucnv_convertEx(to, from, &end, block + sizeof block, &rest, text.bytes + text.size, pivot,
                       &taken, &given, pivot + COUNT_OF(pivot), false, true, &status);
        buffer_append(out, block, (size_t)(end - block));
    }
    if (U_FAILURE(status) && taken < given) { /* decoded before the stop, but not yet encoded */
        char block[3 * COUNT_OF(pivot)];
        int32_t size = 0;
        u_strToUTF8(block, sizeof block, &size, taken, (int32_t)(given - taken),
                    &(UErrorCode){U_ZERO_ERROR});
        buffer_append(out, block, (size_t)size);
    }
    ucnv_close(from);
    ucnv_close(to);
    return U_SUCCESS(status);
}

/* The encoding that the mark names, or NULL if there is none. */
static const char *read_mark(Bytes text, int32_t *length)
{
    enum { LONGEST_MARK = 8 };
    int32_t size = text.size < LONGEST_MARK ? (int32_t)text.size : LONGEST_MARK;
    return ucnv_detectUnicodeSignature(text.bytes, size, length, &(UErrorCode){U_ZERO_ERROR});
}

static int line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* With no arena, it only checks. */
static bool convert_whole(Arena *arena, const char *name, const char *encoding, Bytes *text,
                          Error *error)
{
    Buffer out = {0};
    bool ok = convert(&out, encoding, *text, UCNV_TO_U_CALLBACK_STOP);
    if (!ok) {
        error_at(error, name, line_at(out.bytes, out.size), "not valid %s", encoding);
        error_hint(error, "save the file as UTF-8, as with `iconv -f ITS-ENCODING -t UTF-8`");
    } else if (arena) {
        *text = (Bytes){arena_copy(arena, out.bytes, out.size), out.size};
    }
    buffer_free(&out);
    return ok;
}

bool text_decode(Arena *arena, const char *name, TextKind kind, Bytes *text, Error *error)
{
    int32_t mark;
    for (const char *encoding; (encoding = read_mark(*text, &mark));)
        if (strcmp(encoding, UTF8) == 0)
            *text = (Bytes){text->bytes + mark, text->size - (size_t)mark};
        else if (!convert_whole(arena, name, encoding, text, error)) /* with its mark */
            return false;
    const char *nul = text->size ? memchr(text->bytes, '\0', text->size) : NULL;
    if (nul) {
        error_at(error, name, line_at(text->bytes, (size_t)(nul - text->bytes)),
                 "not a text file: it holds binary data, or UTF-16 without a byte-order mark");
        return error_hint(error, "save it as text in UTF-8");
    }
    return kind == TEXT_BYTES || !text->size || convert_whole(NULL, name, UTF8, text, error);
}

bool text_read(Arena *arena, const char *path, size_t limit, TextKind kind, Bytes *text,
               Error *error)
{
    return file_read(arena, path, limit, text, error) &&
           text_decode(arena, path, kind, text, error);
}

bool text_needs_conversion(Bytes contents)
{
    const char *encoding = read_mark(contents, NULL);
    return encoding && strcmp(encoding, UTF8) != 0;
}

/* A second conversion to DOS leaves \r\r\n, which is one line end. */
void text_unify_line_ends(char *text)
{
    char *to = strchrnul(text, '\r');
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n' && (from[1] != '\r' || from[2] != '\n'))
            *to++ = '\n';
    }
    *to = '\0';
}

/* The size of the character at `text`. A stray byte has size 1, and is the character -1. */
static size_t read_character(const char *text, int32_t *character)
{
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, character);
    return size > 0 ? (size_t)size : 1;
}

void text_put_valid(Buffer *buffer, const char *text)
{
    int32_t character = 0;
    for (const char *at = text; *at && character >= 0;)
        at += read_character(at, &character);
    if (character >= 0)
        buffer_put(buffer, text);
    else
        convert(buffer, UTF8, (Bytes){(char *)text, strlen(text)}, UCNV_TO_U_CALLBACK_ESCAPE);
}

/* The joiners are part of ordinary words in some scripts, and of emoji. */
bool text_is_control(int32_t character)
{
    enum { NON_JOINER = 0x200c, JOINER = 0x200d };
    utf8proc_category_t kind = utf8proc_category(character);
    return kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_ZL ||
           kind == UTF8PROC_CATEGORY_ZP ||
           (kind == UTF8PROC_CATEGORY_CF && character != NON_JOINER && character != JOINER);
}

static void put_escape(Buffer *buffer, int32_t character)
{
    if (character == '\t' || character == '\n')
        buffer_put(buffer, character == '\t' ? "\\t" : "\\n");
    else if (character < 0x80)
        buffer_format(buffer, "\\x%02X", (unsigned)character);
    else if (character <= 0xffff)
        buffer_format(buffer, "\\u%04X", (unsigned)character);
    else
        buffer_format(buffer, "\\U%08X", (unsigned)character);
}

static void put_printable(Buffer *buffer, const char *text, bool keeps_lines)
{
    Buffer valid = {0};
    text_put_valid(&valid, text);
    for (const char *at = buffer_text(&valid); *at;) {
        int32_t character;
        size_t size = read_character(at, &character);
        if (text_is_control(character) && !(keeps_lines && (*at == '\t' || *at == '\n')))
            put_escape(buffer, character);
        else
            buffer_append(buffer, at, size);
        at += size;
    }
    buffer_free(&valid);
}

void text_put_printable(Buffer *buffer, const char *text)
{
    put_printable(buffer, text, false);
}

void text_put_printable_lines(Buffer *buffer, const char *text)
{
    put_printable(buffer, text, true);
}

const char *text_printable(Arena *arena, const char *text)
{
    Buffer printable = {0};
    text_put_printable(&printable, text);
    const char *copy = arena_string(arena, buffer_text(&printable));
    buffer_free(&printable);
    return copy;
}

/* Moves past a character, and returns its width. What is not printable counts as 1. */
static int take_width(const char **text)
{
    int32_t character;
    *text += read_character(*text, &character);
    return character < 0 || text_is_control(character) ? 1 : utf8proc_charwidth(character);
}

int text_width(const char *text)
{
    int width = 0;
    while (*text)
        width += take_width(&text);
    return width;
}

size_t text_prefix_size(const char *text, int width)
{
    const char *end = text;
    for (const char *next = text; *next && (width -= take_width(&next)) >= 0;)
        end = next;
    return (size_t)(end - text);
}

bool text_matches(const char *name, const char *patterns)
{
    for (const char *at = patterns; *at; at += strspn(at, " \t\n")) {
        char pattern[256];
        size_t length = strcspn(at, " \t\n");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, at);
        if (fnmatch(pattern, name, FNM_PATHNAME) == 0)
            return true;
        at += length;
    }
    return false;
}
